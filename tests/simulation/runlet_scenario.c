/* Writes Runlet programs in which every value is an Integer. */
#include "../unit/chance.h"
#include "scenario.h"

enum {
    DEPTH_MAX = 3,
    VARIABLES_MAX = 64,
    CALLS_WANTED = 14
};

typedef struct variable {
    int name;
    bool is_steady; /* the same in every attempt, and so fit for an argument */
    bool is_known;  /* a guard has waited for it, so that reading it cannot fail */
} variable;

/* What the code at one point may use. */
typedef struct scope {
    variable variables[VARIABLES_MAX];
    size_t count;
    int depth, loops;
    int repeats; /* how often it runs */
    bool is_in_boundary;
} scope;

typedef struct writer {
    uint64_t seed;
    sl_buf *out;
    bool is_race_free;
    int names, places, calls;
} writer;

#define PUT(w, ...) sl_buf_printf((w)->out, __VA_ARGS__)

static bool write_block(writer *w, scope inner, int first);

static void indent(writer *w, const scope *at) {
    PUT(w, "%*s", 2 * at->depth, "");
}

static int bind(writer *w, const scope *at) {
    indent(w, at);
    PUT(w, "v%d = ", ++w->names);
    return w->names;
}

/* 0 if there is none. */
static int pick_steady(writer *w, const scope *at) {
    if (at->count == 0)
        return 0;
    const variable *picked = &at->variables[chance_below(&w->seed, at->count)];
    return picked->is_steady ? picked->name : 0;
}

static void write_call(writer *w, const scope *at, const char *tool, int argument) {
    PUT(w, "%s({ id: %d", tool, ++w->places);
    for (int loop = 1, scale = PLACES_MAX; loop <= at->loops; loop++, scale *= 10)
        PUT(w, " + %d * i%d", scale, loop);
    PUT(w, argument ? ", n: v%d })\n" : ", n: %d })\n", argument);
    w->calls += at->repeats;
}

static void write_any_call(writer *w, const scope *at, int argument) {
    static const char *const tools[] = {"read", "read",  "put", "put", "send",
                                        "send", "alone", "pay", "pay", "pay"};
    size_t unlimited = 7;
    write_call(w, at, tools[chance_below(&w->seed, w->is_race_free ? unlimited : SL_COUNT(tools))],
               argument);
}

/* Whether a shared binding has failed yet decides if an iteration starts, and who renews it. */
static scope without_races(const writer *w, const scope *outer) {
    scope inner = *outer;
    inner.count = 0;
    for (size_t i = 0; i < outer->count; i++)
        if (!w->is_race_free || outer->variables[i].is_known)
            inner.variables[inner.count++] = outer->variables[i];
    return inner;
}

static scope write_loop_header(writer *w, scope inner) {
    int count = (int)chance_between(&w->seed, 2, inner.loops ? 2 : 4);
    PUT(w, "for i%d in list.range(0, %d) ", ++inner.loops, count);
    inner.repeats *= count;
    return inner;
}

/* ---- Statements. Each gives the variable that it binds. ---- */

static variable write_plain(writer *w, const scope *at) {
    int name = bind(w, at);
    write_any_call(w, at, pick_steady(w, at));
    return (variable){name, true};
}

static variable write_for(writer *w, const scope *at) {
    int list = bind(w, at);
    bool is_steady = write_block(w, write_loop_header(w, without_races(w, at)), 0);
    PUT(w, "\n");
    int name = bind(w, at);
    PUT(w, "fold sum = 0 for x in v%d { return (3 * sum + x) %% 100 }\n", list);
    return (variable){name, is_steady};
}

static variable write_fold(writer *w, const scope *at) {
    int name = bind(w, at), sum = ++w->names;
    PUT(w, "fold v%d = 1 ", sum);
    scope inner = write_loop_header(w, *at);
    inner.variables[inner.count++] = (variable){sum, !at->is_in_boundary, true};
    write_block(w, inner, 0);
    PUT(w, "\n");
    return (variable){name, !at->is_in_boundary};
}

static variable write_boundary(writer *w, const scope *at) {
    int lazy = 0;
    if (chance_one_in(&w->seed, 2)) {
        lazy = bind(w, at);
        write_call(w, at, "read", 0);
    }
    int name = bind(w, at);
    scope inner = without_races(w, at);
    inner.is_in_boundary = true;
    PUT(w, "boundary retry %zu ", chance_below(&w->seed, 4));
    write_block(w, inner, lazy);
    PUT(w, " catch err { return 7 * err.attempt + text.length(err.code)");
    if (chance_one_in(&w->seed, 2)) {
        PUT(w, " + ");
        write_any_call(w, at, pick_steady(w, at));
        indent(w, at);
    }
    PUT(w, " }\n");
    return (variable){name, !at->is_in_boundary};
}

