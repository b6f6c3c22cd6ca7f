/* regex.c: the values that are built from a pattern's matches. */
#include "value/regex.h"

#include "value/regex/scan.h"
#include "value/storage.h"
#include "value/text.h"

enum {
    NAMES_MAX = SL_RE_PATTERN_MAX_BYTES / (sizeof "(?<a>)" - 1),
    STEPS_PER_PIECE = 4
};

/* A constant short String of at most seven bytes. */
#define KEY(length, a, b, c, d, e, f)                                                              \
    {                                                                                              \
        SL_TAG_SHORT | (length) | (uint64_t)(a) << 8 | (uint64_t)(b) << 16 | (uint64_t)(c) << 24 | \
            (uint64_t)(d) << 32 | (uint64_t)(e) << 40 | (uint64_t)(f) << 48                        \
    }

static const sl_value match_keys[] = {KEY(4, 'f', 'u', 'l', 'l', 0, 0),
                                      KEY(6, 'g', 'r', 'o', 'u', 'p', 's'),
                                      KEY(5, 'n', 'a', 'm', 'e', 's', 0)};
static const sl_shape match_shape = {SL_COUNT(match_keys), match_keys};

bool sl_regex_test(sl_ctx *cx, sl_value subject, sl_value pattern, sl_value *out) {
    sl_re_scan scan;
    if (!sl_re_scan_open(&scan, cx, &subject, pattern))
        return false;
    bool found = sl_re_scan_next(&scan, 0);
    if (!sl_re_scan_close(&scan))
        return false;
    *out = sl_boolean(found);
    return true;
}

/* ---- Captures. ---- */

static bool list_groups(const sl_re_scan *scan, sl_value subject, sl_value *list) {
    sl_ctx *cx = scan->cx;
    size_t count = scan->pattern->tree.group_count;
    bool ok = sl_spend(cx, SL_STEPS_PER_VISIT) && sl_list_new(cx, count, list);
    for (size_t group = 1; ok && group <= count; group++) {
        sl_re_span span = sl_re_scan_span(scan, group);
        ok = span.start == SL_RE_UNMATCHED
                 ? sl_list_push(cx, list, sl_null())
                 : sl_text_push_part(cx, list, &subject, span.start, span.end);
    }
    return ok;
}

static bool name_groups(sl_ctx *cx, const sl_re_tree *tree, sl_value groups, sl_value *out) {
    sl_value keys[NAMES_MAX], values[NAMES_MAX];
    size_t count = 0;
    while (count < tree->names.count &&
           sl_string_new(cx, tree->names.items[count].name, &keys[count]))
        count++;
    bool ok = count == tree->names.count && sl_spend(cx, count * (SL_STEPS_PER_VISIT + count));
    for (size_t i = 0; ok && i < count; i++)
        values[i] = sl_retain(sl_list_items(groups)[tree->names.items[i].group - 1]);
    ok = ok && sl_object_take(cx, keys, values, count, out);
    sl_release_all(cx, keys, count);
    return ok;
}

static bool describe_match(const sl_re_scan *scan, sl_value subject, sl_value *out) {
    sl_ctx *cx = scan->cx;
    const sl_re_tree *tree = &scan->pattern->tree;
    sl_re_span span = sl_re_scan_span(scan, 0);
    sl_value fields[] = {{0}, {0}, sl_empty_object()};
    if (sl_text_part(cx, &subject, span.start, span.end, &fields[0]) &&
        list_groups(scan, subject, &fields[1]) &&
        (tree->names.count == 0 || name_groups(cx, tree, fields[1], &fields[2])))
        return sl_record_take(cx, &match_shape, fields, out);
    sl_release_all(cx, fields, SL_COUNT(fields));
    return false;
}

bool sl_regex_captures(sl_ctx *cx, sl_value subject, sl_value pattern, sl_value *out) {
    sl_re_scan scan;
    if (!sl_re_scan_open(&scan, cx, &subject, pattern))
        return false;
    sl_value match = sl_null();
    bool ok = !sl_re_scan_next(&scan, scan.pattern->tree.group_count + 1) ||
              describe_match(&scan, subject, &match);
    return sl_deliver(cx, sl_re_scan_close(&scan) && ok, match, out);
}

/* ---- Lists of parts. ---- */

static bool list_parts(sl_ctx *cx, sl_value subject, sl_value pattern, bool between,
                       sl_value *out) {
    sl_re_scan scan;
    if (!sl_re_scan_open(&scan, cx, &subject, pattern))
        return false;
    sl_value list = sl_empty_list();
    size_t done = 0;
    bool ok = true;
    while (ok && sl_re_scan_next(&scan, 1)) {
        sl_re_span match = sl_re_scan_span(&scan, 0);
        ok = between ? sl_text_push_part(cx, &list, &subject, done, match.start)
                     : sl_text_push_part(cx, &list, &subject, match.start, match.end);
        done = match.end;
    }
    ok = sl_re_scan_close(&scan) && ok &&
         (!between || sl_text_push_part(cx, &list, &subject, done, scan.subject.length));
    return sl_deliver(cx, ok, list, out);
}

bool sl_regex_find_all(sl_ctx *cx, sl_value subject, sl_value pattern, sl_value *out) {
    return list_parts(cx, subject, pattern, false, out);
}

bool sl_regex_split(sl_ctx *cx, sl_value subject, sl_value pattern, sl_value *out) {
    return list_parts(cx, subject, pattern, true, out);
}

/* ---- Replacement. ---- */

