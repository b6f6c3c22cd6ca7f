/* Checks each record of a journal against those before it, and builds the history.
 * A stream's operation goes: intent, then for an action any pairs of retry and attempt, then
 * result. Members that are not known are passed over. */
#include <inttypes.h>

#include "effect/journal_parts.h"
#include "value/json_raw.h"

enum {
    QUOTED_BYTES = 80
};

#define REFUSE(check, ...) sl_error_set((check)->error, SL_FAULT_USAGE, __VA_ARGS__)
#define TEXT(literal)                                                                              \
    { literal, sizeof(literal) - 1 }

static const sl_str member_keys[] = {
#define X(name, key) TEXT(key),
    SL_RECORD_MEMBERS(X)
#undef X
};

static const struct {
    const char *name, *command, *op_choice;
    sl_str ops[8];
} languages[] = {
    [SL_STAAL] = {"Staal",
                  "staalc",
                  "action, count, model, print, clock, random or input",
                  {TEXT("action"), TEXT("count"), TEXT("model"), TEXT("print"), TEXT("clock"),
                   TEXT("random"), TEXT("input")}},
    [SL_RUNLET] = {
        "Runlet", "runlet", "action, read or wait", {TEXT("action"), TEXT("read"), TEXT("wait")}}};

/* ---- Members. ---- */

bool sl_journal_split_record(sl_journal_check *check, sl_str line) {
    return sl_json_split(line, member_keys, SL_COUNT(member_keys), check->record);
}

static bool has(const sl_journal_check *check, sl_record_member member) {
    return check->record[member].bytes != NULL;
}

static bool refuse_member(sl_journal_check *check, sl_record_member member, const char *expected) {
    const char *key = member_keys[member].bytes;
    if (!has(check, member))
        return REFUSE(check, "\"%s\" is missing: it should be %s", key, expected);
    sl_str found = sl_str_clip(check->record[member], QUOTED_BYTES);
    return REFUSE(check, "\"%s\" should be %s, not %.*s", key, expected, SL_STR_ARG(found));
}

static bool need_value(sl_journal_check *check, sl_record_member member, sl_str *out) {
    *out = check->record[member];
    return has(check, member) || refuse_member(check, member, "a JSON value");
}

static bool need_string(sl_journal_check *check, sl_record_member member) {
    return (has(check, member) && check->record[member].bytes[0] == '"') ||
           refuse_member(check, member, "a string");
}

static bool need_text(sl_journal_check *check, sl_record_member member, sl_str *out) {
    return need_string(check, member) &&
           (sl_json_unquote(&check->journal->arena, check->record[member], out) ||
            sl_error_no_memory(check->error));
}

static bool is_hex(sl_str text, size_t length) {
    static const bool is_digit[256] = {['0'] = 1, 1, 1,         1, 1, 1, 1, 1,
                                       1,         1, ['a'] = 1, 1, 1, 1, 1, 1};
    bool all = text.length == length;
    for (size_t i = 0; i < text.length; i++)
        all &= is_digit[(unsigned char)text.bytes[i]];
    return all;
}

/* ---- The start and the end. ---- */

/* What is no hash at all is left empty, and so differs from every hash. */
static bool read_hash(sl_journal_check *check, sl_record_member member, char *out) {
    sl_str hash;
    if (!need_text(check, member, &hash))
        return false;
    if (is_hex(hash, SL_SHA256_HEX_SIZE - 1))
        memcpy(out, hash.bytes, hash.length);
    return true;
}

static bool check_language(sl_journal_check *check) {
    sl_language found = has(check, SL_RECORD_LANGUAGE) ? SL_RUNLET : SL_STAAL;
    if (found == SL_RUNLET &&
        !sl_json_is_string(check->record[SL_RECORD_LANGUAGE], SL_STR("runlet")))
        return refuse_member(check, SL_RECORD_LANGUAGE, "\"runlet\" or absent");
    return found == check->language || REFUSE(check, "it is the journal of a %s run: use `%s`",
                                              languages[found].name, languages[found].command);
}

