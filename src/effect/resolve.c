#include "effect/resolve.h"

#include <inttypes.h>
#include <unistr.h>

#include "value/json_raw.h"

enum {
    QUOTED_BYTES = 80,
    LISTED_OPERATIONS = 6 /* so that they fit in a message */
};

#define REFUSE(s, ...) sl_error_set((s)->error, SL_FAULT_USAGE, __VA_ARGS__)

static const struct {
    const char *option, *outcome;
} verdicts[SL_VERDICT_COUNT] = {
    [SL_VERDICT_RESULT] = {"--result", "is recorded as done"},
    [SL_VERDICT_PERFORMED] = {"--performed", "is recorded as performed"},
    [SL_VERDICT_STATUS] = {"--status", "is recorded as answered"},
    [SL_VERDICT_REPLY] = {"--reply", "is recorded as answered"},
    [SL_VERDICT_FAILED] = {"--failed", "is recorded as failed"},
    [SL_VERDICT_RETRY] = {"--retry", "will be attempted once more"}};

/* What an intent says of its operation. */
typedef struct action {
    sl_str name;        /* of its tool or capability, as JSON spells it; or else its op */
    bool needs_verdict; /* if not, a resume repeats it */
    sl_verdict success; /* suits it besides failure and retry; is failure if no other does */
} action;

typedef struct settling {
    sl_error *error;
    const sl_resolution *asked;
    const char *journal_name;
    const sl_entry *chosen;
    sl_buf answer; /* the JSON of "ok", or the text of "err" */
    sl_buf scratch;
} settling;

/* ---- Actions. ---- */

static sl_str inside_quotes(sl_str raw, sl_str otherwise) {
    return raw.length > 0 && raw.bytes[0] == '"' ? (sl_str){raw.bytes + 1, raw.length - 2}
                                                 : otherwise;
}

sl_verdict sl_verdict_for_own(sl_str capability) {
    /* Those of the runtime's own capabilities that a resume may be unable to repeat. */
    static const struct {
        const char *prefix;
        sl_verdict success;
    } own[] = {{"net.http.", SL_VERDICT_STATUS},
               {"net.tcp.exchange", SL_VERDICT_REPLY},
               {"net.tls.exchange", SL_VERDICT_REPLY},
               {"db.sqlite.execute", SL_VERDICT_PERFORMED},
               {"db.postgres.execute", SL_VERDICT_PERFORMED},
               {"ffi.", SL_VERDICT_FAILED}};
    for (size_t i = 0; i < SL_COUNT(own); i++)
        if (sl_str_starts_with(capability, sl_str_of(own[i].prefix)))
            return own[i].success;
    return SL_VERDICT_RETRY;
}

static action action_of(sl_language language, const sl_entry *entry) {
    enum {
        TOOL,
        CAPABILITY,
        ARGS,
        MEMBER_COUNT
    };
    static const sl_json_member members[] = {SL_JSON_MEMBER(SL_JSON_TOP, "tool"),
                                             SL_JSON_MEMBER(SL_JSON_TOP, "capability"),
                                             SL_JSON_MEMBER(SL_JSON_TOP, "args")};
    sl_str found[MEMBER_COUNT];
    sl_json_locate(entry->body, members, MEMBER_COUNT, found);
    sl_str name = inside_quotes(found[language == SL_RUNLET ? TOOL : CAPABILITY], entry->op);
    if (!sl_entry_is_action(entry))
        return (action){name};
    if (language == SL_RUNLET)
        return (action){name, sl_entry_has_effect(entry, SL_STR("unsafe")), SL_VERDICT_RESULT};
    if (found[ARGS].bytes) /* only an adapter's action has them */
        return (action){name, true, SL_VERDICT_PERFORMED};
    sl_verdict success = sl_verdict_for_own(name);
    return (action){name, success != SL_VERDICT_RETRY, success};
}

/* As an operator names it. */
static void add_id(sl_buf *out, sl_language language, const sl_entry *entry) {
    sl_buf_add(out, entry->stream);
    if (language == SL_STAAL)
        sl_buf_printf(out, "%s%" PRIu64, entry->stream.length > 0 ? ":" : "", entry->n);
}

static void add_label(sl_buf *out, sl_language language, const sl_entry *entry) {
    sl_str name = sl_str_clip(action_of(language, entry).name, QUOTED_BYTES);
    add_id(out, language, entry);
    sl_buf_printf(out, " (%.*s)", SL_STR_ARG(name));
}

/* ---- Choosing the operation. ---- */

