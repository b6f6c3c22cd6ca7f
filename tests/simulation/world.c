#include "world.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "audit.h"
#include "value/members.h"

enum {
    TIMEOUT_MS = 60,
    US_PER_MS = 1000
};

typedef enum fate {
    FATE_SUCCEEDS,
    FATE_DENIED,
    FATE_BUSY,
    FATE_UNREACHABLE,
    FATE_LOST,  /* it happens, and the connection breaks */
    FATE_SILENT /* it happens, and no answer comes */
} fate;

/* A call on its way. */
typedef struct flight {
    sl_timer timer;
    world *world;
    sl_call *call;
    tool_kind kind;
    int64_t id, n;
    operation *write; /* NULL for any other call, and while it is held */
    fate fate;
} flight;

static uint64_t roll(const world *w, int64_t id, uint64_t part) {
    return chance_fork(chance_fork(w->scenario->seed, (uint64_t)id), part);
}

bool world_denies(const world *w, int64_t id) {
    return roll(w, id, UINT64_MAX) % 12 == 0;
}

int64_t world_receipt(const world *w, const operation *write) {
    return (int64_t)(roll(w, write->id, ~(uint64_t)write->n - 1) % 100);
}

operation *world_operation(world *w, int64_t id) {
    for (size_t i = 0; i < w->operation_count; i++)
        if (w->operations[i].id == id)
            return &w->operations[i];
    if (w->operation_count == OPERATIONS_MAX)
        abort();
    w->operations[w->operation_count] = (operation){id, .may_arrive = true};
    return &w->operations[w->operation_count++];
}

/* ---- Fates. ---- */

static bool is_write(tool_kind kind) {
    return kind >= TOOL_PUT && kind <= TOOL_PAY;
}

/* Only Runlet retries, and a program sees all that befalls a call which it can retry. */
static fate choose_fate(const flight *f) {
    static const fate troubles[] = {FATE_BUSY, FATE_BUSY, FATE_UNREACHABLE, FATE_LOST, FATE_SILENT};
    world *w = f->world;
    if (f->kind >= TOOL_PRINT)
        return FATE_SUCCEEDS;
    if (f->kind <= TOOL_PAY && world_denies(w, f->id))
        return FATE_DENIED;
    if (w->scenario->language == SL_RUNLET && f->call->tool->effect != SL_EFFECT_UNSAFE) {
        uint64_t rolled = roll(w, f->id, f->call->dispatch) % (3 * SL_COUNT(troubles));
        return rolled < SL_COUNT(troubles) ? troubles[rolled] : FATE_SUCCEEDS;
    }
    if (w->is_calm || !chance_one_in(&w->seed, 16))
        return FATE_SUCCEEDS;
    if (!w->scenario->is_race_free && chance_one_in(&w->seed, 3))
        return FATE_UNREACHABLE;
    return chance_one_in(&w->seed, 2) ? FATE_LOST : FATE_SILENT;
}

static void take_effect(const flight *f) {
    if (f->write && (f->fate == FATE_SUCCEEDS || f->fate >= FATE_LOST)) {
        f->world->found->writes += !f->write->has_happened;
        f->write->has_happened = true;
    }
}

/* ---- Answers. ---- */

static int64_t reading(const flight *f) {
    const world *w = f->world;
    uint64_t seed = roll(w, f->id, (uint64_t)f->n);
    return (int64_t)(chance_fork(seed, w->scenario->is_race_free ? 0 : w->life) % 100);
}

static sl_value result_of(const flight *f) {
    sl_ctx *cx = f->call->cx;
    sl_value result = sl_integer(f->write ? world_receipt(f->world, f->write) : reading(f));
    bool ok = true;
    if (f->kind == TOOL_PRINT) {
        result = sl_null();
    } else if (f->kind == TOOL_COUNT_TOKENS) {
        result = sl_integer(10);
    } else if (f->kind == TOOL_MODEL) {
        ok = sl_object_of(cx,
                          SL_MEMBERS({"output", result}, {"input_tokens", sl_integer(10)},
                                     {"output_tokens", sl_integer(5)}),
                          &result);
    } else if (f->write && f->world->scenario->language == SL_STAAL) {
        char digits[8];
        snprintf(digits, sizeof digits, "%" PRId64, result.as.integer);
        ok = sl_object_of(cx, SL_MEMBERS({"receipt", .text = sl_str_of(digits)}), &result);
    }
    if (!ok)
        abort();
    return result;
}

static void land(flight *f) {
    sl_timer_stop(f->world->loop, &f->timer);
    f->world->in_flight--;
    f->world->is_held_alone = false;
    free(f);
}

static void answer(flight *f) {
    take_effect(f);
    if (f->fate == FATE_SILENT)
        return;
    flight was = *f;
    land(f);
    if (was.fate == FATE_SUCCEEDS)
        sl_call_succeed(was.call, result_of(&was));
    else if (was.fate == FATE_DENIED)
        sl_call_fail(was.call, SL_STR("TOOL_ERROR"), SL_STR("denied"), false, 0);
    else if (was.fate == FATE_BUSY)
        sl_call_fail(was.call, SL_STR("BUSY"), SL_STR("try later"), true, was.id % 2 * 9);
    else
        sl_call_lose(was.call, SL_STR("the connection broke"), was.fate == FATE_LOST);
}

