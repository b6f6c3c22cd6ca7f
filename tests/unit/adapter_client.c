/* What the command line cannot reach in a short time; tests/cli has the rest. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "adapter/mcp/client.h"

typedef struct owner {
    sl_loop *loop;
    sl_workspace workspace;
    sl_mcp_client *client;
    bool has_started;
} owner;

static void on_started(void *data, sl_mcp_client *client) {
    (void)client;
    ((owner *)data)->has_started = true;
}

static void open_owner(owner *o, const char *command, const char *const *argument) {
    sl_mcp_settings settings = {SL_STR("s"),
                                command,
                                argument,
                                argument != NULL,
                                .start_timeout_ms = 20,
                                .on_started = on_started,
                                .data = o};
    sl_error error;
    *o = (owner){0};
    assert_true(sl_loop_open(&error, &o->loop));
    assert_true(sl_mcp_new(&error, o->loop, &o->workspace, &settings, &o->client));
}

static void expect_failed_start(owner *o, const char *failure) {
    o->has_started = false;
    sl_mcp_start(o->client);
    assert_int_equal(sl_mcp_state_of(o->client), SL_MCP_STARTING);
    sl_loop_run(o->loop, &o->has_started);
    assert_int_equal(sl_mcp_state_of(o->client), SL_MCP_FAILED);
    assert_string_equal(sl_mcp_failure(o->client), failure);
}

static void close_owner(owner *o) {
    sl_mcp_free(o->client);
    sl_loop_close(o->loop);
    sl_workspace_free(&o->workspace);
}

static void a_silent_server_runs_out_of_time(void **state) {
    (void)state;
    owner o;
    open_owner(&o, "sleep", (const char *const[]){"60"});
    expect_failed_start(&o, "server `s` did not start: it was not ready after 20 ms");
    close_owner(&o);
}

static void each_new_start_waits_longer(void **state) {
    (void)state;
    owner o;
    open_owner(&o, "/no/such", NULL);
    int64_t start_us = sl_loop_update_now(o.loop);
    for (int i = 0; i < 4; i++)
        expect_failed_start(
            &o, "server `s` did not start: cannot run `/no/such`: no such file or directory");
    assert_true(sl_loop_update_now(o.loop) - start_us >= 25000 + 50000 + 100000);
    sl_mcp_start(o.client);
    close_owner(&o);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_silent_server_runs_out_of_time),
        cmocka_unit_test(each_new_start_waits_longer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