/* Runlet's tasks leave many calls open at once, and a resume deals with all but the unsafe ones. */
static bool is_candidate(const settling *s, const sl_entry *entry) {
    return s->asked->language == SL_STAAL || action_of(SL_RUNLET, entry).needs_verdict;
}

/* Adds the candidates to the refusal that has been set. */
static bool offer_candidates(settling *s, const sl_history *history) {
    size_t count = 0;
    s->scratch.length = 0;
    for (uint32_t i = 0; i < history->open.count; i++) {
        if (is_candidate(s, history->open.items[i]) && ++count <= LISTED_OPERATIONS) {
            sl_buf_add_cstr(&s->scratch, count == 1 ? "; open: " : ", ");
            add_label(&s->scratch, s->asked->language, history->open.items[i]);
        }
    }
    if (count > LISTED_OPERATIONS)
        sl_buf_printf(&s->scratch, " and %zu more", count - LISTED_OPERATIONS);
    return REFUSE(s, "%s%s", s->error->message, sl_buf_cstr(&s->scratch));
}

static bool choose_only(settling *s, const sl_history *history) {
    for (uint32_t i = 0; i < history->open.count; i++) {
        if (!is_candidate(s, history->open.items[i]))
            continue;
        if (s->chosen) {
            REFUSE(s, "several operations are open, so name one with --operation");
            return offer_candidates(s, history);
        }
        s->chosen = history->open.items[i];
    }
    return s->chosen || REFUSE(s, "nothing in %s is in doubt: resume the run", s->journal_name);
}

static bool is_named(settling *s, const sl_entry *entry) {
    sl_str name = s->asked->operation;
    if (s->asked->language == SL_RUNLET)
        return name.length > 0 && sl_str_starts_with(entry->stream, name);
    s->scratch.length = 0;
    add_id(&s->scratch, SL_STAAL, entry);
    return sl_str_equal(sl_buf_str(&s->scratch), name);
}

/* Answered operations count too, so that a prefix never comes to mean another call. */
static bool choose_named(settling *s, const sl_history *history) {
    const sl_entry_list *lists[] = {&history->answered, &history->open};
    bool is_ambiguous = false;
    for (size_t list = 0; list < SL_COUNT(lists); list++) {
        for (uint32_t i = 0; i < lists[list]->count; i++) {
            const sl_entry *entry = lists[list]->items[i];
            if (!is_named(s, entry))
                continue;
            is_ambiguous |= s->chosen && !sl_str_equal(s->chosen->stream, entry->stream);
            s->chosen = entry;
        }
    }
    sl_str name = sl_str_clip(s->asked->operation, QUOTED_BYTES);
    if (!s->chosen)
        REFUSE(s, "%s has no operation `%.*s`", s->journal_name, SL_STR_ARG(name));
    else if (is_ambiguous)
        REFUSE(s, "several operations start with `%.*s`, so give more of the id", SL_STR_ARG(name));
    else if (!sl_entry_is_open(s->chosen))
        REFUSE(s, "operation %.*s already has a result", SL_STR_ARG(name));
    else
        return true;
    return offer_candidates(s, history);
}

static bool check_chosen(settling *s) {
    const sl_resolution *asked = s->asked;
    action chosen = action_of(asked->language, s->chosen);
    s->scratch.length = 0;
    add_label(&s->scratch, asked->language, s->chosen);
    const char *label = sl_buf_cstr(&s->scratch);
    /* A resume finishes a recoverable call, unless its function has changed since. */
    if (!chosen.needs_verdict && !sl_entry_has_effect(s->chosen, SL_STR("recoverable")))
        return REFUSE(s, "operation %s needs no answer: resuming the run repeats it", label);
    if (s->chosen->state == SL_ENTRY_RETRY)
        return REFUSE(s, "operation %s already has a retry: resume the run to use it", label);
    if (asked->verdict == chosen.success || asked->verdict == SL_VERDICT_FAILED ||
        asked->verdict == SL_VERDICT_RETRY)
        return true;
    bool can_succeed = chosen.success != SL_VERDICT_FAILED;
    return REFUSE(s, "%s does not suit operation %s: use %s%s--failed or --retry",
                  verdicts[asked->verdict].option, label,
                  can_succeed ? verdicts[chosen.success].option : "", can_succeed ? ", " : "");
}

/* ---- The answer. ---- */

