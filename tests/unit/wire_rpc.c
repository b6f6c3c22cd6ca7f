#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

#include <cmocka.h>

#include "os/system.h"
#include "wire/lines.h"
#include "wire/pending.h"
#include "wire/rpc.h"

#define V "\"jsonrpc\":\"2.0\""

/* A peer that reads one file and writes another. `log` tells what its callbacks saw. */
typedef struct bench {
    sl_loop *loop;
    sl_workspace workspace;
    sl_stream *stream;
    sl_rpc *rpc;
    FILE *written;
    sl_rpc_request *held;
    sl_buf log;
    char output[4096];
} bench;

static void on_request(void *data, sl_rpc_request *request, sl_rpc_message *message) {
    bench *b = data;
    sl_str method = sl_rpc_method(message);
    if (sl_str_equal(method, SL_STR("hold"))) {
        b->held = request;
    } else if (sl_str_equal(method, SL_STR("quit"))) {
        sl_rpc_close(b->rpc);
        b->rpc = NULL;
    } else {
        sl_ctx cx;
        sl_ctx_init(&cx, &b->workspace);
        sl_value params;
        sl_buf json = {0};
        assert_true(sl_rpc_params(&cx, message, &params) && sl_json_write(&cx, &json, params));
        sl_rpc_answer(request, sl_buf_str(&json));
        sl_buf_free(&json);
        sl_release(&cx, params);
        sl_ctx_destroy(&cx);
    }
}

static void on_notification(void *data, sl_rpc_message *message) {
    sl_buf_printf(&((bench *)data)->log, "told %.*s;", SL_STR_ARG(sl_rpc_method(message)));
}

static void on_noise(void *data, sl_str line) {
    sl_buf_printf(&((bench *)data)->log, "noise %.*s;", SL_STR_ARG(line));
}

static void on_end(void *data) {
    bench *b = data;
    if (b->held)
        sl_rpc_answer(b->held, SL_STR("\"late\""));
}

static void on_reply(void *data, sl_rpc_outcome outcome, sl_str json) {
    static const char *const names[] = {"result",   "error",      "malformed",
                                        "too long", "unanswered", "undelivered"};
    sl_buf_printf(&((bench *)data)->log, "%s %.*s;", names[outcome], SL_STR_ARG(json));
}

/* Makes `asks` requests, which get the ids from 1, and then reads all of `input`. */
static void converse(bench *b, bool is_client, int asks, const char *input) {
    *b = (bench){.written = tmpfile()};
    FILE *given = tmpfile();
    assert_true(fputs(input, given) >= 0 && fseek(given, 0, SEEK_SET) == 0);
    sl_error error;
    sl_rpc_options options = {on_request, on_notification, is_client ? on_noise : NULL, on_end, b,
                              1000};
    assert_true(sl_loop_open(&error, &b->loop));
    assert_true(
        sl_stream_open(&error, b->loop, dup(fileno(given)), dup(fileno(b->written)), &b->stream));
    assert_true(sl_rpc_open(&error, b->stream, &b->workspace, &options, &b->rpc));
    for (int id = 1; id <= asks; id++)
        assert_int_equal(sl_rpc_ask(b->rpc, SL_STR("m"), SL_STR(""), on_reply, b), id);
    sl_loop_run(b->loop, &(bool){false});
    if (b->rpc) {
        sl_rpc_give_up(b->rpc);
        sl_rpc_close(b->rpc);
    }
    sl_stream_close(b->stream);
    sl_loop_close(b->loop);
    sl_workspace_free(&b->workspace);
    assert_true(pread(fileno(b->written), b->output, sizeof b->output - 1, 0) >= 0);
    assert_int_equal(fclose(given) | fclose(b->written), 0);
}

static void expect_output_start(const char *input, const char *start) {
    bench b;
    converse(&b, false, 0, input);
    if (!sl_str_starts_with(sl_str_of(b.output), sl_str_of(start)) || (!*start && *b.output))
        fail_msg("%s\nwas answered\n%s", input, b.output);
    sl_buf_free(&b.log);
}

static void expect_log(int asks, const char *input, const char *log) {
    bench b;
    converse(&b, true, asks, input);
    assert_string_equal(sl_buf_cstr(&b.log), log);
    sl_buf_free(&b.log);
}

