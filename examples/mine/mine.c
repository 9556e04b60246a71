// A small mining game. Ore and crystal earn coins, coins buy a larger pick, and the rock that a
// miner digs is what they build with. The messages "scan" and "upgrade" are commands.
//
// This one file is both the native logic of example-mine and the module mine.wasm.
#include <karst/guest.h>

enum { MAX_MINERS = 256, NAME_BYTES = 32, MAX_YIELDS = 32, SCAN_RADIUS = 32, BEST_PICK = 12 };

typedef struct account {
    char name[NAME_BYTES];
    int64_t coins, rock;
    int64_t pick; // Its radius, in voxels.
} account;

typedef struct seat {
    uint32_t player; // 0 while it is free.
    uint32_t account;
} seat;

typedef struct mine {
    account accounts[MAX_MINERS]; // These are saved, and their number follows from their size.
    uint32_t count;
    seat seats[MAX_MINERS];
    karst_material rock, ore, crystal;
    bool has_changed;
} mine;

// Words -------------------------------------------------------------------------------------------

typedef struct line {
    char text[128];
    uint32_t size;
} line;

static void add_text(line *out, const char *text) {
    while (*text != '\0' && out->size < sizeof out->text) {
        out->text[out->size++] = *text++;
    }
}

static void add_number(line *out, uint64_t number) {
    char digits[21] = "";
    char *first = digits + sizeof digits - 1;
    do {
        *--first = (char)('0' + number % 10);
        number /= 10;
    } while (number != 0);
    add_text(out, first);
}

static void say(karst_host *host, uint32_t player, const char *before, int64_t number,
                const char *after) {
    line out = {0};
    add_text(&out, before);
    add_number(&out, (uint64_t)number);
    add_text(&out, after);
    karst_host_send(host, player, out.text, out.size, true);
}

static bool is_same(const char *a, const char *b) {
    while (*a != '\0' && *a == *b) {
        a++;
        b++;
    }
    return *a == *b;
}

// Rules -------------------------------------------------------------------------------------------

static seat *seat_of(mine *game, uint32_t player) {
    for (seat *place = game->seats; place < game->seats + MAX_MINERS; place++) {
        if (place->player == player) {
            return place;
        }
    }
    return NULL;
}

// Players of one name share an account. A game for strangers would go by the join's `identity`.
static void welcome(karst_host *host, mine *game, uint32_t player, const char *name) {
    uint32_t index = 0;
    while (index < game->count && !is_same(game->accounts[index].name, name)) {
        index++;
    }
    seat *place = seat_of(game, player) ? seat_of(game, player) : seat_of(game, 0);
    if (index == MAX_MINERS || !place) {
        karst_host_send(host, player, KARST_TEXT("the mine is full"), true);
        return;
    }
    account *miner = &game->accounts[index];
    if (index == game->count) {
        for (uint32_t i = 0; name[i] != '\0'; i++) {
            miner->name[i] = name[i];
        }
        miner->pick = 4;
        game->count++;
        game->has_changed = true;
    }
    *place = (seat){player, index};
    say(host, player, "welcome: you have ", miner->coins, " coins");
}

// The game takes only the place from a request, and chooses the rest itself.
static void swing(karst_host *host, const mine *game, uint32_t index, const karst_guest_op *asked) {
    const account *miner = &game->accounts[index];
    karst_fixed pick = miner->pick * KARST_FIXED_ONE;
    bool builds = asked->mode == KARST_FILL && miner->rock > 0;
    if (asked->mode != KARST_CARVE && !builds) {
        return;
    }
    karst_guest_op op = {
        .tag = index + 1,
        .shape = asked->shape == KARST_SHAPE_TOOL ? KARST_SHAPE_TOOL : KARST_SHAPE_SPHERE,
        .mode = asked->mode,
        .material = game->rock,
        .a = asked->a,
        .ray = asked->ray,
        .radius = asked->radius > 0 && asked->radius < pick ? asked->radius : pick};
    karst_host_apply(host, &op);
}