/* Read as a resume will read it, since a record cannot be taken back. */
static bool prepare_result(settling *s) {
    sl_workspace workspace = {0};
    sl_ctx cx;
    sl_ctx_init(&cx, &workspace);
    sl_value value;
    bool ok = sl_json_read(&cx, s->asked->text, 0, &value);
    if (ok) {
        sl_release(&cx, value);
        sl_json_compact(&s->answer, s->asked->text);
    } else {
        REFUSE(s, "--result: %s", cx.error.message);
    }
    sl_ctx_destroy(&cx);
    sl_workspace_free(&workspace);
    return ok;
}

static bool check_utf8(settling *s, const char *option, sl_str text) {
    return text.length == 0 || !u8_check((const uint8_t *)text.bytes, text.length) ||
           REFUSE(s, "%s is not UTF-8", option);
}

static bool prepare_response(settling *s) {
    int64_t status;
    sl_str text = sl_str_clip(s->asked->text, QUOTED_BYTES);
    if (!sl_json_to_integer(text, &status) || status < 100 || status > 599)
        return REFUSE(s, "--status should be from 100 to 599, not `%.*s`", SL_STR_ARG(text));
    sl_buf_add_cstr(&s->answer, "{\"body\":");
    sl_json_write_string(&s->answer, s->asked->body);
    sl_buf_printf(&s->answer, ",\"complete\":true,\"status\":%" PRId64 "}", status);
    return check_utf8(s, "--body", s->asked->body);
}

static bool prepare_record_of(settling *s, const char *key) {
    sl_buf_printf(&s->answer, "{\"%s\":", key);
    sl_json_write_string(&s->answer, s->asked->text);
    sl_buf_add_char(&s->answer, '}');
    return true;
}

static bool prepare_answer(settling *s) {
    const sl_resolution *asked = s->asked;
    if (!check_utf8(s, verdicts[asked->verdict].option, asked->text))
        return false;
    switch (asked->verdict) {
    case SL_VERDICT_RESULT:
        return prepare_result(s);
    case SL_VERDICT_PERFORMED:
        return asked->text.length > 0 ? prepare_record_of(s, "receipt")
                                      : REFUSE(s, "--performed needs a receipt that is not empty");
    case SL_VERDICT_STATUS:
        return prepare_response(s);
    case SL_VERDICT_REPLY:
        return prepare_record_of(s, "text");
    case SL_VERDICT_FAILED:
        /* The prefix keeps a reason from passing for one of the runtime's own messages. */
        sl_buf_add_cstr(&s->answer, "resolved as failed: ");
        sl_buf_add(&s->answer, asked->text);
        return true;
    default:
        return true;
    }
}

/* Every refusal is made here, before the journal is touched. */
static bool accept(sl_error *error, const sl_history *history, void *data) {
    settling *s = data;
    if (history->has_end)
        return REFUSE(s, "the run in %s has finished, so nothing is in doubt", s->journal_name);
    return (s->asked->operation.bytes ? choose_named(s, history) : choose_only(s, history)) &&
           check_chosen(s) && prepare_answer(s) && (!s->answer.failed || sl_error_no_memory(error));
}

static void add_record(const settling *s, sl_journal *journal) {
    const sl_entry *entry = s->chosen;
    sl_str answer = sl_buf_str(&s->answer), none = SL_STR("");
    if (s->asked->verdict == SL_VERDICT_RETRY)
        sl_journal_retry(journal, entry->stream, entry->n);
    else if (s->asked->verdict == SL_VERDICT_FAILED)
        sl_journal_err(journal, entry->stream, entry->n, answer,
                       s->asked->language == SL_RUNLET
                           ? SL_STR("{\"code\":\"TOOL_ERROR\",\"passage\":\"unsent\"}")
                           : none);
    else
        sl_journal_ok(journal, entry->stream, entry->n, answer, none);
}

bool sl_resolve(sl_error *error, sl_store *store, const sl_resolution *resolution,
                sl_buf *summary) {
    settling s = {error, resolution, store->name};
    sl_journal *journal;
    bool ok = sl_journal_open(error, store, resolution->language, accept, &s, &journal);
    if (ok) {
        add_record(&s, journal);
        ok = sl_journal_sync(error, journal);
        if (ok) {
            sl_buf_add_cstr(summary, "operation ");
            add_label(summary, resolution->language, s.chosen);
            sl_buf_printf(summary, " %s; resume the run to go on",
                          verdicts[resolution->verdict].outcome);
        }
        sl_journal_close(journal);
    }
    sl_buf_free(&s.answer);
    sl_buf_free(&s.scratch);
    return ok;
}
