#include "value/regex/reader.h"

#include <unistr.h>

enum {
    QUOTED_BYTES = 120,
    QUOTED_PART_BYTES = 40
};

bool sl_re_refuse(sl_error *error, sl_str pattern, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    sl_error_vset(error, SL_FAULT_PATTERN, format, arguments);
    va_end(arguments);
    sl_str shown = sl_str_clip(pattern, QUOTED_BYTES);
    return sl_error_set(error, SL_FAULT_PATTERN, "invalid pattern `%.*s%s`: %s", SL_STR_ARG(shown),
                        shown.length < pattern.length ? "…" : "", error->message);
}

bool sl_re_refuse_from(sl_re_reader *reader, size_t start, const char *reason) {
    sl_str pattern = reader->pattern;
    sl_str part =
        sl_str_clip((sl_str){pattern.bytes + start, reader->at - start}, QUOTED_PART_BYTES);
    return sl_re_refuse(reader->error, pattern, "`%.*s` at character %zu %s", SL_STR_ARG(part),
                        u8_mbsnlen((const uint8_t *)pattern.bytes, start) + 1, reason);
}

ucs4_t sl_re_take(sl_re_reader *reader) {
    ucs4_t point = SL_RE_END;
    if (reader->at < reader->pattern.length)
        reader->at += (size_t)u8_mbtouc(&point, (const uint8_t *)reader->pattern.bytes + reader->at,
                                        reader->pattern.length - reader->at);
    return point;
}

ucs4_t sl_re_peek(const sl_re_reader *reader) {
    sl_re_reader ahead = *reader;
    return sl_re_take(&ahead);
}

bool sl_re_sees(const sl_re_reader *reader, const char *text) {
    sl_str rest = {reader->pattern.bytes + reader->at, reader->pattern.length - reader->at};
    return sl_str_starts_with(rest, sl_str_of(text));
}

bool sl_re_accept(sl_re_reader *reader, const char *text) {
    bool seen = sl_re_sees(reader, text);
    if (seen)
        reader->at += strlen(text);
    return seen;
}

/* Takes the text up to `close`, and `close` itself; false if that never comes. */
static bool take_through(sl_re_reader *reader, const char *close, sl_str *out) {
    *out = (sl_str){reader->pattern.bytes + reader->at, 0};
    for (size_t start = reader->at; !sl_re_accept(reader, close); out->length = reader->at - start)
        if (sl_re_take(reader) == SL_RE_END)
            return false;
    return true;
}

void sl_re_skip_blanks(sl_re_reader *reader) {
    sl_str comment;
    while (reader->flags & SL_RE_VERBOSE) {
        if (sl_re_accept(reader, "#"))
            take_through(reader, "\n", &comment);
        else if (uc_is_property_white_space(sl_re_peek(reader)))
            sl_re_take(reader);
        else
            break;
    }
}

bool sl_re_descend(sl_re_reader *reader, size_t start) {
    return ++reader->depth <= SL_RE_DEPTH_MAX ||
           sl_re_refuse_from(reader, start, "is nested too deeply");
}

static sl_re_set *new_set(sl_re_reader *reader) {
    sl_re_set *set = SL_NEW(reader->arena, sl_re_set);
    reader->tree->test_count++;
    if (set)
        set->ignores_case = reader->flags & SL_RE_IGNORE_CASE;
    else
        sl_error_no_memory(reader->error);
    return set;
}

static bool use_range(sl_re_set *set, ucs4_t first, ucs4_t last) {
    set->kind = SL_RE_RANGE;
    set->as.range.first = first;
    set->as.range.last = last;
    return true;
}

/* `length` digits, or any number of them in braces. */
static bool read_hex(sl_re_reader *reader, size_t start, size_t length, sl_re_set *set) {
    bool braced = sl_re_accept(reader, "{"), valid = true;
    ucs4_t point = 0;
    size_t count = 0;
    for (; valid && (braced ? !sl_re_accept(reader, "}") : count < length); count++) {
        ucs4_t digit = sl_re_take(reader);
        point = point * 16 + (digit <= '9' ? digit - '0' : (digit | 0x20) - 'a' + 10);
        valid = digit < 0x80 && uc_is_xdigit(digit) && point <= SL_RE_LAST_CODE_POINT;
    }
    if (valid && count > 0 && (point < 0xD800 || point > 0xDFFF))
        return use_range(set, point, point);
    return sl_re_refuse_from(reader, start,
                             "is not a code point; write \\x7F, \\u00E9 or \\x{1F600}");
}

static bool read_property(sl_re_reader *reader, size_t start, sl_re_set *set) {
    sl_str name = {reader->pattern.bytes + reader->at, 1};
    bool whole = sl_re_accept(reader, "{") ? take_through(reader, "}", &name)
                                           : sl_re_take(reader) != SL_RE_END;
    return (whole && sl_re_set_of_property(set, name)) ||
           sl_re_refuse_from(reader, start,
                             "is not a known Unicode class, such as \\p{Lu}, \\p{Greek} or "
                             "\\p{Alphabetic}");
}

static const char *why_not_an_escape(ucs4_t letter) {
    if (letter == SL_RE_END)
        return "ends the pattern; write \\\\ for a backslash";
    if ((letter >= '1' && letter <= '9') || letter == 'k' || letter == 'g')
        return "is a backreference, which is not supported; capture both parts and compare them";
    if (letter == '<' || letter == '>')
        return "is not supported; write \\b for the edge of a word, or < and > with no backslash";
    if (letter == 'Z')
        return "is not an escape; write \\z for the end of the text";
    if (letter == 'A' || letter == 'z' || letter == 'b' || letter == 'B')
        return "matches a place, so it cannot be in a class";
    return "is not an escape; there are \\d \\w \\s \\p{..} \\b \\A \\z \\n \\r \\t \\xHH and \\ "
           "before punctuation";
}

