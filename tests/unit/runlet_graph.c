/* The graph events of observed runs. */
#include "run_support.h"

#include "vm/graph.h"

enum {
    MAX_NODES = 512
};

static const char *const states[] = {"blocked", "ready",  "dispatching", "running",  "succeeded",
                                     "failed",  "pruned", "cancelling",  "cancelled"};
static const char *const edges[] = {"data",     "contains", "orders",
                                    "retry_of", "control",  "fallback_of"};

/* A line for each event, in which a node is its label and, for a call, its id. */
typedef struct record {
    sl_observer observer;
    sl_buf lines;
    uint64_t events;
    uint32_t count;
    sl_node nodes[MAX_NODES];
} record;

static bool has_ended(sl_node_state state) {
    return state >= SL_NODE_SUCCEEDED && state != SL_NODE_CANCELLING;
}

static void on_event(void *data, const sl_graph_event *event) {
    record *r = data;
    const sl_node *node = event->node;
    assert_int_equal(event->sequence, ++r->events);
    if (event->change == SL_EDGE_ADDED) {
        assert_in_range(event->from, 1, r->count);
        assert_in_range(event->to, 1, r->count);
        sl_buf_printf(&r->lines, "%s(%s) %s %s(%s)\n", r->nodes[event->from].site.label,
                      event->port->from_path, edges[event->port->kind],
                      r->nodes[event->to].site.label, event->port->to_path);
        return;
    }
    if (event->change == SL_NODE_ADDED)
        assert_int_equal(node->id, ++r->count);
    assert_in_range(node->id, 1, MAX_NODES - 1);
    assert_false(has_ended(r->nodes[node->id].state));
    r->nodes[node->id] = *node;
    sl_str detail = node->state == SL_NODE_FAILED ? node->error_code : node->output;
    sl_buf_printf(&r->lines, "%s#%u %s %.*s\n", node->site.label, node->attempt,
                  states[node->state], (int)detail.length, detail.length ? detail.bytes : "");
}

static record *observe(world *w, const char *source) {
    record *r = calloc(1, sizeof *r);
    r->observer = (sl_observer){on_event, r};
    w->options.observer = &r->observer;
    begin(w, source);
    return r;
}

/* The lines came in this order, and every node has ended. Frees the record. */
static void assert_events(world *w, record *r, const char *const *lines) {
    assert_true(w->has_ended);
    const char *all = sl_buf_cstr(&r->lines), *rest = all;
    for (; *lines; lines++) {
        rest = strstr(rest, *lines);
        if (!rest)
            fail_msg("no \"%s\" in its place among:\n%s", *lines, all);
    }
    for (uint32_t id = 1; id <= r->count; id++)
        assert_true(has_ended(r->nodes[id].state));
    w->options.observer = NULL;
    sl_buf_free(&r->lines);
    free(r);
}

#define EVENTS(...) ((const char *const[]){__VA_ARGS__, NULL})

static void a_call_passes_through_its_states_and_feeds_its_readers(void **state) {
    world *w = *state;
    record *r = observe(w, "spare = put(5) if false\nunused = read(9)\nn = read(1)\n"
                           "return { total: n + 1 }.total");
    succeed(w, 1);
    assert_int_equal(r->count, 6);
    assert_events(w, r,
                  EVENTS("read#0 blocked", "read#0 ready", "read#0 dispatching", "read#0 running",
                         "read#0 succeeded 1", "read() data +(0)", "+() data object(total)",
                         "object(total) data .(0)", "result#0 succeeded 2"));
}

static void loops_contain_iterations_and_gates_order_calls(void **state) {
    world *w = *state;
    record *r = observe(w, "return after write(9) { return for n in [1, 2] {\n"
                           "skip if n == 1\nreturn read(n) if n > 0 } }");
    succeed(w, 9);
    succeed(w, 2);
    assert_events(w, r,
                  EVENTS("write() data after()", "after#0 succeeded", "for() contains iteration()",
                         "iteration#0 pruned", ">() control if()", "iteration() contains read()",
                         "after() orders read()", "for#0 succeeded [2]"));
}

static void retries_and_fallbacks_point_back(void **state) {
    world *w = *state;
    record *r =
        observe(w, "return boundary retry 1 { return read(1) } catch e { return e.node_id }");
    refuse(w, 1);
    refuse(w, 1);
    assert_string_equal(ending(w), "\"n00000004\"");
    assert_events(w, r,
                  EVENTS("read#0 failed BUSY", "read() retry_of read()", "read#1 failed BUSY",
                         "read() fallback_of boundary()", "boundary#1 succeeded"));
}

static void cancelling_ends_every_node(void **state) {
    world *w = *state;
    record *r = observe(w, "return for n in [1, 2] { return read(n) + 1 }");
    sl_run_cancel(w->run);
    turn(w);
    assert_events(w, r, EVENTS("read#0 cancelling", "read#0 cancelled", "result#0 cancelled"));
}

static void a_node_holds_only_a_preview(void **state) {
    world *w = *state;
    record *r = observe(w, "return list.length(list.range(0, 100000))");
    assert_in_range(r->lines.length, 200, 1000);
    assert_events(w, r, EVENTS("list.range#0 succeeded [0,1,2,", "result#0 succeeded 100000"));
}

static void answer_all(world *w) {
    for (int n = 0; !w->has_ended; n = (n + 1) % MAX_CALLS)
        if (w->calls[n])
            (n == 13 ? refuse : succeed)(w, n);
}

static void watching_changes_neither_outcome_nor_calls(void **state) {
    static const char *const sources[] = {
        "a = read(1)\nb = a + 1\nreturn [b if a > 0 and not (b == 3), write(a + 4), [1] + [b]]",
        "return fold t = {} for n in [1, 2, 3] {\nk = n * 2\nbreak t if read(n) == 3\n"
        "assert(k < 9, \"k is \" + k)\nreturn t + { [k]: put(k + 20) } }",
        "return for n in [1, 2, 3] {\nx = if n == 2 { skip\nreturn 0 } else { return read(n) }\n"
        "return boundary { return [x, 1 / (n - 1)] } catch e { return e.code } }",
        "r = read(2)\nreturn after read(13) { return put(r) }",
        "r = read(13)\nreturn boundary retry 2 { return [r, write(1)] } catch e { return e.attempt "
        "}",
        "assert(read(1) > 1 or false)\nreturn fail(\"NEVER\", \"reached\")",
    };
    world *w = *state;
    for (size_t i = 0; i < SL_COUNT(sources); i++) {
        begin(w, sources[i]);
        answer_all(w);
        char *outcome = strdup(ending(w)), *log = strdup(sl_buf_cstr(&w->log));
        record *r = observe(w, sources[i]);
        answer_all(w);
        assert_string_equal(ending(w), outcome);
        assert_log(w, log);
        assert_events(w, r, EVENTS("result#0 blocked"));
        free(outcome);
        free(log);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_call_passes_through_its_states_and_feeds_its_readers),
        TEST(loops_contain_iterations_and_gates_order_calls),
        TEST(retries_and_fallbacks_point_back),
        TEST(cancelling_ends_every_node),
        TEST(a_node_holds_only_a_preview),
        TEST(watching_changes_neither_outcome_nor_calls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
