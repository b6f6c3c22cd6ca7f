/* The rules of effect/run.h, with each outside event chosen by the test. */
#include "run_support.h"

static void an_event_waits_until_no_task_can_run(void **state) {
    world *w = *state;
    /* The first branch computes for many slices; the second answer is already there. */
    begin(w, "a = write(fold t = read(1) for n in list.range(0, 2000000) { return 3 })\n"
             "b = write(read(2) + 2)\nreturn 0");
    sl_call_succeed(take(w, 1), sl_integer(1));
    sl_call_succeed(take(w, 2), sl_integer(2));
    int turns = 0;
    for (; !w->calls[4]; turns++)
        turn(w);
    assert_log(w, "read1 read2 write3 write4");
    assert_true(turns > 2);
}

static void events_are_taken_in_the_order_that_they_came(void **state) {
    world *w = *state;
    begin(w, "return for n in [1, 2, 3] { return write(read(n) + 10) }");
    for (int i = 0; i < 3; i++)
        sl_call_succeed(take(w, 1 + (i + 1) % 3), sl_integer(1 + (i + 1) % 3));
    turn(w);
    assert_log(w, "read1 read2 read3 write12 write13 write11");
}

static void calls_wait_for_a_free_slot(void **state) {
    world *w = *state;
    w->options.limits.max_in_flight = 2;
    begin(w, "return [read(1), read(2), read(3), read(4)]");
    assert_log(w, "read1 read2");
    succeed(w, 2);
    assert_log(w, "read1 read2 read3");
    succeed(w, 3);
    succeed(w, 4);
    succeed(w, 1);
    assert_string_equal(ending(w), "[1,2,3,4]");
}

static void a_tool_at_its_limit_holds_up_no_other(void **state) {
    world *w = *state;
    w->read.tool.concurrency = 1;
    begin(w, "return [read(1), read(2), put(3)]");
    assert_log(w, "read1 put3");
    succeed(w, 1);
    assert_log(w, "read1 put3 read2");
}

static void a_write_that_goes_alone_has_the_server_to_itself(void **state) {
    world *w = *state;
    w->write.tool.goes_alone = true;
    begin(w, "return [read(1), write(2), read(3), read(4)]");
    assert_log(w, "read1");
    succeed(w, 1);
    assert_log(w, "read1 write2");
    succeed(w, 2);
    assert_log(w, "read1 write2 read3 read4");
}

static void cancelling_waits_for_an_unsafe_call(void **state) {
    world *w = *state;
    begin(w,
          "return boundary { return [read(1), put(2), write(write(3) + 1)] } catch e { return 0 }");
    sl_run_cancel(w->run);
    turn(w);
    assert_false(w->has_ended);
    succeed(w, 3);
    assert_log(w, "read1 put2 write3 cancel2 cancel1");
    assert_string_equal(ending(w), "RL6110");
}

static void cancelling_cuts_a_back_off_short(void **state) {
    world *w = *state;
    w->options.retry.base_ms = w->options.retry.cap_ms = 3600000;
    begin(w, "return boundary retry 1 { return read(1) } catch e { return 0 }");
    refuse(w, 1);
    assert_log(w, "read1");
    sl_run_cancel(w->run);
    turn(w);
    assert_string_equal(ending(w), "RL6110");
}

static void wait_for_call(world *w, int argument) {
    while (!w->calls[argument])
        turn(w);
}

static void back_off_grows_and_a_hint_replaces_it(void **state) {
    world *w = *state;
    w->options.retry = (sl_retry){.base_ms = 2, .factor = 3, .cap_ms = 15};
    begin(w, "return boundary retry 9 { return read(1) } catch e { return 0 }");
    const struct { int64_t hint_ms, least_ms; } tries[] = {{0, 2}, {0, 6}, {0, 15}, {3600000, 15}};
    for (size_t i = 0; i < SL_COUNT(tries); i++) {
        int64_t before = sl_loop_update_now(w->loop);
        sl_call_fail(take(w, 1), SL_STR("BUSY"), SL_STR(""), true, tries[i].hint_ms);
        wait_for_call(w, 1);
        assert_true(sl_loop_update_now(w->loop) - before >= tries[i].least_ms * 1000);
    }
}

