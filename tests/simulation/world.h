/* world.h: simulated tools, and what they have done, which outlives the processes that call them.
 * Whether a call succeeds follows from the scenario. When it is answered, and whether the answer
 * is lost, follows from the world's own seed. Each call is checked as it arrives. */
#ifndef SL_TESTS_WORLD_H
#define SL_TESTS_WORLD_H

#include "../unit/crash_store.h"
#include "findings.h"
#include "scenario.h"

/* Those of the catalog come first. */
typedef enum tool_kind {
    TOOL_READ,
    TOOL_PUT, /* idempotent by key */
    TOOL_SEND,
    TOOL_ALONE,
    TOOL_PAY, /* has limits */
    TOOL_COUNT_TOKENS,
    TOOL_MODEL,
    TOOL_PRINT,
    TOOL_CLOCK,
    TOOL_RANDOM,
    TOOL_KINDS
} tool_kind;

enum {
    OPERATIONS_MAX = 512,
    KEY_SIZE = 128
};

typedef struct world world;

typedef struct world_tool {
    sl_tool tool;
    tool_kind kind;
    world *world;
} world_tool;

/* A write that has reached its tool, or that an operator has asked about. */
typedef struct operation {
    int64_t id, n;
    tool_kind kind;
    char key[KEY_SIZE];  /* empty until it has arrived */
    uint64_t dispatches; /* a bit for each one that has arrived */
    bool may_arrive;     /* of an unsafe one */
    bool has_happened;
} operation;

struct world {
    const scenario *scenario;
    findings *found;
    world_tool tools[TOOL_KINDS];
    sl_lane lane;

    uint64_t seed;
    bool is_calm; /* no answer is lost by chance */
    operation operations[OPERATIONS_MAX];
    size_t operation_count;

    /* Of the process that is running. */
    uint64_t life;
    sl_loop *loop;
    const crash_store *disk;
    const sl_journal *journal; /* may be NULL, and then so is the disk */
    int64_t in_flight;
    bool is_held_alone;
};

/* The world borrows both, and must not move. */
void world_init(world *w, const scenario *of, findings *found);
/* Undoes all that has happened. */
void world_reset(world *w, uint64_t seed);

/* Adds it if it is new. */
operation *world_operation(world *w, int64_t id);
/* What the tool answers once the write has happened. */
int64_t world_receipt(const world *w, const operation *write);
/* Whether the tool refuses this id, however often it is asked. */
bool world_denies(const world *w, int64_t id);

#endif
