// OpenAL Soft's direct path through its own head, on a loopback device.
#include "audio/mix.h"

#define AL_ALEXT_PROTOTYPES
#include <AL/al.h>
#include <AL/alc.h>
#include <AL/alext.h>

namespace {

struct studio {
    ALCdevice *device;
    ALCcontext *context;
    ALuint buffers[MIX_SOURCES], sources[MIX_SOURCES];
};

void close_studio(void *opened) {
    auto *set = static_cast<studio *>(opened);
    alDeleteSources(MIX_SOURCES, set->sources);
    alDeleteBuffers(MIX_SOURCES, set->buffers);
    alcMakeContextCurrent(nullptr);
    alcDestroyContext(set->context);
    alcCloseDevice(set->device);
    delete set;
}

void *open_studio(const float *sounds) {
    const ALCint attributes[] = {ALC_FORMAT_CHANNELS_SOFT,
                                 ALC_STEREO_SOFT,
                                 ALC_FORMAT_TYPE_SOFT,
                                 ALC_FLOAT_SOFT,
                                 ALC_FREQUENCY,
                                 MIX_RATE,
                                 ALC_HRTF_SOFT,
                                 ALC_TRUE,
                                 0};
    auto *set = new studio{};
    set->device = alcLoopbackOpenDeviceSOFT(nullptr);
    set->context = alcCreateContext(set->device, attributes);
    alcMakeContextCurrent(set->context);
    alGenBuffers(MIX_SOURCES, set->buffers);
    alGenSources(MIX_SOURCES, set->sources);
    for (size_t i = 0; i < MIX_SOURCES; i++) {
        alBufferData(set->buffers[i], AL_FORMAT_MONO_FLOAT32, sounds + i * MIX_RATE,
                     MIX_RATE * sizeof(float), MIX_RATE);
        alSourcei(set->sources[i], AL_BUFFER, static_cast<ALint>(set->buffers[i]));
        alSourcei(set->sources[i], AL_LOOPING, AL_TRUE);
    }
    alSourcePlayv(MIX_SOURCES, set->sources);
    ALCint has_head = ALC_FALSE;
    alcGetIntegerv(set->device, ALC_HRTF_SOFT, 1, &has_head);
    if (has_head != ALC_TRUE || alGetError() != AL_NO_ERROR) {
        close_studio(set);
        return nullptr;
    }
    return set;
}

void mix_block(void *opened, const float *places, float *pairs) {
    const auto *set = static_cast<studio *>(opened);
    if (places != nullptr) {
        alcSuspendContext(set->context);
        for (size_t i = 0; i < MIX_SOURCES; i++) {
            alSourcefv(set->sources[i], AL_POSITION, places + 3 * i);
        }
        alcProcessContext(set->context);
    }
    alcRenderSamplesSOFT(set->device, pairs, MIX_BLOCK);
}

} // namespace

extern "C" const mix_peer peer = {open_studio, mix_block, close_studio};
