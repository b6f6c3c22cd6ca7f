/* The broker: its messages, its memory, and its decisions against a simple model. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "effect/broker.h"

static sl_amount euros(int64_t cents) {
    return (sl_amount){true, cents, sl_currency_find(SL_STR("EUR"))};
}

static int set_up(void **state) {
    sl_ctx_init(*state = malloc(sizeof(sl_ctx)), NULL);
    return 0;
}

static int tear_down(void **state) {
    sl_ctx *cx = *state;
    assert_int_equal(cx->bytes_left, cx->max_memory_bytes);
    sl_ctx_destroy(cx);
    free(cx);
    return 0;
}

static void assert_refused(sl_value capability, sl_demand demand, const char *message) {
    sl_error error;
    assert_false(sl_broker_reserve(&error, capability, &demand));
    assert_int_equal(error.fault, SL_FAULT_REFUSED);
    assert_string_equal(error.message, message);
}

static void refusals_name_the_limit(void **state) {
    sl_ctx *cx = *state;
    const sl_str only[] = {SL_STR("a*"), SL_STR("b")};
    sl_grant limits = {euros(1000), euros(700), true, true, 2, only, SL_COUNT(only)};
    sl_value cap;
    assert_true(sl_capability_new(cx, sl_null(), &limits, &cap));
    sl_demand fine = {euros(600), true, SL_STR("ab")};
    assert_refused(cap, (sl_demand){euros(701)}, "7.01 EUR is more than `each: 7.00 EUR`");
    assert_refused(cap, (sl_demand){0},
                   "the action has no amount to hold against `each: 7.00 EUR`");
    assert_refused(cap, (sl_demand){{true, 5}}, "5 is not in the currency of `each: 7.00 EUR`");
    assert_refused(cap, (sl_demand){euros(1)},
                   "the action has no target to hold against `only: [\"a*\", \"b\"]`");
    assert_refused(cap, (sl_demand){euros(1), true, SL_STR("c")},
                   "\"c\" matches nothing in `only: [\"a*\", \"b\"]`");
    assert_true(sl_broker_reserve(&cx->error, cap, &fine));
    assert_refused(cap, fine, "6.00 EUR is more than the 4.00 EUR left of `max: 10.00 EUR`");
    sl_broker_give_back(cap, fine.amount);
    assert_true(sl_broker_reserve(&cx->error, cap, &fine));
    fine.amount = euros(0);
    assert_refused(cap, fine, "no use is left of `uses: 2`");
    sl_release(cx, cap);
}

static void extreme_amounts_do_not_overflow(void **state) {
    sl_ctx *cx = *state;
    sl_grant limits = {.max = {true, INT64_MAX}};
    sl_value cap;
    assert_true(sl_capability_new(cx, sl_null(), &limits, &cap));
    assert_false(sl_broker_reserve(&cx->error, cap, &(sl_demand){{true, -1}}));
    assert_true(sl_broker_reserve(&cx->error, cap, &(sl_demand){{true, INT64_MAX}}));
    assert_false(sl_broker_reserve(&cx->error, cap, &(sl_demand){{true, INT64_MAX}}));
    assert_false(sl_broker_reserve(&cx->error, cap, &(sl_demand){{true, 1}}));
    sl_release(cx, cap);
}

static void narrowing_keeps_no_memory_and_needs_no_stack(void **state) {
    sl_ctx *cx = *state;
    sl_grant none = {0}, once = {.has_uses = true, .uses = 1};
    sl_value cap, child;
    assert_true(sl_capability_new(cx, sl_integer(7), &once, &cap));
    int64_t bytes_left = cx->bytes_left;
    assert_true(sl_capability_narrow(cx, cap, &once, &child));
    sl_release(cx, child);
    assert_int_equal(cx->bytes_left, bytes_left);

    for (int i = 0; i < 300000; i++) {
        assert_true(sl_capability_narrow(cx, cap, &none, &child));
        sl_assign(cx, &cap, child);
    }
    assert_int_equal(sl_capability_subject(cap).as.integer, 7);
    assert_true(sl_capability_is_counted(cap));
    assert_true(sl_broker_reserve(&cx->error, cap, &(sl_demand){0}));
    assert_false(sl_broker_reserve(&cx->error, cap, &(sl_demand){0}));
    sl_release(cx, cap);
}

/* ---- The model keeps no counters: it adds up the history at each question. ---- */

enum {
    CAPABILITIES = 8,
    ACTIONS = 60
};