/* A replacement is a row of these: some text, then a group unless that is SL_RE_UNMATCHED. */
typedef struct piece {
    sl_str text;
    uint32_t group;
} piece;

typedef struct replacement {
    piece *pieces;
    size_t count, capacity;
    size_t group_count; /* how many a match must find, counting group 0 */
    piece room[8];
} replacement;

static uint32_t group_called(const sl_re_tree *tree, sl_str name) {
    uint32_t number = 0;
    size_t digits = 0;
    while (digits < name.length && number <= tree->group_count && name.bytes[digits] >= '0' &&
           name.bytes[digits] <= '9')
        number = number * 10 + (uint32_t)(name.bytes[digits++] - '0');
    if (digits > 0 && digits == name.length && number <= tree->group_count)
        return number;
    for (size_t i = 0; i < tree->names.count; i++)
        if (sl_str_equal(tree->names.items[i].name, name))
            return tree->names.items[i].group;
    return SL_RE_UNMATCHED;
}

/* Reads the name that follows a `$`, and gives where the reference ends: at `start` if there is
 * none. No `}` lies beyond `braces_end`. */
static const char *read_reference(const char *start, const char *end, const char *braces_end,
                                  sl_str *name) {
    const char *at = start;
    if (start < braces_end && *start == '{') {
        at = memchr(start, '}', (size_t)(braces_end - start));
        *name = (sl_str){start + 1, (size_t)(at - start - 1)};
        return at + 1;
    }
    while (at < end && (uint8_t)*at < 0x80 && sl_re_is_word((ucs4_t)*at))
        at++;
    *name = (sl_str){start, (size_t)(at - start)};
    return at;
}

static void read_pieces(replacement *to, const sl_re_tree *tree, sl_str text) {
    const char *at = text.bytes, *end = at + text.length, *braces_end = end;
    while (braces_end > at && braces_end[-1] != '}')
        braces_end--;
    while (at < end) {
        piece *next = &to->pieces[to->count++];
        *next = (piece){{at, 0}, SL_RE_UNMATCHED};
        while (at < end && *at != '$')
            at++;
        next->text.length = (size_t)(at - next->text.bytes);
        if (at == end)
            break;
        sl_str name;
        const char *after_sign = at + 1;
        at = read_reference(after_sign, end, braces_end, &name);
        if (at == after_sign) {
            next->text.length++;
            at += at < end && *at == '$';
        } else {
            next->group = group_called(tree, name);
        }
        if (next->group != SL_RE_UNMATCHED && next->group >= to->group_count)
            to->group_count = next->group + 1;
    }
}

static bool replacement_open(replacement *to, sl_ctx *cx, const sl_re_tree *tree, sl_str text) {
    to->count = 0;
    to->group_count = to->capacity = 1;
    for (size_t i = 0; i < text.length; i++)
        to->capacity += text.bytes[i] == '$';
    if (!sl_spend(cx, text.length + to->capacity * tree->names.count))
        return false;
    bool fits = to->capacity <= SL_COUNT(to->room);
    to->pieces = fits ? to->room : sl_alloc(cx, to->capacity * sizeof(piece));
    if (to->pieces)
        read_pieces(to, tree, text);
    return to->pieces;
}

static void replacement_close(replacement *from, sl_ctx *cx) {
    if (from->pieces != from->room)
        sl_free(cx, from->pieces, from->capacity * sizeof(piece));
}

static bool add_subject(sl_text_builder *result, const sl_re_scan *scan, size_t start, size_t end) {
    return start == end || sl_text_add(result, (sl_str){scan->subject.bytes + start, end - start});
}

static bool expand(sl_text_builder *result, const sl_re_scan *scan, const replacement *with) {
    bool ok = sl_spend(scan->cx, with->count * STEPS_PER_PIECE);
    for (size_t i = 0; ok && i < with->count; i++) {
        piece next = with->pieces[i];
        ok = sl_text_add(result, next.text);
        if (ok && next.group != SL_RE_UNMATCHED) {
            sl_re_span span = sl_re_scan_span(scan, next.group);
            ok = add_subject(result, scan, span.start, span.end);
        }
    }
    return ok;
}

static bool replace_matches(sl_re_scan *scan, sl_value subject, const replacement *with,
                            sl_value *out) {
    if (!sl_re_scan_next(scan, with->group_count)) {
        *out = sl_retain(subject);
        return true;
    }
    sl_text_builder result;
    sl_text_begin(&result, scan->cx);
    size_t done = 0;
    bool ok;
    do {
        sl_re_span match = sl_re_scan_span(scan, 0);
        ok = add_subject(&result, scan, done, match.start) && expand(&result, scan, with);
        done = match.end;
    } while (ok && sl_re_scan_next(scan, with->group_count));
    ok = ok && !scan->failed && add_subject(&result, scan, done, scan->subject.length);
    return sl_text_end(&result, ok, out);
}

bool sl_regex_replace(sl_ctx *cx, sl_value subject, sl_value pattern, sl_value with,
                      sl_value *out) {
    sl_re_scan scan;
    if (!sl_re_scan_open(&scan, cx, &subject, pattern))
        return false;
    replacement parsed;
    sl_value result = {0};
    bool ok = replacement_open(&parsed, cx, &scan.pattern->tree, sl_string_of(&with));
    if (ok) {
        ok = replace_matches(&scan, subject, &parsed, &result);
        replacement_close(&parsed, cx);
    }
    return sl_deliver(cx, sl_re_scan_close(&scan) && ok, result, out);
}