/* ---- The adapter. ---- */

static void wait_for(flight *f, size_t delay_us) {
    sl_loop *loop = f->world->loop;
    if (!sl_timer_start(loop, &f->timer, sl_loop_now_us(loop) + (int64_t)delay_us))
        abort();
}

/* Whole milliseconds make answers arrive together, and some come too late. */
static void arrive(flight *f) {
    world *w = f->world;
    f->call->is_held = false;
    if (is_write(f->kind)) {
        f->write = world_operation(w, f->id);
        audit_write(w, f->call, f->write, f->n);
    }
    bool may_be_late = f->call->tool->effect == SL_EFFECT_UNSAFE && !w->is_calm;
    if (may_be_late && chance_one_in(&w->seed, 24))
        wait_for(f, (TIMEOUT_MS + chance_below(&w->seed, 10)) * US_PER_MS);
    else if (chance_one_in(&w->seed, 6))
        answer(f);
    else
        wait_for(f, chance_below(&w->seed, 16) * US_PER_MS);
}

static void on_timer(sl_timer *timer) {
    flight *f = SL_CONTAINER_OF(timer, flight, timer);
    if (f->call->is_held)
        arrive(f);
    else
        answer(f);
}

/* Staal's own effects have no id, so their place in the run stands for one. */
static void identify(flight *f) {
    sl_value body = f->call->arguments[0];
    if (f->world->scenario->language == SL_RUNLET) {
        f->id = sl_member_value(body, "id").as.integer;
        f->n = sl_member_value(body, "n").as.integer;
    } else if (is_write(f->kind)) {
        const sl_value *arguments = sl_list_items(sl_member_value(body, "args"));
        f->id = arguments[0].as.integer;
        f->n = arguments[1].as.integer;
    } else {
        for (size_t i = SL_RUN_ID_SIZE; i < f->call->key.length; i++)
            f->id = (f->id * 31 + f->call->key.bytes[i]) % INT32_MAX;
    }
}

static void start(sl_call *call) {
    const world_tool *tool = SL_CONTAINER_OF(call->tool, world_tool, tool);
    world *w = tool->world;
    flight *f = call->adapter_data.pointer = malloc(sizeof *f);
    *f = (flight){{on_timer}, w, call, tool->kind};
    identify(f);
    f->fate = choose_fate(f);
    audit_call(w, call, f->id, is_write(f->kind));
    w->in_flight++;
    w->is_held_alone = call->tool->goes_alone;
    call->is_held = is_write(f->kind) && chance_one_in(&w->seed, 8);
    if (call->is_held)
        wait_for(f, chance_below(&w->seed, 8) * US_PER_MS);
    else
        arrive(f);
}

/* This is also how a call ends when its process dies. */
static void abandon(sl_call *call, bool notify) {
    flight *f = call->adapter_data.pointer;
    if (notify && call->tool->effect == SL_EFFECT_UNSAFE && !call->is_held)
        report_breach(f->world->found, BREACH_CANCELLED, "unsafe call %" PRId64 " was cancelled",
                      f->id);
    if (chance_one_in(&f->world->seed, 2))
        take_effect(f);
    land(f);
}

void world_init(world *w, const scenario *of, findings *found) {
    static const sl_adapter adapter = {.start = start, .abandon = abandon};
    static const sl_schema *const parameters[] = {&sl_schema_any};
    static const struct {
        const char *name;
        sl_effect_class effect;
    } kinds[TOOL_KINDS] = {{"read", SL_EFFECT_PURE},   {"put", SL_EFFECT_IDEMPOTENT},
                           {"send", SL_EFFECT_UNSAFE}, {"alone", SL_EFFECT_UNSAFE},
                           {"pay", SL_EFFECT_UNSAFE},  {"count", SL_EFFECT_PURE},
                           {"model", SL_EFFECT_PURE},  {"print", SL_EFFECT_IDEMPOTENT},
                           {"clock", SL_EFFECT_PURE},  {"random", SL_EFFECT_PURE}};
    *w = (world){of, found};
    sl_lane_init(&w->lane);
    for (tool_kind kind = 0; kind < TOOL_KINDS; kind++)
        w->tools[kind] = (world_tool){{.name = sl_str_of(kinds[kind].name),
                                       .signature = {parameters, 1, 1, false, &sl_schema_integer},
                                       .effect = kinds[kind].effect,
                                       .adapter = &adapter,
                                       .lane = &w->lane,
                                       .goes_alone = kind == TOOL_ALONE,
                                       .timeout_ms = TIMEOUT_MS},
                                      kind,
                                      w};
}

void world_reset(world *w, uint64_t seed) {
    w->seed = seed;
    w->operation_count = 0;
    w->life = 0;
}
