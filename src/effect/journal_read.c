/* Divides a journal into its records and the torn tail that a crash may have left. */
#include "effect/journal_parts.h"
#include "os/file.h"
#include "value/json.h"

/* Takes the next line from `rest`, without its newline. What no newline ends is not a line. */
static bool take_line(sl_str *rest, sl_str *line) {
    const char *newline = memchr(rest->bytes, '\n', rest->length);
    if (!newline)
        return false;
    *line = (sl_str){rest->bytes, (size_t)(newline - rest->bytes)};
    *rest = (sl_str){newline + 1, rest->length - line->length - 1};
    return true;
}

/* Whether a record in `rest` was written when the byte at this offset was durable. */
static bool was_durable(sl_journal_check *check, sl_str rest, size_t offset) {
    for (sl_str line; take_line(&rest, &line);) {
        /* A hole may have swallowed the newline before a whole record. */
        const char *hole_end = memrchr(line.bytes, '\0', line.length);
        if (hole_end)
            line = (sl_str){hole_end + 1, (size_t)(line.bytes + line.length - hole_end - 1)};
        int64_t synced;
        if (sl_journal_split_record(check, line) &&
            sl_json_to_integer(check->record[SL_RECORD_SYNCED], &synced) &&
            synced > (int64_t)offset)
            return true;
    }
    return false;
}

/* Whether a line that is not a record starts a torn tail. If not, the error says what it is. */
static bool check_torn(sl_journal_check *check, sl_str contents, sl_str line) {
    const char *hole = memchr(line.bytes, '\0', line.length);
    if (!hole)
        return sl_error_set(check->error, SL_FAULT_USAGE, "it is not a JSON object");
    size_t offset = (size_t)(hole - contents.bytes);
    return !was_durable(check, (sl_str){hole, contents.length - offset}, offset) ||
           sl_error_set(check->error, SL_FAULT_USAGE,
                        "it has NUL bytes in place of data that had reached the disk");
}

static bool refuse_line(sl_error *error, const char *name, size_t number) {
    return sl_error_set(error, SL_FAULT_USAGE, "cannot use the journal %s: line %zu: %s", name,
                        number, error->message);
}

bool sl_journal_read(sl_error *error, sl_journal *journal, sl_language language, sl_str contents,
                     size_t *whole_bytes) {
    sl_journal_check check = {error, journal, language};
    const char *name = journal->store->name;
    sl_str rest = sl_without_byte_order_mark(contents), line;
    if (rest.length == 0)
        return sl_error_set(error, SL_FAULT_USAGE, "cannot use the journal %s: it is empty", name);
    size_t number = 1;
    for (; take_line(&rest, &line); number++) {
        if (!sl_journal_split_record(&check, line)) {
            if (check_torn(&check, contents, line))
                break;
            return refuse_line(error, name, number);
        }
        if (!sl_journal_check_record(&check))
            return refuse_line(error, name, number);
        *whole_bytes = contents.length - rest.length;
    }
    return sl_journal_check_finish(&check) || refuse_line(error, name, number);
}