/* The read starts early, and nothing needs it any more if the call before it fails. */
static variable write_after(writer *w, const scope *at) {
    int lazy = bind(w, at);
    write_call(w, at, "read", 0);
    int name = bind(w, at);
    PUT(w, "boundary { return after (");
    scope inner = without_races(w, at);
    write_any_call(w, at, pick_steady(w, &inner));
    indent(w, at);
    PUT(w, ") { return v%d } } catch err { return 1 }\n", lazy);
    return (variable){name, !at->is_in_boundary};
}

static variable write_statement(writer *w, const scope *at) {
    static variable (*const kinds[])(writer *, const scope *) = {
        write_plain, write_plain,    write_for,      write_for,
        write_fold,  write_boundary, write_boundary, write_after};
    bool may_nest = at->depth < DEPTH_MAX && w->calls < CALLS_WANTED;
    return kinds[may_nest ? chance_below(&w->seed, SL_COUNT(kinds)) : 0](w, at);
}

/* Some of these fail, and take their loop with them. */
static void write_guard(writer *w, const scope *at, variable *tested) {
    indent(w, at);
    PUT(w, "assert(v%d %% %d != 3)\n", tested->name, chance_one_in(&w->seed, 2) ? 7 : 3);
    tested->is_known = true;
}

/* The first statement reads the variable `first`, unless that is 0. True if the value is steady. */
static bool write_statements(writer *w, scope *at, size_t count, int first) {
    size_t own = at->count;
    if (first) {
        at->variables[at->count++] = (variable){bind(w, at), true};
        write_any_call(w, at, first);
        count--;
    }
    for (; count > 0; count--) {
        variable bound = write_statement(w, at);
        if (chance_one_in(&w->seed, 5))
            write_guard(w, at, &bound);
        at->variables[at->count++] = bound;
    }
    bool is_steady = true;
    indent(w, at);
    PUT(w, "return (0");
    for (; own < at->count; own++) {
        PUT(w, " + v%d", at->variables[own].name);
        is_steady &= at->variables[own].is_steady;
    }
    PUT(w, ") %% %d\n", at->depth ? 100 : 1000);
    return is_steady;
}

static bool write_block(writer *w, scope inner, int first) {
    PUT(w, "{\n");
    inner.depth++;
    bool is_steady = write_statements(w, &inner, chance_between(&w->seed, 1, 2), first);
    inner.depth--;
    indent(w, &inner);
    PUT(w, "}");
    return is_steady;
}

scenario runlet_scenario(uint64_t seed) {
    scenario made = {SL_RUNLET, seed,
                     .limits = {.loop_concurrency = 16,
                                .max_in_flight = 64,
                                .max_steps = 1 << 30,
                                .max_calls = 10000,
                                .max_memory_bytes = 1 << 26},
                     .retry = {.cap_ms = 40, .factor = 2}};
    made.is_race_free = chance_one_in(&seed, 3);
    made.retry.reads = (int64_t)chance_below(&seed, 3);
    made.retry.base_ms = 4 * (int64_t)chance_below(&seed, 3);
    made.pay_uses = (int64_t)chance_between(&seed, 1, 5);
    made.pay_max = (int64_t)chance_between(&seed, 50, 300);
    if (chance_one_in(&seed, 3))
        made.limits.max_in_flight = (int64_t)chance_between(&seed, 1, 3);
    if (!made.is_race_free) {
        made.limits.loop_concurrency = (int64_t)chance_between(&seed, 1, 4);
        if (chance_one_in(&seed, 5))
            made.limits.max_calls = (int64_t)chance_between(&seed, 2, 12);
        if (chance_one_in(&seed, 8))
            made.limits.max_steps = (int64_t)chance_between(&seed, 500, 4000);
        if (chance_one_in(&seed, 5))
            made.limits.deadline_ms = (int64_t)chance_between(&seed, 5, 80);
    }
    size_t statements = chance_between(&seed, 2, 4);
    writer w = {seed, &made.source, made.is_race_free};
    write_statements(&w, &(scope){.repeats = 1}, statements, 0);
    return made;
}