static void a_server_answers_every_kind_of_line(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"{" V ",\"id\":1,\"method\":\"m\",\"params\":[2]}\r\n",
         "{" V ",\"id\":1,\"result\":[2]}\n"},
        {"\n  \n{" V ",\"id\":\"\\u0061\",\"method\":\"m\"}",
         "{" V ",\"id\":\"\\u0061\",\"result\":{}}\n"},
        {"{" V ",\"id\":99999999999999999999,\"method\":\"m\"}",
         "{" V ",\"id\":99999999999999999999,\"result\""},
        {"{" V ",\"method\":\"m\"}", ""},
        {"{" V ",\"id\":7,\"result\":{}}", ""},
        {"{" V ",\"id\":null,\"error\":{}}", ""},
        {"hello", "{" V ",\"id\":null,\"error\":{\"code\":-32700"},
        {"{" V ",\"id\":1,\"method\":", "{" V ",\"id\":null,\"error\":{\"code\":-32700"},
        {"{" V ",\"id\":1,\"method\":\"m\",\"params\":[NaN]}",
         "{" V ",\"id\":1,\"error\":{\"code\":-32700"},
        {"[1,", "{" V ",\"id\":null,\"error\":{\"code\":-32700"},
        {"3", "{" V ",\"id\":null,\"error\":{\"code\":-32600"},
        {"[]", "{" V ",\"id\":null,\"error\":{\"code\":-32600"},
        {"{\"id\":1,\"method\":\"m\"}", "{" V ",\"id\":1,\"error\":{\"code\":-32600"},
        {"{\"jsonrpc\":2,\"id\":1,\"method\":\"m\"}", "{" V ",\"id\":1,\"error\":{\"code\":-32600"},
        {"{" V ",\"id\":1}", "{" V ",\"id\":1,\"error\":{\"code\":-32600"},
        {"{" V ",\"id\":null,\"method\":\"m\"}", "{" V ",\"id\":null,\"error\":{\"code\":-32600"},
        {"{" V ",\"id\":{},\"method\":\"m\"}", "{" V ",\"id\":null,\"error\":{\"code\":-32600"},
        {"[1]", "[{" V ",\"id\":null,\"error\":{\"code\":-32600"},
        {"[{" V ",\"method\":\"m\"}]", ""},
        {"[{" V ",\"id\":1,\"method\":\"hold\"}, {" V ",\"id\":\",]\",\"method\":\"m\"}]",
         "[{" V ",\"id\":\",]\",\"result\":{}},{" V ",\"id\":1,\"result\":\"late\"}]\n"},
        {"[{" V ",\"id\":1,\"method\":\"quit\"},{" V ",\"id\":2,\"method\":\"m\"}]\nhello\n", ""},
    };
    for (size_t i = 0; i < SL_COUNT(cases); i++)
        expect_output_start(cases[i][0], cases[i][1]);
}

static void a_client_takes_replies_in_any_order_among_noise(void **state) {
    (void)state;
    expect_log(5,
               "Listening\n[info] up\n{\"id\":1,\"result\":0}\n"
               "{" V ",\"id\":3,\"error\":{}}\n"
               "{" V ",\"id\":3,\"result\":\"again\"}\n"
               "{" V ",\"method\":\"news\"}\n"
               "[{" V ",\"id\":\"2\",\"result\":2,\"error\":null},{" V ",\"id\":1,\"result\":1}]\n"
               "{" V ",\"id\":4,\"result\":{\"cut\n",
               "noise Listening;noise [info] up;noise {\"id\":1,\"result\":0};error {};told news;"
               "result 2;result 1;malformed ;unanswered ;");
}

static void a_message_over_the_limit_fails_alone(void **state) {
    (void)state;
    sl_buf input = {0};
    sl_buf_add(&input, SL_STR("{\"result\":{\"id\":1},\"note\":\""));
    for (int i = 0; i < 50000; i++)
        sl_buf_add(&input, SL_STR("\\\"}"));
    sl_buf_add(&input, SL_STR("\"," V ",\"id\":2}\n{" V ",\"id\":1,\"result\":1}\n"));
    expect_log(2, sl_buf_cstr(&input), "too long ;result 1;");
    expect_output_start(sl_buf_cstr(&input), "{" V ",\"id\":2,\"error\":{\"code\":-32600");
    sl_buf_free(&input);
}

static void lines_are_the_same_wherever_the_input_is_cut(void **state) {
    (void)state;
    sl_str text = SL_STR("ab\r\n\n12345\r\n123456789\nend");
    for (size_t step = 1; step <= text.length; step++) {
        sl_lines lines = {.limit = 5};
        sl_buf seen = {0};
        sl_str input = {text.bytes, 0}, line;
        for (size_t given = 0; given < text.length;) {
            size_t more = text.length - given < step ? text.length - given : step;
            given += more;
            input.length += more;
            sl_line_kind kind;
            while ((kind = sl_lines_next(&lines, &input, given == text.length, &line))) {
                sl_buf_add(&seen, line);
                sl_buf_add_cstr(&seen, (const char *[]){"", "|", "", "!"}[kind]);
            }
        }
        assert_string_equal(sl_buf_cstr(&seen), "ab||12345|123456789!end|");
        sl_buf_free(&seen);
    }
}

static void slow_requests_keep_their_slots(void **state) {
    (void)state;
    sl_pending_table table = {0};
    int64_t slow[100];
    sl_pending taken;
    for (size_t i = 0; i < 10000; i++) {
        int64_t id = sl_pending_add(&table)->id;
        if (i % 100 == 0)
            slow[i / 100] = id;
        else
            assert_true(sl_pending_take(&table, id, &taken));
    }
    assert_true(table.capacity <= 256);
    for (size_t i = 0; i < SL_COUNT(slow); i++) {
        assert_true(sl_pending_take(&table, slow[i], &taken));
        assert_false(sl_pending_take(&table, slow[i], &taken));
    }
    sl_pending_free(&table);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_server_answers_every_kind_of_line),
        cmocka_unit_test(a_client_takes_replies_in_any_order_among_noise),
        cmocka_unit_test(a_message_over_the_limit_fails_alone),
        cmocka_unit_test(lines_are_the_same_wherever_the_input_is_cut),
        cmocka_unit_test(slow_requests_keep_their_slots),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
