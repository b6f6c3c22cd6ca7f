#include "host/recovery.h"

#include "host/printable.h"

typedef struct answer {
    const char *option; /* without its dashes */
    const char *value, *occasion;
} answer;

static const answer successes[] = {
    [SL_STAAL] = {"performed", " RECEIPT", "If it happened, with its receipt as RECEIPT"},
    [SL_RUNLET] = {"result", " JSON", "If it happened, with the tool's result as JSON"}};
static const answer failure = {"failed", " 'it did not happen'",
                               "If it did not, and the program should see it fail"};
static const answer retry = {"retry", "", "If it did not, and it should be sent again"};

static bool has_journal(const sl_recovery *recovery) {
    return recovery->resume.length > 0;
}

static void write_command(sl_buf *out, const sl_recovery *recovery, sl_str operation,
                          const answer *given) {
    sl_buf_add(out, sl_buf_str(&recovery->resolve));
    sl_buf_add_cstr(out, " --operation ");
    sl_write_shell_word(out, operation);
    sl_buf_printf(out, " --%s%s", given->option, given->value);
}

void sl_recovery_write_answers(sl_buf *out, const sl_recovery *recovery, sl_str operation) {
    const answer *answers[] = {&successes[recovery->language], &failure, &retry};
    for (size_t i = 0; has_journal(recovery) && i < SL_COUNT(answers); i++) {
        sl_buf_printf(out, "    %s:\n      ", answers[i]->occasion);
        write_command(out, recovery, operation, answers[i]);
        sl_buf_add_char(out, '\n');
    }
}

void sl_recovery_write_resume(sl_buf *out, const sl_recovery *recovery, bool has_doubts) {
    if (has_journal(recovery))
        sl_buf_printf(out, "%s%s:\n  %.*s\n",
                      has_doubts ? "When each is settled, go on" : "To go on",
                      recovery->reads_program ? ", with the same program on standard input" : "",
                      SL_STR_ARG(sl_buf_str(&recovery->resume)));
    else
        sl_buf_add_cstr(out, "This run cannot be resumed. One started with --journal FILE can.\n");
}

void sl_recovery_add_answers(sl_buf *out, const sl_recovery *recovery, sl_str operation) {
    if (!has_journal(recovery))
        return;
    const answer *answers[] = {&successes[recovery->language], &failure, &retry};
    sl_buf command = {0};
    for (size_t i = 0; i < SL_COUNT(answers); i++) {
        sl_buf_printf(out, "%s\"%s\":", i == 0 ? ",\"resolve\":{" : ",", answers[i]->option);
        command.length = 0;
        write_command(&command, recovery, operation, answers[i]);
        sl_write_json_text(out, sl_buf_str(&command));
    }
    sl_buf_add_char(out, '}');
    out->failed |= command.failed;
    sl_buf_free(&command);
}

void sl_recovery_add_resume(sl_buf *out, const sl_recovery *recovery) {
    if (!has_journal(recovery))
        return;
    sl_buf_add_cstr(out, ",\"resume\":");
    sl_write_json_text(out, sl_buf_str(&recovery->resume));
}

void sl_recovery_free(sl_recovery *recovery) {
    sl_buf_free(&recovery->resolve);
    sl_buf_free(&recovery->resume);
}
