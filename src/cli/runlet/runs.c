/* runs.c: `runlet runs`. */
#include <time.h>

#include "cli/runlet/commands.h"
#include "cli/runlet/owner.h"
#include "host/printable.h"
#include "host/state/review.h"
#include "value/json.h"
#include "value/members.h"

enum {
    FINISHED_SHOWN = 50,
    OUTCOME_BYTES = 200
};

int rl_as_owner(const sl_options *options, sl_console *console, bool (*act)(rl_owner *owner)) {
    rl_owner owner = {options, console};
    sl_setup setup = {options->config_path, .leaves_out_servers = true};
    bool ok = sl_config_read(&owner.error, &setup, &sl_default_settings, &owner.config) &&
              (!options->operand || sl_run_name_read(sl_str_of(options->operand), &owner.run) ||
               sl_error_set(&owner.error, SL_FAULT_USAGE, "%s " SL_NO_RUN_NAME, options->operand));
    owner.state.folder = owner.config.journals;
    ok = ok && act(&owner);
    sl_state_close(&owner.state);
    sl_config_free(&owner.config);
    sl_workspace_free(&owner.config.workspace);
    return ok ? 0 : sl_console_refuse(console, &owner.error);
}

void rl_write_call(sl_buf *out, sl_ctx *cx, sl_value call) {
    sl_buf text = {0};
    sl_value arguments = sl_member_value(call, "arguments");
    sl_buf_add(&text, sl_member_text(call, "call"));
    if (text.length == 0) {
        sl_buf_add(&text, sl_member_text(call, "tool"));
        sl_buf_add_char(&text, '(');
        sl_buf_add(&text, sl_member_text(call, "preview"));
        text.failed |= arguments.head && !sl_json_write(cx, &text, arguments);
        sl_buf_add_char(&text, ')');
    }
    sl_write_printable(out, sl_buf_str(&text));
    out->failed |= text.failed;
    sl_buf_free(&text);
}

static void write_heading(sl_buf *out, sl_value run) {
    char started[sizeof "2031-04-09 07:30:00"] = "";
    time_t seconds = sl_member_value(run, "started").as.integer / 1000;
    struct tm local;
    if (localtime_r(&seconds, &local))
        (void)strftime(started, sizeof started, "%F %T", &local);
    sl_str heir = sl_member_text(run, "continued_by"), status = sl_member_text(run, "status");
    sl_buf_printf(out, "%.*s  %s  %-7.*s", SL_STR_ARG(sl_member_text(run, "id")), started,
                  SL_STR_ARG(status));
    if (heir.bytes)
        sl_buf_printf(out, " (continued by %.*s)", SL_STR_ARG(heir));
}

static void write_list(sl_buf *out, sl_value runs) {
    size_t count = sl_length(runs), hidden = 0;
    for (size_t i = 0; i < count; i++) {
        sl_value run = sl_list_items(runs)[i];
        if (count - i > FINISHED_SHOWN && sl_member_value(run, "ended").head) {
            hidden++;
            continue;
        }
        write_heading(out, run);
        sl_buf_printf(out, "  %.*s\n", SL_STR_ARG(sl_member_text(run, "summary")));
    }
    if (hidden > 0)
        sl_buf_printf(out, "%zu older runs have finished; --json lists them too.\n", hidden);
    if (count == 0)
        sl_buf_add_cstr(out, "There are no runs.\n");
}

static void write_run(sl_buf *out, sl_ctx *cx, sl_value run) {
    sl_value calls = sl_member_value(run, "calls");
    sl_str program = sl_member_text(run, "program");
    write_heading(out, run);
    sl_buf_add_cstr(out, "\n\n");
    sl_write_printable(out, program);
    sl_buf_add_cstr(out, sl_str_ends_with(program, SL_STR("\n")) ? "\n" : "\n\n");
    for (size_t i = 0; sl_is_list(calls) && i < sl_length(calls); i++) {
        sl_value call = sl_list_items(calls)[i];
        sl_str state = sl_member_text(call, "state"), error = sl_member_text(call, "error");
        sl_buf_printf(out, "%-10.*s ", SL_STR_ARG(state.bytes ? state : SL_STR("read")));
        rl_write_call(out, cx, call);
        if (error.bytes) {
            sl_buf_add_cstr(out, ": ");
            sl_write_summary(out, error, OUTCOME_BYTES);
        }
        sl_buf_add_char(out, '\n');
    }
}

static bool show(rl_owner *owner) {
    sl_buf *out = &owner->console->out, json = {0};
    sl_ctx *cx = &owner->config.cx;
    sl_value found;
    bool is_one = owner->run.text[0];
    bool ok = is_one ? sl_review_run(&owner->error, &owner->state, &owner->run, &json)
                     : sl_review_runs(&owner->error, &owner->state, &json);
    if (ok && owner->console->json) {
        sl_buf_add(out, sl_buf_str(&json));
        sl_buf_add_char(out, '\n');
    } else if (ok && !sl_json_read(cx, sl_buf_str(&json), 0, &found)) {
        ok = sl_error_set(&owner->error, SL_FAULT_USAGE, "%s; try --json", cx->error.message);
    } else if (ok && is_one) {
        write_run(out, cx, found);
    } else if (ok) {
        write_list(out, found);
    }
    out->failed |= json.failed;
    sl_buf_free(&json);
    return ok;
}

int rl_command_runs(const sl_options *options, sl_console *console) {
    return rl_as_owner(options, console, show);
}