static void pay(karst_host *host, mine *game, const karst_guest_input *outcome,
                const karst_guest_yield *yields) {
    account *miner = &game->accounts[outcome->tag - 1];
    int64_t earned = 0;
    for (uint32_t i = 0; i < outcome->byte_count / sizeof *yields && i < MAX_YIELDS; i++) {
        int64_t dug = (int64_t)yields[i].removed - (int64_t)yields[i].added;
        miner->rock += yields[i].material == game->rock ? dug : 0;
        earned += yields[i].material == game->ore ? dug : 0;
        earned += yields[i].material == game->crystal ? 10 * dug : 0;
    }
    bool is_lucky = karst_host_random(host) % 16 == 0;
    miner->coins += is_lucky ? 2 * earned : earned;
    game->has_changed = true;
    if (earned > 0 && outcome->player != 0) {
        say(host, outcome->player, is_lucky ? "a rich vein! you have " : "you have ", miner->coins,
            " coins");
    }
}

static void scan(karst_host *host, const mine *game, const karst_guest_input *input) {
    int32_t x = (int32_t)(input->position.x >> KARST_FIXED_BITS);
    int32_t y = (int32_t)(input->position.y >> KARST_FIXED_BITS);
    int32_t z = (int32_t)(input->position.z >> KARST_FIXED_BITS);
    karst_box around = {{x - SCAN_RADIUS, y - SCAN_RADIUS, z - SCAN_RADIUS},
                        {x + SCAN_RADIUS, y + SCAN_RADIUS, z + SCAN_RADIUS}};
    uint64_t ore;
    karst_host_count(host, &around, game->ore, &ore);
    say(host, input->player, "there are ", (int64_t)ore, " voxels of ore around you");
}

static void upgrade(karst_host *host, mine *game, account *miner, uint32_t player) {
    int64_t price = 5 * miner->pick * miner->pick;
    if (miner->pick == BEST_PICK) {
        karst_host_send(host, player, KARST_TEXT("there is no larger pick"), true);
    } else if (miner->coins < price) {
        say(host, player, "a larger pick costs ", price, " coins");
    } else {
        miner->coins -= price;
        miner->pick++;
        game->has_changed = true;
        say(host, player, "your pick now has a radius of ", miner->pick, " voxels");
    }
}

static void hear(karst_host *host, mine *game, const karst_guest_input *input, const char *text) {
    seat *place = seat_of(game, input->player);
    if (!place) {
        return;
    }
    if (input->kind == KARST_GUEST_LEFT) {
        place->player = 0;
    } else if (input->kind == KARST_GUEST_REQUEST) {
        swing(host, game, place->account, &input->op);
    } else if (is_same(text, "scan")) {
        scan(host, game, input);
    } else if (is_same(text, "upgrade")) {
        upgrade(host, game, &game->accounts[place->account], input->player);
    }
}

// The guest ---------------------------------------------------------------------------------------

static void start(karst_host *host, mine *game, uint64_t seed) {
    (void)seed;
    if (karst_host_find_material(host, KARST_TEXT("rock"), &game->rock) != KARST_OK ||
        karst_host_find_material(host, KARST_TEXT("ore"), &game->ore) != KARST_OK ||
        karst_host_find_material(host, KARST_TEXT("crystal"), &game->crystal) != KARST_OK) {
        karst_host_fail(host, KARST_TEXT("a mine needs rock, ore and crystal"));
    }
    uint32_t size = karst_host_load(host, game->accounts, sizeof game->accounts);
    if (size > sizeof game->accounts || size % sizeof(account) != 0) {
        karst_host_fail(host, KARST_TEXT("this world holds the state of another game"));
    }
    game->count = size / (uint32_t)sizeof(account);
    karst_host_log(host, KARST_TEXT("the mine is open"));
}

static void tick(karst_host *host, mine *game, uint64_t now) {
    (void)now;
    karst_guest_input input;
    union {
        karst_guest_yield yields[MAX_YIELDS];
        char text[NAME_BYTES];
    } bytes;
    while (karst_host_next_input(host, &input, &bytes, sizeof bytes)) {
        if (input.kind == KARST_GUEST_OUTCOME) {
            if (input.tag <= game->count) {
                pay(host, game, &input, bytes.yields);
            }
            continue;
        }
        bytes.text[input.byte_count < NAME_BYTES ? input.byte_count : NAME_BYTES - 1] = '\0';
        if (input.kind == KARST_GUEST_JOINED) {
            welcome(host, game, input.player, bytes.text);
        } else {
            hear(host, game, &input, bytes.text);
        }
    }
    if (game->has_changed) {
        karst_host_save(host, game->accounts, game->count * (uint32_t)sizeof(account));
        game->has_changed = false;
    }
}

KARST_GUEST(mine_logic, mine, start, tick);
