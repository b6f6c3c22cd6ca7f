/* Writes Staal programs. Each function is called from one place, and folds all that it learns into
 * its `n`; `path` numbers the iterations and tasks that lead to it. */
#include "../unit/chance.h"
#include "scenario.h"

enum {
    DEPTH_MAX = 3,
    CALLS_WANTED = 14
};

typedef struct writer {
    uint64_t seed;
    sl_buf *functions; /* those that are complete */
    int names, calls;
} writer;

typedef struct scope {
    writer *w;
    sl_buf *out;
    int depth;
    int repeats;  /* how often it runs */
    bool may_pay; /* tasks cannot share a counted capability */
} scope;

#define PUT(at, ...) sl_buf_printf((at)->out, __VA_ARGS__)
#define SHARED_CAPABILITIES "send: cap shop.send, put: cap shop.put, alone: cap shop.alone"

static void write_statements(scope at, size_t count);

static void write_action(const scope *at) {
    static const char *const tools[] = {"send", "send", "put", "alone", "pay", "pay", "pay"};
    size_t shared = 4;
    const char *tool = tools[chance_below(&at->w->seed, at->may_pay ? SL_COUNT(tools) : shared)];
    PUT(at, "%s.%s(%d + %d * path, n, 1 JPY * n)\n", tool, tool, ++at->w->names, PLACES_MAX);
    at->w->calls += at->repeats;
}

/* Gives its number. */
static int write_function(scope inner) {
    sl_buf text = {0};
    int name = ++inner.w->names;
    inner.out = &text;
    PUT(&inner,
        "fn f%d(item: Int, outer: Int, given: Int, " SHARED_CAPABILITIES "%s) -> Int {\n"
        "let path = 4 * outer + item\nlet n = given\n",
        name, inner.may_pay ? ", pay: cap shop.pay" : "");
    inner.depth++;
    write_statements(inner, chance_between(&inner.w->seed, 1, 3));
    PUT(&inner, "return n\n}\n");
    sl_buf_add(inner.w->functions, sl_buf_str(&text));
    sl_buf_free(&text);
    return name;
}

/* ---- Statements. ---- */

static void write_receipt(const scope *at) {
    PUT(at, "let receipt = ");
    write_action(at);
    PUT(at, "set n = (n + number_in(json(receipt))) / 2\n");
}

static void write_try(const scope *at) {
    PUT(at, "let tried = try ");
    write_action(at);
    PUT(at, "if not tried.ok {\nset n = n / 3\ntry ");
    write_action(at);
    PUT(at, "}\n");
}

static void write_reading(const scope *at) {
    static const char *const readings[] = {"now()", "random_int(0, 99)",
                                           "validate propose(Int, data: [n], tokens: 50)"};
    PUT(at, "set n = (n + %s) / 2\n", readings[chance_below(&at->w->seed, SL_COUNT(readings))]);
    at->w->calls += at->repeats;
}

static void write_print(const scope *at) {
    PUT(at, "print(\"\\(n)\")\n");
    if (at->depth > 0 && chance_one_in(&at->w->seed, 2))
        PUT(at, "if n / 4 * 4 == n { fail(\"unlucky\") }\n");
}

static void write_for(const scope *at) {
    scope inner = *at;
    inner.depth++;
    inner.repeats *= 2;
    PUT(at, "for item in [1, 2] {\nlet path = 4 * path + item\n");
    write_statements(inner, chance_between(&at->w->seed, 1, 2));
    PUT(at, "}\n");
}

static void write_tried_call(const scope *at) {
    int callee = write_function(*at);
    PUT(at, "let called = try f%d(0, path, n, send, put, alone%s)\n", callee,
        at->may_pay ? ", pay" : "");
    PUT(at, "if not called.ok { set n = n / 5 }\n");
}

static void write_parallel(const scope *at) {
    scope inner = *at;
    inner.may_pay = false;
    inner.repeats *= at->repeats > 1 ? 2 : 3;
    int callee = write_function(inner);
    PUT(at, "for x in parallel([1, 2%s], f%d, path, n, send, put, alone) { set n = (n + x) / 2 }\n",
        at->repeats > 1 ? "" : ", 3", callee);
}

static void write_statements(scope at, size_t count) {
    static void (*const kinds[])(const scope *) = {
        write_receipt, write_try,        write_try,      write_reading,  write_reading, write_print,
        write_for,     write_tried_call, write_parallel, write_parallel, write_parallel};
    size_t flat = 6;
    for (; count > 0; count--) {
        bool may_nest = at.depth < DEPTH_MAX && at.w->calls < CALLS_WANTED;
        kinds[chance_below(&at.w->seed, may_nest ? SL_COUNT(kinds) : flat)](&at);
    }
}

scenario staal_scenario(uint64_t seed) {
    scenario made = {SL_STAAL, seed};
    made.is_race_free = chance_one_in(&seed, 2);
    made.pay_uses = (int64_t)chance_between(&seed, 1, 4);
    made.pay_max = (int64_t)chance_between(&seed, 50, 200);
    if (!made.is_race_free && chance_one_in(&seed, 3))
        made.limits.deadline_ms = (int64_t)chance_between(&seed, 5, 80);
    made.limits.max_statements =
        chance_one_in(&seed, 6) ? (int64_t)chance_between(&seed, 10, 60) : 1 << 20;
    sl_buf_add_cstr(&made.source,
                    "type Shown { receipt: Text }\n"
                    "fn number_in(text: Text) -> Int {\nlet shown = validate parse(Shown, text)\n"
                    "return validate parse(Int, shown.receipt)\n}\n");
    sl_buf entry = {0};
    writer w = {seed, &made.source};
    scope at = {&w, &entry, .repeats = 1, .may_pay = true};
    PUT(&at, "fn main(" SHARED_CAPABILITIES ", pay: cap shop.pay) -> Int {\n"
             "let path = 0\nlet n = 50\n");
    write_statements(at, chance_between(&w.seed, 3, 6));
    PUT(&at, "return n\n}\n");
    sl_buf_add(&made.source, sl_buf_str(&entry));
    sl_buf_free(&entry);
    return made;
}