static bool check_start(sl_journal_check *check) {
    sl_history *history = &check->journal->history;
    int64_t version;
    sl_str run_id;
    if (!sl_json_is_string(check->record[SL_RECORD_J], SL_STR("start")))
        return REFUSE(check, "a journal begins with a start record, and this is not one");
    if (!sl_json_to_integer(check->record[SL_RECORD_VERSION], &version) || version < 1 ||
        version > SL_JOURNAL_VERSION)
        return refuse_member(check, SL_RECORD_VERSION, "1 or 2");
    if (!check_language(check) || !need_text(check, SL_RECORD_RUN_ID, &run_id))
        return false;
    if (!is_hex(run_id, SL_RUN_ID_SIZE - 1))
        return refuse_member(check, SL_RECORD_RUN_ID, "32 lowercase hex digits");
    memcpy(history->run_id, run_id.bytes, run_id.length);
    history->identity.language = check->language;
    history->identity.setup = check->record[SL_RECORD_SETUP];
    return read_hash(check, SL_RECORD_PROGRAM, history->identity.program_sha256) &&
           read_hash(check, SL_RECORD_CONFIG, history->identity.config_sha256);
}

static bool has_started(const sl_journal_check *check) {
    return check->journal->history.run_id[0] != '\0';
}

static bool refuse_entry(sl_journal_check *check, const char *what, const sl_entry *entry,
                         const char *why) {
    sl_str stream = sl_str_clip(entry->stream, QUOTED_BYTES);
    return REFUSE(check, "%s operation %.*s%s%" PRIu64 "%s", what, SL_STR_ARG(stream),
                  stream.length > 0 ? ":" : "", entry->n, why);
}

static bool check_end(sl_journal_check *check) {
    sl_history *history = &check->journal->history;
    for (uint32_t i = 0; i < check->intents.count; i++)
        if (sl_entry_is_open(check->intents.items[i]))
            return refuse_entry(check, "the run ends while", check->intents.items[i],
                                " has no result");
    history->has_end = true;
    history->end_is_ok = sl_str_equal(check->record[SL_RECORD_OK], SL_STR("true"));
    if (history->end_is_ok)
        return need_value(check, SL_RECORD_RESULT, &history->end_result);
    if (!sl_str_equal(check->record[SL_RECORD_OK], SL_STR("false")))
        return refuse_member(check, SL_RECORD_OK, "true or false");
    return need_text(check, SL_RECORD_FAILURE, &history->end_failure) &&
           need_text(check, SL_RECORD_MESSAGE, &history->end_message);
}

/* ---- Streams. ---- */

static bool is_runlet_stream(sl_str name) {
    sl_str wait = SL_STR("wait-");
    int64_t number;
    if (!sl_str_starts_with(name, wait))
        return is_hex(name, SL_SHA256_HEX_SIZE - 1);
    sl_str digits = {name.bytes + wait.length, name.length - wait.length};
    return sl_json_to_integer(digits, &number) && number >= 0;
}

static bool enter_stream(sl_journal_check *check, sl_str name) {
    if (check->stream && sl_str_equal(name, check->stream_name))
        return true;
    sl_journal *journal = check->journal;
    void **slot = sl_table_slot(&journal->arena, &journal->streams, name);
    if (slot && !*slot) {
        if (check->language == SL_RUNLET && !is_runlet_stream(name))
            return refuse_member(check, SL_RECORD_T, "an operation's id or wait-NUMBER");
        *slot = SL_NEW(&journal->arena, sl_entry_list);
    }
    check->stream = slot ? *slot : NULL;
    check->stream_name = name;
    return check->stream || sl_error_no_memory(check->error);
}

/* Gives `named` the stream and the number that the record is about, and enters that stream. */
static bool read_operation(sl_journal_check *check, sl_entry *named) {
    int64_t n;
    if (!sl_json_to_integer(check->record[SL_RECORD_N], &n) || n < 1)
        return refuse_member(check, SL_RECORD_N, "a whole number from 1");
    *named = (sl_entry){.stream = SL_STR(""), .n = (uint64_t)n};
    if (has(check, SL_RECORD_T)) {
        if (!need_text(check, SL_RECORD_T, &named->stream))
            return false;
        if (named->stream.length == 0)
            return REFUSE(check, "\"t\" is empty");
    }
    return enter_stream(check, named->stream);
}

/* The stream's operation that has no result; NULL if there is none. */
static sl_entry *open_entry(const sl_entry_list *stream) {
    sl_entry *last = stream->count > 0 ? stream->items[stream->count - 1] : NULL;
    return last && sl_entry_is_open(last) ? last : NULL;
}

/* ---- Operations. ---- */

static bool read_op(sl_journal_check *check, sl_str *out) {
    for (const sl_str *op = languages[check->language].ops; op->bytes; op++) {
        *out = *op;
        if (sl_json_is_string(check->record[SL_RECORD_OP], *op))
            return true;
    }
    return refuse_member(check, SL_RECORD_OP, languages[check->language].op_choice);
}

