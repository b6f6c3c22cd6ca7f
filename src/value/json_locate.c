/* Finds members of JSON text without building or checking its values. */
#include "value/json.h"
#include "value/json_scan.h"

typedef struct search {
    const char *end;
    const sl_json_member *members;
    int count;
    sl_str *found;
} search;

/* Whether the text between a string's quotes stands for `string`. */
static bool spells(sl_str escaped, sl_str string) {
    const char *at = escaped.bytes, *end = at + escaped.length;
    while (at < end) {
        char bytes[4] = {*at};
        sl_json_escape piece = {NULL, 1, 1};
        if (*at == '\\')
            piece = sl_json_unescape(at, end, bytes);
        if (piece.flaw || !sl_str_starts_with(string, (sl_str){bytes, piece.written}))
            return false;
        at += piece.read;
        string = (sl_str){string.bytes + piece.written, string.length - piece.written};
    }
    return string.length == 0;
}

bool sl_json_is_string(sl_str raw, sl_str string) {
    if (raw.length < 2 || raw.bytes[0] != '"' || raw.bytes[raw.length - 1] != '"')
        return false;
    sl_str inside = {raw.bytes + 1, raw.length - 2};
    if (inside.length > string.length)
        return spells(inside, string);
    return sl_str_equal(inside, string) && !memchr(inside.bytes, '\\', inside.length);
}

bool sl_json_to_integer(sl_str raw, int64_t *out) {
    if (raw.length == 0)
        return false;
    bool negative = raw.bytes[0] == '-';
    const char *digits = raw.bytes + negative, *end = raw.bytes + raw.length;
    size_t count = raw.length - negative;
    uint64_t sum = 0;
    return count > 0 && (*digits != '0' || count == 1) &&
           sl_json_scan_digits(digits, end, &sum) == end &&
           sl_json_integer_of(sum, count, negative, out);
}

/* These give the end of what starts at `at`, or NULL if it has none. */

static const char *skip_container(const char *at, const char *end) {
    for (size_t depth = 0; at && at < end;) {
        if (*at == '"') {
            at = sl_json_skip_string(at, end);
            continue;
        }
        char folded = (char)(*at++ | 0x20); /* a bracket becomes a brace */
        depth += folded == '{';
        if (folded == '}' && --depth == 0)
            return at;
    }
    return NULL;
}

static const char *skip_value(const char *at, const char *end) {
    if (*at == '"')
        return sl_json_skip_string(at, end);
    if (*at == '{' || *at == '[')
        return skip_container(at, end);
    /* A word that ends the text may have been cut short. */
    const char *after = sl_json_skip_word(at, end);
    return after > at && after < end ? after : NULL;
}

/* Moves past blanks, and past `sign` if that comes next. */
static inline bool accept(const char **at, const char *end, char sign) {
    *at = sl_json_skip_blanks(*at, end);
    bool present = *at < end && **at == sign;
    *at += present;
    return present;
}

/* Moves past a key, whose opening quote is behind *at, and gives its row, or `count` if none. */
static int read_key(const search *s, int parent, const char **at) {
    const char *start = *at, *stop = sl_json_find_special(start, s->end);
    bool plain = stop < s->end && *stop == '"';
    *at = plain ? stop + 1 : sl_json_skip_string(start - 1, s->end);
    if (!*at)
        return s->count;
    sl_str key = {start, (size_t)(*at - 1 - start)};
    int row = parent + 1;
    while (row < s->count &&
           (s->members[row].parent != parent ||
            !(plain ? sl_str_equal(key, s->members[row].key) : spells(key, s->members[row].key))))
        row++;
    return row;
}

/* Forgets what was found below an earlier member of the same key. */
static void forget_children(const search *s, int parent) {
    for (int row = parent + 1; row < s->count; row++) {
        if (s->members[row].parent == parent) {
            s->found[row] = (sl_str){0};
            forget_children(s, row);
        }
    }
}

static const char *search_object(const search *s, int parent, const char *at);

static const char *search_member(const search *s, int row, const char *at) {
    if (s->found[row].bytes)
        forget_children(s, row);
    const char *after = *at == '{' ? search_object(s, row, at + 1) : NULL;
    if (!after)
        after = skip_value(at, s->end);
    s->found[row] = after ? (sl_str){at, (size_t)(after - at)} : (sl_str){0};
    return after;
}

/* The opening brace is behind `at`. Recurses no deeper than the table nests. */
static const char *search_object(const search *s, int parent, const char *at) {
    const char *end = s->end;
    if (accept(&at, end, '}'))
        return at;
    do {
        if (!accept(&at, end, '"'))
            return NULL;
        int row = read_key(s, parent, &at);
        if (!at || !accept(&at, end, ':') || (at = sl_json_skip_blanks(at, end)) == end)
            return NULL;
        at = row < s->count ? search_member(s, row, at) : skip_value(at, end);
    } while (at && accept(&at, end, ','));
    return at && accept(&at, end, '}') ? at : NULL;
}

bool sl_json_locate(sl_str text, const sl_json_member *members, size_t count, sl_str *found) {
    memset(found, 0, count * sizeof *found);
    if (text.length == 0)
        return false;
    search s = {text.bytes + text.length, members, (int)count, found};
    const char *at = text.bytes;
    at = accept(&at, s.end, '{') ? search_object(&s, SL_JSON_TOP, at) : NULL;
    return at && sl_json_skip_blanks(at, s.end) == s.end;
}
