// Cutting a network's lines to a chamber, and running it.
#include "audio/tail.h"

#define LONGEST_LINE 0.6   // Seconds.
#define SHORTEST_SHARE 0.6 // Of the mean free path, for the shortest line,
#define LONGEST_SHARE 1.55 // and the longest.
#define CHANGE 1.15F       // In the mean free path, that calls for new lines.
#define CROSSFADE_SECONDS 1.0
#define RISE_SECONDS 0.15
#define DECAY_UNDER_SKY 0.5F // Of what the last chamber has left ringing.

// Each line may grow by the distance to a prime, and past the lines below it.
enum { SHORTEST_LINE = 32, PRIME_ROOM = 512 };

_Static_assert((int)TAIL_LINES == (int)BUSES, "each line has a bus");

size_t karst_network_floats(double rate) {
    return (TAIL_LINES + 1) * ((size_t)(LONGEST_LINE * rate) + PRIME_ROOM);
}

static bool is_prime(uint32_t odd) {
    for (uint32_t divisor = 3; divisor * divisor <= odd; divisor += 2) {
        if (odd % divisor == 0) {
            return false;
        }
    }
    return true;
}

static float *cut_line(karst_delay_line *line, float *memory, uint32_t length) {
    *line = (karst_delay_line){memset(memory, 0, length * sizeof *memory), length, 0};
    return memory + length;
}

static void find_losses(const karst_delay_line *line, double rate, const karst_tail_cue *cue,
                        float gains[KARST_BANDS]) {
    for (size_t band = 0; band < KARST_BANDS; band++) {
        float decay = cue->decay[band] > 0 ? cue->decay[band] : DECAY_UNDER_SKY;
        gains[band] = expf(-6.9077553F * (float)(line->length / rate) / decay);
    }
}

static void cut_lines(karst_network *network, double rate, const karst_tail_cue *cue) {
    const double frames =
        MIN(cue->free_path / KARST_SPEED_OF_SOUND, LONGEST_LINE / LONGEST_SHARE) * rate;
    float *memory = cut_line(&network->wait, network->memory, (uint32_t)MAX(frames, SHORTEST_LINE));
    uint32_t length = SHORTEST_LINE;
    for (size_t i = 0; i < TAIL_LINES; i++) {
        double share =
            SHORTEST_SHARE * pow(LONGEST_SHARE / SHORTEST_SHARE, (double)i / (TAIL_LINES - 1));
        length = MAX(length + 1, (uint32_t)(frames * share)) | 1;
        while (!is_prime(length)) {
            length += 2;
        }
        // Neighbouring buses get lines of unlike lengths.
        const size_t bus = i * 7 % TAIL_LINES;
        memory = cut_line(&network->lines[bus], memory, length);
        float gains[KARST_BANDS];
        find_losses(&network->lines[bus], rate, cue, gains);
        network->losses[bus] = karst_tone_of(gains);
    }
    network->free_path = cue->free_path;
    network->input = glide_at(0);
    network->output = glide_at(1);
}

static void read_line(const karst_delay_line *line, float *out, size_t frames) {
    size_t run = MIN(frames, line->length - line->place);
    memcpy(out, line->samples + line->place, run * sizeof *out);
    memcpy(out + run, line->samples, (frames - run) * sizeof *out);
}

static void write_line(karst_delay_line *line, const float *in, size_t frames) {
    size_t run = MIN(frames, line->length - line->place);
    memcpy(line->samples + line->place, in, run * sizeof *in);
    memcpy(line->samples, in + run, (frames - run) * sizeof *in);
    line->place = (uint32_t)(line->place + run < line->length ? line->place + run : frames - run);
}

// Feedback can only be worked out for as long as the shortest line, which is the first.
static void circulate(karst_tail *tail, karst_network *network, const karst_desk *desk,
                      karst_tone_batch losses[2], const float *input) {
    size_t frames = QUANTUM;
    while (frames > network->lines[0].length) {
        frames /= 2;
    }
    for (size_t start = 0; start < QUANTUM; start += frames) {
        float waited[QUANTUM];
        read_line(&network->wait, waited, frames);
        write_line(&network->wait, input + start, frames);
        for (size_t i = 0; i < TAIL_LINES; i++) {
            read_line(&network->lines[i], tail->outputs[i] + start, frames);
        }
        karst_tone_filter(&losses[0], desk, start, frames);
        karst_tone_filter(&losses[1], desk, start, frames);
        desk->kernels.scatter((float *)tail->inputs, (const float *)tail->outputs + start, waited,
                              frames);
        for (size_t i = 0; i < TAIL_LINES; i++) {
            write_line(&network->lines[i], tail->inputs[i], frames);
        }
    }
}

// The level is set on the way in, so that nothing that already rings can grow louder.
static void run_network(karst_tail *tail, karst_network *network, const karst_desk *desk,
                        const karst_tail_cue *cue, const float *input, float *const buses[BUSES]) {
    const bool is_current = network == &tail->networks[tail->current];
    karst_tone_batch losses[2] = {0};
    float kept = 0; // Of the energy, in one pass.
    for (size_t i = 0; i < TAIL_LINES; i++) {
        float gains[KARST_BANDS];
        find_losses(&network->lines[i], desk->rate, cue, gains);
        karst_tone_join(&losses[i / LANES], desk, &network->losses[i], gains, tail->outputs[i]);
        kept += gains[1] * gains[1] / TAIL_LINES;
    }
    float level = is_current ? tail->level * sqrtf((1 - kept) / MAX(kept, 1e-3F)) : 0;
    if (!tail->has_rung) {
        network->input = glide_at(level);
    }
    float fed[QUANTUM] = {0};
    const double pace = level < network->input.now ? 1 : desk->gain_pace;
    desk->kernels.add(fed, input, glide_gain(&network->input, level, pace));
    circulate(tail, network, desk, losses, fed);
    karst_curve output = glide_on(&network->output, is_current ? 1 : ease(tail->fade));
    for (size_t i = 0; i < TAIL_LINES; i++) {
        desk->kernels.add(buses[i], tail->outputs[i], output);
    }
}

void karst_tail_ring(karst_tail *tail, const karst_desk *desk, const karst_tail_cue *cue,
                     const float *input, float *const buses[BUSES]) {
    const float was = tail->networks[tail->current].free_path;
    karst_network *other = &tail->networks[!tail->current];
    if (cue->energy > 0 && other->free_path == 0 &&
        (cue->free_path > was * CHANGE || cue->free_path * CHANGE < was)) {
        cut_lines(other, desk->rate, cue);
        tail->current = !tail->current;
        tail->fade = was > 0 ? 1 : 0;
    }
    // It rises slowly and falls at once. Or a voice that is still fading, as the listener steps
    // into a tiny chamber or out of it, would have that chamber's great gain.
    const float level = sqrtf(cue->energy), rise = (float)glide_pace(RISE_SECONDS, desk->rate);
    tail->level = tail->has_rung ? MIN(level, tail->level + (level - tail->level) * rise) : level;
    tail->fade = MAX(tail->fade - (float)(QUANTUM / (CROSSFADE_SECONDS * desk->rate)), 0);
    for (karst_network *network = tail->networks; network < tail->networks + 2; network++) {
        if (network->free_path > 0) {
            run_network(tail, network, desk, cue, input, buses);
            network->free_path = glide_is_zero(&network->output) ? 0 : network->free_path;
        }
    }
    tail->has_rung |= cue->free_path > 0;
}