typedef struct model {
    uint64_t random;
    sl_grant limits[CAPABILITIES];
    int parents[CAPABILITIES];
    struct {
        int capability;
        sl_amount amount; /* unset once it is given back */
    } history[ACTIONS];
    int history_count;
} model;

static int below(model *m, int bound) {
    m->random = m->random * 6364136223846793005U + 1442695040888963407U;
    return (int)((m->random >> 33) % (uint64_t)bound);
}

static sl_amount any_amount(model *m, int bound) {
    return below(m, 30) == 0 ? (sl_amount){true, below(m, bound)} : euros(below(m, bound));
}

static bool descends(const model *m, int capability, int ancestor) {
    return capability == ancestor ||
           (capability >= 0 && descends(m, m->parents[capability], ancestor));
}

static bool is_within(sl_amount limit, sl_amount amount, int64_t spent) {
    return !limit.is_set || (amount.is_set && amount.currency == limit.currency &&
                             spent + amount.units <= limit.units);
}

static bool model_allows(const model *m, int capability, const sl_demand *demand) {
    if (capability < 0)
        return true;
    const sl_grant *limits = &m->limits[capability];
    int64_t spent = 0;
    uint64_t used = 0;
    for (int i = 0; i < m->history_count; i++) {
        if (descends(m, m->history[i].capability, capability)) {
            spent += m->history[i].amount.units;
            used++;
        }
    }
    return is_within(limits->each, demand->amount, 0) &&
           is_within(limits->max, demand->amount, spent) &&
           (!limits->has_uses || used < limits->uses) &&
           (!limits->has_only ||
            (demand->has_target && limits->only_count > 0 && demand->target.bytes[0] == 'a')) &&
           model_allows(m, m->parents[capability], demand);
}

static void grow_tree(sl_ctx *cx, model *m, sl_value *caps) {
    static const sl_str only[] = {{"a*", 2}};
    for (int i = 0; i < CAPABILITIES; i++) {
        sl_grant *limits = &m->limits[i];
        *limits = (sl_grant){.only = only};
        limits->max = below(m, 3) == 0 ? any_amount(m, 80) : (sl_amount){0};
        limits->each = below(m, 4) == 0 ? any_amount(m, 15) : (sl_amount){0};
        limits->has_uses = below(m, 3) == 0;
        limits->uses = (uint64_t)below(m, 20);
        limits->has_only = below(m, 5) == 0;
        limits->only_count = below(m, 8) > 0;
        m->parents[i] = i == 0 ? -1 : below(m, i);
        assert_true(i == 0 ? sl_capability_new(cx, sl_null(), limits, caps)
                           : sl_capability_narrow(cx, caps[m->parents[i]], limits, &caps[i]));
    }
}

static void act_at_random(sl_ctx *cx, model *m, const sl_value *caps, uint64_t seed) {
    int capability = below(m, CAPABILITIES);
    sl_demand demand = {0};
    demand.amount = below(m, 10) > 0 ? any_amount(m, 10) : (sl_amount){0};
    demand.has_target = below(m, 10) > 0;
    demand.target = below(m, 4) > 0 ? SL_STR("ax") : SL_STR("bx");
    bool allowed = model_allows(m, capability, &demand);
    if (sl_broker_reserve(&cx->error, caps[capability], &demand) != allowed)
        fail_msg("seed %d: the model %s", (int)seed, allowed ? "allows" : "refuses");
    if (allowed) {
        m->history[m->history_count].capability = capability;
        m->history[m->history_count++].amount = demand.amount;
    }
    int earlier = below(m, ACTIONS);
    if (earlier < m->history_count && m->history[earlier].amount.is_set) {
        sl_broker_give_back(caps[m->history[earlier].capability], m->history[earlier].amount);
        m->history[earlier].amount = (sl_amount){0};
    }
}

static void decisions_agree_with_a_model(void **state) {
    sl_ctx *cx = *state;
    int allowed = 0;
    for (uint64_t seed = 0; seed < 1000; seed++) {
        model m = {seed};
        sl_value caps[CAPABILITIES];
        grow_tree(cx, &m, caps);
        for (int i = 0; i < ACTIONS; i++)
            act_at_random(cx, &m, caps, seed);
        for (int i = 0; i < CAPABILITIES; i++)
            sl_release(cx, caps[i]);
        allowed += m.history_count;
    }
    assert_in_range(allowed, 1000 * ACTIONS / 5, 1000 * ACTIONS * 4 / 5);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(refusals_name_the_limit),
        TEST(extreme_amounts_do_not_overflow),
        TEST(narrowing_keeps_no_memory_and_needs_no_stack),
        TEST(decisions_agree_with_a_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