static void reads_are_retried_unseen(void **state) {
    world *w = *state;
    w->options.retry.reads = 2;
    begin(w, "return boundary { return [read(1), put(2)] } catch e { return [e.code, e.attempt] }");
    refuse(w, 2);
    for (uint32_t dispatch = 0; dispatch < 3; dispatch++) {
        assert_int_equal(w->calls[1]->dispatch, dispatch);
        refuse(w, 1);
    }
    assert_log(w, "read1 put2 read1 read1");
    assert_string_equal(ending(w), "[\"BUSY\",0]");
}

static void a_lost_write_stops_the_run_and_all_behind_it(void **state) {
    world *w = *state;
    w->write.tool.goes_alone = true;
    w->read.tool.lane = NULL;
    begin(w, "return [boundary { return write(1) } catch e { return write(9) }, write(2), "
             "put(read(3))]");
    sl_call_lose(take(w, 1), SL_STR("the server died"), true);
    turn(w);
    assert_false(w->has_ended);
    succeed(w, 3);
    assert_log(w, "write1 read3");
    assert_string_equal(ending(w), "RL6109");
    const sl_outcome *outcome = sl_run_outcome(w->run);
    assert_int_equal(outcome->status, SL_RUN_STOPPED);
    assert_int_equal(outcome->doubts.count, 1);
    assert_int_equal(sl_list_items(outcome->doubts.items[0].arguments)[0].as.integer, 1);
    assert_int_equal(strlen(outcome->doubts.items[0].operation), SL_OPERATION_ID_SIZE - 1);
    assert_int_equal(w->lane.in_flight, 0);
}

static void a_call_that_is_safe_to_lose_only_fails(void **state) {
    world *w = *state;
    begin(w, "return for n in [1, 2, 3] { return boundary {\n"
             "return read(n) if n == 1 else put(n) if n == 2 else write(n)\n"
             "} catch e { return [e.code, e.retryable, e.uncertain] } }");
    for (int n = 1; n <= 3; n++)
        sl_call_lose(take(w, n), SL_STR("gone"), n != 3);
    turn(w);
    assert_string_equal(ending(w), "[[\"TOOL_UNAVAILABLE\",true,false],[\"TOOL_UNAVAILABLE\",true,"
                                   "true],[\"TOOL_UNAVAILABLE\",false,false]]");
}

static void pass_time(world *w, int64_t ms) {
    for (int64_t until = sl_loop_update_now(w->loop) + ms * 1000;
         sl_loop_update_now(w->loop) < until;)
        turn(w);
    turn(w);
    turn(w);
}

static void a_late_reply_settles_an_overdue_write(void **state) {
    world *w = *state;
    w->write.tool.timeout_ms = 1;
    begin(w, "return [write(1), put(read(2) + 1), read(4)]");
    pass_time(w, 3);
    succeed(w, 2);
    assert_log(w, "write1 read2 read4");
    succeed(w, 1);
    succeed(w, 3);
    succeed(w, 4);
    assert_string_equal(ending(w), "[1,3,4]");
}

static void a_call_in_doubt_outranks_a_limit(void **state) {
    world *w = *state;
    w->options.limits.max_calls = 1;
    w->write.tool.timeout_ms = 1;
    begin(w, "return [write(1), write(2)]");
    sl_loop_run(w->loop, &w->has_ended);
    assert_log(w, "write1 forget1");
    assert_string_equal(ending(w), "RL6109");
}