static bool check_intent(sl_journal_check *check) {
    sl_arena *arena = &check->journal->arena;
    sl_entry *entry = sl_arena_take(arena, sizeof *entry);
    if (!entry)
        return sl_error_no_memory(check->error);
    if (!read_operation(check, entry) || !read_op(check, &entry->op) ||
        !need_text(check, SL_RECORD_KEY, &entry->key) ||
        !need_value(check, SL_RECORD_BODY, &entry->body))
        return false;
    const sl_entry *earlier = open_entry(check->stream);
    if (earlier)
        return refuse_entry(check, "an intent while", earlier, " has no result");
    if (entry->n != check->stream->count + 1U) {
        refuse_entry(check, "an intent for", entry, "");
        return REFUSE(check, "%s, where number %u comes next", check->error->message,
                      check->stream->count + 1);
    }
    return (SL_PUSH(arena, check->stream, entry) && SL_PUSH(arena, &check->intents, entry)) ||
           sl_error_no_memory(check->error);
}

/* The open operation that the record is about, or else NULL. `what` begins the refusal. */
static sl_entry *need_open_entry(sl_journal_check *check, const char *what) {
    sl_entry named;
    if (!read_operation(check, &named))
        return NULL;
    sl_entry *entry = open_entry(check->stream);
    if (entry && entry->n == named.n)
        return entry;
    bool has_intent = named.n <= check->stream->count;
    refuse_entry(check, what, &named,
                 has_intent ? ", which already has a result" : ", which has no intent");
    return NULL;
}

static bool check_result(sl_journal_check *check) {
    const char *what = "a result for";
    sl_entry *entry = need_open_entry(check, what);
    if (!entry)
        return false;
    bool is_ok = has(check, SL_RECORD_OK);
    if (is_ok == has(check, SL_RECORD_ERR))
        return REFUSE(check, "a result needs exactly one of \"ok\" and \"err\"");
    if (entry->state == SL_ENTRY_RETRY)
        return refuse_entry(check, what, entry, ", whose retry has had no attempt");
    if (!is_ok && !need_string(check, SL_RECORD_ERR))
        return false;
    entry->state = is_ok ? SL_ENTRY_OK : SL_ENTRY_ERR;
    entry->answer = check->record[is_ok ? SL_RECORD_OK : SL_RECORD_ERR];
    entry->about = check->record[SL_RECORD_ABOUT];
    return SL_PUSH(&check->journal->arena, &check->journal->history.answered, entry) ||
           sl_error_no_memory(check->error);
}

static bool change_state(sl_journal_check *check, const char *what, sl_entry_state state,
                         const char *if_unchanged) {
    sl_entry *entry = need_open_entry(check, what);
    if (!entry)
        return false;
    if (!sl_entry_is_action(entry))
        return refuse_entry(check, what, entry, ", which is not an action");
    if (entry->state == state)
        return refuse_entry(check, what, entry, if_unchanged);
    entry->state = state;
    return true;
}

static bool check_retry(sl_journal_check *check) {
    return change_state(check, "a retry of", SL_ENTRY_RETRY, ", whose last retry is unused");
}

static bool check_attempt(sl_journal_check *check) {
    return change_state(check, "an attempt at", SL_ENTRY_OPEN, ", which no retry allows");
}

bool sl_journal_check_record(sl_journal_check *check) {
    static const struct {
        sl_str j;
        bool (*check)(sl_journal_check *check);
    } kinds[] = {{TEXT("intent"), check_intent},
                 {TEXT("result"), check_result},
                 {TEXT("retry"), check_retry},
                 {TEXT("attempt"), check_attempt},
                 {TEXT("end"), check_end}};
    if (!has_started(check))
        return check_start(check);
    if (check->journal->history.has_end)
        return REFUSE(check, "a record follows the end of the run");
    for (size_t i = 0; i < SL_COUNT(kinds); i++)
        if (sl_json_is_string(check->record[SL_RECORD_J], kinds[i].j))
            return kinds[i].check(check);
    return refuse_member(check, SL_RECORD_J, "intent, result, retry, attempt or end");
}

bool sl_journal_check_finish(sl_journal_check *check) {
    sl_journal *journal = check->journal;
    if (!has_started(check))
        return REFUSE(check, "it is not a whole start record, so no run began here");
    for (uint32_t i = 0; i < check->intents.count; i++) {
        sl_entry *entry = check->intents.items[i];
        if (sl_entry_is_open(entry) && !SL_PUSH(&journal->arena, &journal->history.open, entry))
            return sl_error_no_memory(check->error);
    }
    return true;
}
