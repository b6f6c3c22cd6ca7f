/* Writes a journal's records: one compact JSON object a line, with its keys in order. */
#include <assert.h>
#include <unistr.h>

#include "effect/journal_parts.h"
#include "value/json_raw.h"

/* In each of these, `lead` is the text before the value, such as `,"n":`. */

static void add_integer(sl_buf *out, sl_str lead, uint64_t integer) {
    char room[SL_NUMBER_TEXT_SIZE];
    sl_buf_add(out, lead);
    sl_buf_add(out, sl_integer_text((int64_t)integer, room));
}

static void add_json(sl_buf *out, sl_str lead, sl_str json) {
    assert(sl_json_is_valid(json));
    sl_buf_add(out, lead);
    if (memchr(json.bytes, '\n', json.length))
        sl_json_compact(out, json);
    else
        sl_buf_add(out, json);
}

static void add_name(sl_buf *out, sl_str lead, sl_str name) {
    sl_buf_add(out, lead);
    sl_json_write_string(out, name);
}

/* A message may quote the outside world. Bytes that are not UTF-8 would spoil the journal. */
static void add_message(sl_buf *out, sl_str lead, sl_str message) {
    size_t start = out->length;
    add_name(out, lead, message);
    if (out->failed)
        return;
    uint8_t *at = (uint8_t *)out->bytes + start, *end = (uint8_t *)out->bytes + out->length;
    while ((at = (uint8_t *)u8_check(at, (size_t)(end - at))))
        *at = '?';
}

static void end_record(sl_journal *journal, sl_str stream) {
    sl_buf *out = &journal->unwritten;
    add_integer(out, SL_STR(",\"synced\":"), journal->durable_bytes);
    if (stream.length > 0)
        add_name(out, SL_STR(",\"t\":"), stream);
    sl_buf_add(out, SL_STR("}\n"));
}

void sl_journal_start(sl_journal *journal) {
    sl_buf *out = &journal->unwritten;
    const sl_identity *identity = &journal->history.identity;
    bool is_runlet = identity->language == SL_RUNLET;
    add_name(out, SL_STR("{\"config_sha256\":"), sl_str_of(identity->config_sha256));
    sl_buf_add(out, SL_STR(",\"j\":\"start\""));
    if (is_runlet)
        sl_buf_add(out, SL_STR(",\"language\":\"runlet\""));
    add_name(out, SL_STR(",\"program_sha256\":"), sl_str_of(identity->program_sha256));
    add_name(out, SL_STR(",\"run_id\":"), sl_str_of(journal->history.run_id));
    if (is_runlet && identity->setup.length > 0)
        add_json(out, SL_STR(",\"setup\":"), identity->setup);
    add_integer(out, SL_STR(",\"synced\":0,\"version\":"), SL_JOURNAL_VERSION);
    sl_buf_add(out, SL_STR("}\n"));
}

void sl_journal_intent(sl_journal *journal, sl_str stream, uint64_t n, const char *op, sl_str key,
                       sl_str body) {
    sl_buf *out = &journal->unwritten;
    add_json(out, SL_STR("{\"body\":"), body);
    add_name(out, SL_STR(",\"j\":\"intent\",\"key\":"), key);
    add_integer(out, SL_STR(",\"n\":"), n);
    add_name(out, SL_STR(",\"op\":"), sl_str_of(op));
    end_record(journal, stream);
}

static void begin_result(sl_buf *out, sl_str about) {
    sl_buf_add_char(out, '{');
    if (about.length > 0) {
        add_json(out, SL_STR("\"about\":"), about);
        sl_buf_add_char(out, ',');
    }
}

void sl_journal_ok(sl_journal *journal, sl_str stream, uint64_t n, sl_str ok, sl_str about) {
    sl_buf *out = &journal->unwritten;
    begin_result(out, about);
    add_integer(out, SL_STR("\"j\":\"result\",\"n\":"), n);
    add_json(out, SL_STR(",\"ok\":"), ok);
    end_record(journal, stream);
}

void sl_journal_err(sl_journal *journal, sl_str stream, uint64_t n, sl_str message, sl_str about) {
    sl_buf *out = &journal->unwritten;
    begin_result(out, about);
    add_message(out, SL_STR("\"err\":"), message);
    add_integer(out, SL_STR(",\"j\":\"result\",\"n\":"), n);
    end_record(journal, stream);
}

void sl_journal_retry(sl_journal *journal, sl_str stream, uint64_t n) {
    add_integer(&journal->unwritten, SL_STR("{\"j\":\"retry\",\"n\":"), n);
    end_record(journal, stream);
}

void sl_journal_attempt(sl_journal *journal, sl_str stream, uint64_t n) {
    add_integer(&journal->unwritten, SL_STR("{\"j\":\"attempt\",\"n\":"), n);
    end_record(journal, stream);
}

void sl_journal_end_ok(sl_journal *journal, sl_str result) {
    add_json(&journal->unwritten, SL_STR("{\"j\":\"end\",\"ok\":true,\"result\":"), result);
    end_record(journal, SL_STR(""));
}

void sl_journal_end_failed(sl_journal *journal, sl_str failure, sl_str message) {
    sl_buf *out = &journal->unwritten;
    add_message(out, SL_STR("{\"failure\":"), failure);
    add_message(out, SL_STR(",\"j\":\"end\",\"message\":"), message);
    sl_buf_add(out, SL_STR(",\"ok\":false"));
    end_record(journal, SL_STR(""));
}

/* Reports journal->failure, which from now on stands. */
static bool fail(sl_error *error, sl_journal *journal) {
    journal->failure.fault = SL_FAULT_JOURNAL;
    *error = journal->failure;
    return false;
}

bool sl_journal_write(sl_error *error, sl_journal *journal) {
    sl_store *store = journal->store;
    sl_str bytes = sl_buf_str(&journal->unwritten);
    journal->unwritten.length = 0;
    if (journal->failure.fault == SL_FAULT_NONE && journal->unwritten.failed)
        sl_error_set(&journal->failure, SL_FAULT_JOURNAL,
                     "cannot write the journal %s: the system is out of memory", store->name);
    if (journal->failure.fault != SL_FAULT_NONE ||
        (bytes.length > 0 && !store->append(&journal->failure, store, bytes)))
        return fail(error, journal);
    journal->written_bytes += bytes.length;
    return true;
}

bool sl_journal_sync(sl_error *error, sl_journal *journal) {
    if (!sl_journal_write(error, journal))
        return false;
    if (journal->durable_bytes < journal->written_bytes &&
        !journal->store->sync(&journal->failure, journal->store))
        return fail(error, journal);
    journal->durable_bytes = journal->written_bytes;
    return true;
}