static bool read_escape(sl_re_reader *reader, size_t start, sl_re_set *set) {
    static const char controls[0x80] = {
        ['a'] = '\a', ['f'] = '\f', ['n'] = '\n', ['r'] = '\r', ['t'] = '\t', ['v'] = '\v'};
    static const uint8_t hex_lengths[0x80] = {['x'] = 2, ['u'] = 4, ['U'] = 8};
    ucs4_t letter = sl_re_take(reader);
    if (letter < 0x80 && letter != '<' && letter != '>') {
        if (!uc_is_alnum(letter))
            return use_range(set, letter, letter);
        if (controls[letter])
            return use_range(set, (ucs4_t)controls[letter], (ucs4_t)controls[letter]);
        if (hex_lengths[letter])
            return read_hex(reader, start, hex_lengths[letter], set);
        set->negated = uc_is_upper(letter);
        if ((letter | 0x20) == 'p')
            return read_property(reader, start, set);
        if (sl_re_set_of_letter(set, letter | 0x20))
            return true;
    }
    return sl_re_refuse_from(reader, start, why_not_an_escape(letter));
}

static bool read_literal_or_escape(sl_re_reader *reader, sl_re_set *set) {
    size_t start = reader->at;
    ucs4_t point = sl_re_take(reader);
    return point == '\\' ? read_escape(reader, start, set) : use_range(set, point, point);
}

static bool read_range(sl_re_reader *reader, sl_re_set *set) {
    size_t start = reader->at;
    if (!read_literal_or_escape(reader, set))
        return false;
    sl_re_skip_blanks(reader);
    sl_re_reader ahead = *reader;
    if (!sl_re_accept(&ahead, "-"))
        return true;
    sl_re_skip_blanks(&ahead);
    ucs4_t next = sl_re_peek(&ahead);
    if (next == ']' || next == '-' || next == SL_RE_END)
        return true;

    sl_re_set last = {0};
    *reader = ahead;
    if (!read_literal_or_escape(reader, &last))
        return false;
    if (set->kind != SL_RE_RANGE || last.kind != SL_RE_RANGE)
        return sl_re_refuse_from(reader, start,
                                 "is a range with a class at one end; write \\- for a hyphen");
    set->as.range.last = last.as.range.first;
    return set->as.range.first <= set->as.range.last ||
           sl_re_refuse_from(reader, start, "is a range that runs backwards");
}

/* With an unknown name, `[:name:]` is an ordinary class. */
static bool accept_posix_class(sl_re_reader *reader, sl_re_set *set) {
    sl_re_reader ahead = *reader;
    sl_str name;
    if (!sl_re_accept(&ahead, "[:"))
        return false;
    bool negated = sl_re_accept(&ahead, "^");
    if (!take_through(&ahead, ":]", &name) || !sl_re_set_of_posix_name(set, name))
        return false;
    set->negated = negated;
    *reader = ahead;
    return true;
}

static bool read_class(sl_re_reader *reader, sl_re_set *set);

static bool read_member(sl_re_reader *reader, sl_re_set *set) {
    size_t start = reader->at;
    if (sl_re_accept(reader, "&&") || sl_re_accept(reader, "--") || sl_re_accept(reader, "~~"))
        return sl_re_refuse_from(reader, start,
                                 "is an operation on classes, which is not supported; list the "
                                 "characters, with a backslash before & - or ~");
    if (sl_re_sees(reader, "["))
        return accept_posix_class(reader, set) || read_class(reader, set);
    return read_range(reader, set);
}

static bool read_class(sl_re_reader *reader, sl_re_set *set) {
    size_t start = reader->at++;
    if (!sl_re_descend(reader, start))
        return false;
    sl_re_skip_blanks(reader);
    *set = (sl_re_set){.kind = SL_RE_UNION, .negated = sl_re_accept(reader, "^")};
    sl_re_skip_blanks(reader);
    /* Hyphens at the start stand for themselves, and so does a `]` that comes first. */
    for (bool only_hyphens = true; !set->as.members || !sl_re_accept(reader, "]");) {
        ucs4_t next = sl_re_peek(reader);
        if (next == SL_RE_END)
            return sl_re_refuse_from(reader, start, "has no closing ]; write \\[ for a bracket");
        sl_re_set *member = new_set(reader);
        only_hyphens = only_hyphens && next == '-';
        bool is_plain = only_hyphens || next == ']';
        if (!member || !(is_plain ? read_literal_or_escape : read_member)(reader, member))
            return false;
        member->next = set->as.members;
        set->as.members = member;
        sl_re_skip_blanks(reader);
    }
    reader->depth--;
    return true;
}

const sl_re_set *sl_re_read_set(sl_re_reader *reader) {
    sl_re_set *set = new_set(reader);
    if (!set)
        return NULL;
    if (sl_re_accept(reader, ".")) {
        ucs4_t excluded = reader->flags & SL_RE_DOT_ALL ? SL_RE_END : '\n';
        set->negated = true;
        use_range(set, excluded, excluded);
        return set;
    }
    bool ok =
        sl_re_sees(reader, "[") ? read_class(reader, set) : read_literal_or_escape(reader, set);
    return ok ? set : NULL;
}