static void the_deadline_ends_a_waiting_or_a_busy_run(void **state) {
    world *w = *state;
    w->options.limits.deadline_ms = 5;
    w->options.limits.max_steps = INT64_MAX;
    const char *sources[] = {"return read(1)",
                             "r = list.range(0, 100000)\nreturn fold t = 0 for a in r {\n"
                             "return fold u = t for b in r { return u + 1 } }"};
    for (size_t i = 0; i < SL_COUNT(sources); i++) {
        begin(w, sources[i]);
        sl_loop_run(w->loop, &w->has_ended);
        assert_string_equal(ending(w), "RL4105");
        assert_non_null(strstr(sl_run_outcome(w->run)->message.bytes, "deadline_ms"));
    }
}

static void an_operation_keeps_its_id_across_tries(void **state) {
    world *w = *state;
    char first[SL_OPERATION_ID_SIZE], again[SL_OPERATION_ID_SIZE], next[SL_OPERATION_ID_SIZE];
    begin(w, "return fold t = 0 for n in [7, 7] {\n"
             "return boundary retry 1 { return put(1) } catch e { return 0 } }");
    assert_true(sl_call_operation_id(w->calls[1], first));
    refuse(w, 1);
    assert_true(sl_call_operation_id(w->calls[1], again));
    assert_int_equal(w->calls[1]->dispatch, 1);
    assert_int_equal(w->calls[1]->attempt, 1);
    succeed(w, 1);
    assert_true(sl_call_operation_id(w->calls[1], next));
    assert_int_equal(w->calls[1]->dispatch, 0);
    assert_string_equal(first, again);
    assert_string_not_equal(first, next);
}

static void a_write_whose_output_is_bad_still_counts_as_made(void **state) {
    world *w = *state;
    begin(w, "return boundary retry 1 { return [read(1), write(2)] } catch e { return e.code }");
    sl_call_succeed(take(w, 2), sl_null());
    refuse(w, 1);
    succeed(w, 1);
    assert_log(w, "read1 write2 read1");
    assert_string_equal(ending(w), "\"RL6103\"");
}

/* Whichever allocation or step is one too many, the run ends at its limit and leaks nothing. */
static void every_limit_ends_the_run_cleanly(void **state) {
    world *w = *state;
    const char *source =
        "lazy = read(9)\n"
        "rows = for n in [1, 2, 3] { return boundary retry 1 {\n"
        "  return { [\"key number \" + n + \" is long\"]: [read(n), write(n + 3), lazy] }\n"
        "} catch e { return e } }\n"
        "return list.length(for e in fold all = {} for r in rows { return all + r } { return e })";
    for (int limit = 0; limit < 2; limit++) {
        sl_limits generous = w->options.limits;
        int64_t *tight = limit ? &w->options.limits.max_steps : &w->options.limits.max_memory_bytes;
        for (*tight = 1;; *tight += 16) {
            begin(w, source);
            for (int n = 0, answers = 0; !w->has_ended; n = (n + 1) % 10)
                if (w->calls[n])
                    (answers++ == 0 ? refuse : succeed)(w, n);
            if (strcmp(ending(w), "RL4105") != 0)
                break;
        }
        assert_string_equal(ending(w), "3");
        assert_true(*tight > 1000);
        w->options.limits = generous;
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(an_event_waits_until_no_task_can_run),
        TEST(events_are_taken_in_the_order_that_they_came),
        TEST(calls_wait_for_a_free_slot),
        TEST(a_tool_at_its_limit_holds_up_no_other),
        TEST(a_write_that_goes_alone_has_the_server_to_itself),
        TEST(cancelling_waits_for_an_unsafe_call),
        TEST(cancelling_cuts_a_back_off_short),
        TEST(back_off_grows_and_a_hint_replaces_it),
        TEST(reads_are_retried_unseen),
        TEST(a_lost_write_stops_the_run_and_all_behind_it),
        TEST(a_call_that_is_safe_to_lose_only_fails),
        TEST(a_late_reply_settles_an_overdue_write),
        TEST(a_call_in_doubt_outranks_a_limit),
        TEST(the_deadline_ends_a_waiting_or_a_busy_run),
        TEST(an_operation_keeps_its_id_across_tries),
        TEST(a_write_whose_output_is_bad_still_counts_as_made),
        TEST(every_limit_ends_the_run_cleanly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
