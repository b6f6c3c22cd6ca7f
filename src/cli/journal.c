#include "cli/journal.h"

#include "effect/resolve.h"
#include "host/printable.h"

sl_journaling sl_journaling_of(const sl_options *options) {
    return (sl_journaling){sl_option_value(options, SL_OPTION_JOURNAL),
                           strcmp(options->command->name, "resume") == 0};
}

/* ---- The commands that go on. ---- */

static void add_options(sl_buf *out, const sl_options *options, unsigned wanted) {
    for (size_t i = 0; i < options->in_order.count; i++) {
        const sl_given_option *given = &options->in_order.items[i];
        if (!(given->row->option & wanted))
            continue;
        sl_buf_printf(out, " %s", given->row->name);
        if (!given->value)
            continue;
        sl_buf_add_char(out, given->value[0] == '-' ? '=' : ' ');
        sl_write_shell_word(out, sl_str_of(given->value));
    }
}

static void start_command(sl_buf *out, const sl_options *options, const char *command) {
    sl_write_shell_word(out, sl_str_of(options->invoked_as));
    sl_buf_printf(out, " %s", command);
}

sl_recovery sl_recovery_of(const sl_options *options, unsigned needless) {
    sl_recovery recovery = {0};
    if (!(options->given & SL_OPTION_JOURNAL))
        return recovery;
    start_command(&recovery.resolve, options, "resolve");
    add_options(&recovery.resolve, options, SL_OPTION_JOURNAL);

    start_command(&recovery.resume, options, "resume");
    const char *file = options->operand;
    if (file) {
        recovery.reads_program = strcmp(file, "-") == 0;
        sl_buf_add_cstr(&recovery.resume, file[0] == '-' && file[1] ? " ./" : " ");
        sl_write_shell_word(&recovery.resume, sl_str_of(file));
    }
    add_options(&recovery.resume, options, ~needless);
    return recovery;
}

/* ---- Resolving. ---- */

static const sl_option verdict_options[SL_VERDICT_COUNT] = {
    [SL_VERDICT_RESULT] = SL_OPTION_RESULT, [SL_VERDICT_PERFORMED] = SL_OPTION_PERFORMED,
    [SL_VERDICT_STATUS] = SL_OPTION_STATUS, [SL_VERDICT_REPLY] = SL_OPTION_REPLY,
    [SL_VERDICT_FAILED] = SL_OPTION_FAILED, [SL_VERDICT_RETRY] = SL_OPTION_RETRY};

static bool refuse_answers(sl_error *error, const sl_options *options) {
    sl_error_set(error, SL_FAULT_USAGE, "resolve needs exactly one of");
    const char *separator = " ";
    for (const sl_option_row *row = options->cli->options; row->name; row++) {
        if (row->option & SL_OPTIONS_ANSWER) {
            sl_error_set(error, SL_FAULT_USAGE, "%s%s%s", error->message, separator, row->name);
            separator = ", ";
        }
    }
    return false;
}

static sl_str text_of(const sl_options *options, sl_option option) {
    const char *value = sl_option_value(options, option);
    return sl_str_of(value ? value : "");
}

bool sl_resolution_of(sl_error *error, const sl_options *options, sl_resolution *out) {
    sl_verdict verdict = 0;
    while (verdict < SL_VERDICT_COUNT &&
           verdict_options[verdict] != (options->given & SL_OPTIONS_ANSWER))
        verdict++;
    if (verdict == SL_VERDICT_COUNT)
        return refuse_answers(error, options);
    if ((options->given & SL_OPTION_BODY) && verdict != SL_VERDICT_STATUS)
        return sl_error_set(error, SL_FAULT_USAGE, "--body goes only with --status");
    *out = (sl_resolution){options->cli->language, .verdict = verdict,
                           .text = text_of(options, verdict_options[verdict]),
                           .body = text_of(options, SL_OPTION_BODY)};
    if (options->given & SL_OPTION_OPERATION)
        out->operation = text_of(options, SL_OPTION_OPERATION);
    return true;
}

static void report(sl_console *console, sl_str summary) {
    if (console->json) {
        sl_buf_add_cstr(&console->out, "{\"status\":\"ok\",\"message\":");
        sl_write_json_text(&console->out, summary);
        sl_buf_add_char(&console->out, '}');
    } else {
        sl_write_printable(&console->out, summary);
    }
    sl_buf_add_char(&console->out, '\n');
}

int sl_command_resolve(const sl_options *options, sl_console *console) {
    sl_error error;
    sl_resolution resolution;
    sl_store *store;
    sl_buf summary = {0};
    bool ok =
        sl_resolution_of(&error, options, &resolution) &&
        sl_file_store_open(&error, sl_option_value(options, SL_OPTION_JOURNAL), false, &store) &&
        sl_resolve(&error, store, &resolution, &summary);
    if (ok)
        report(console, sl_buf_str(&summary));
    sl_buf_free(&summary);
    return ok ? 0 : sl_console_refuse(console, &error);
}
