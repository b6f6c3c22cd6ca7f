#include "host/recovery.h"

#include "host/printable.h"

typedef struct answer {
    const char *option; /* without its dashes */
    const char *value, *occasion;
} answer;

static const answer answers[SL_VERDICT_COUNT] = {
    [SL_VERDICT_RESULT] = {"result", " JSON", "If it happened, with the tool's result as JSON"},
    [SL_VERDICT_PERFORMED] = {"performed", " RECEIPT",
                              "If it happened, with its receipt as RECEIPT"},
    [SL_VERDICT_STATUS] = {"status", " STATUS --body BODY",
                           "If it happened, with the server's response as STATUS and BODY"},
    [SL_VERDICT_REPLY] = {"reply", " TEXT", "If it happened, with the peer's reply as TEXT"},
    [SL_VERDICT_FAILED] = {"failed", " 'it did not happen'",
                           "If it did not happen, and the program should see it fail"},
    [SL_VERDICT_RETRY] = {"retry", "", "If it did not happen, and should be sent again"}};

/* The verdicts that suit an operation are its success, then failure, then retry. */
static sl_verdict next_verdict(sl_verdict verdict) {
    return verdict < SL_VERDICT_FAILED ? SL_VERDICT_FAILED : verdict + 1;
}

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

void sl_recovery_write_answers(sl_buf *out, const sl_recovery *recovery, sl_str operation,
                               sl_verdict success) {
    for (sl_verdict each = success; has_journal(recovery) && each < SL_VERDICT_COUNT;
         each = next_verdict(each)) {
        sl_buf_printf(out, "    %s:\n      ", answers[each].occasion);
        write_command(out, recovery, operation, &answers[each]);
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
    sl_buf command = {0};
    for (sl_verdict each = SL_VERDICT_RESULT; each < SL_VERDICT_COUNT; each = next_verdict(each)) {
        sl_buf_printf(out, "%s\"%s\":", each == SL_VERDICT_RESULT ? ",\"resolve\":{" : ",",
                      answers[each].option);
        command.length = 0;
        write_command(&command, recovery, operation, &answers[each]);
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
