/* parse.c: the structure of a pattern: alternatives, groups, flags and repeats.
 * A function that gives a node gives NULL on failure. */
#include "value/regex/reader.h"

static sl_re_node *parse_choice(sl_re_reader *reader);

static sl_re_node *refuse(sl_re_reader *reader, size_t start, const char *reason) {
    sl_re_refuse_from(reader, start, reason);
    return NULL;
}

static sl_re_node *no_memory(sl_re_reader *reader) {
    sl_error_no_memory(reader->error);
    return NULL;
}

static uint32_t larger(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

static bool is_literal(const sl_re_tree *tree, const sl_re_node *node) {
    const sl_re_set *set = node->kind == SL_RE_CHARACTER ? tree->sets.items[node->as.set] : NULL;
    return set && set->kind == SL_RE_RANGE && !set->negated;
}

/* Makes a node of `model`, whose text began at `start`, and holds it to the limits. */
static sl_re_node *add_node(sl_re_reader *reader, size_t start, sl_re_node model) {
    uint32_t times = model.kind == SL_RE_REPEAT ? sl_re_copies_of(&model) : 1;
    bool in_text = false;
    model.size = model.width = model.copies = !model.child;
    for (const sl_re_node *child = model.child; child; child = child->next) {
        bool continues_text = in_text && model.kind == SL_RE_SEQUENCE;
        in_text = is_literal(reader->tree, child);
        model.size += child->size * times;
        model.width += continues_text && in_text ? 0 : child->width * times;
        model.depth = larger(model.depth, child->depth + 1);
        model.copies =
            larger(model.copies, child->kind == SL_RE_CHARACTER ? 1 : child->copies * times);
    }
    if (model.kind == SL_RE_CAPTURE) {
        model.size++;
        model.width++;
    }
    if (model.depth > SL_RE_DEPTH_MAX)
        return refuse(reader, start, "is nested too deeply");
    if (model.size > SL_RE_SIZE_MAX)
        return refuse(reader, start,
                      "stands for more than 20000 characters; write * or + for a count");
    if (model.copies > SL_RE_COPIES_MAX)
        return refuse(reader, start,
                      "repeats a group more than 1000 times; write * or + for a count");
    sl_re_node *node = SL_NEW(reader->arena, sl_re_node);
    if (!node)
        return no_memory(reader);
    *node = model;
    return node;
}

/* Reads what follows `(?`, up to its `:` or `)`. */
static bool read_flags(sl_re_reader *reader, size_t start) {
    unsigned named[2] = {0, 0}; /* turned on, turned off */
    bool negating = false;
    while (!sl_re_sees(reader, ":") && !sl_re_sees(reader, ")")) {
        ucs4_t letter = sl_re_take(reader);
        const char *letters = SL_RE_FLAG_LETTERS;
        const char *found = letter > 0 && letter < 0x80 ? strchr(letters, (int)letter) : NULL;
        unsigned flag = found ? 1U << (found - letters) : 0;
        if (letter == '-' && !negating)
            negating = true;
        else if (flag & ~(named[0] | named[1]))
            named[negating] |= flag;
        else
            return sl_re_refuse_from(reader, start,
                                     "does not start a group or flags; write (?:..), (?<name>..) "
                                     "or any of i m s x U once each, as in (?i)");
    }
    if (!named[negating] && (negating || sl_re_sees(reader, ")")))
        return sl_re_refuse_from(reader, start, "lacks a flag: i, m, s, x or U");
    if (named[1] & SL_RE_UNICODE)
        return sl_re_refuse_from(reader, start,
                                 "is not supported; write an ASCII class such as [[:word:]]");
    reader->flags = (reader->flags | named[0]) & ~named[1];
    return true;
}

static bool is_name_character(ucs4_t point, bool is_first) {
    if (point == '_' || uc_is_property_alphabetic(point))
        return true;
    return !is_first && (point == '.' || point == '[' || point == ']' ||
                         uc_is_general_category_withtable(point, UC_CATEGORY_MASK_N));
}

static bool read_name(sl_re_reader *reader, size_t start, uint32_t group) {
    size_t first = reader->at;
    while (is_name_character(sl_re_peek(reader), reader->at == first))
        sl_re_take(reader);
    sl_re_name name = {{reader->pattern.bytes + first, reader->at - first}, group};
    if (sl_re_take(reader) != '>' || name.name.length == 0)
        return sl_re_refuse_from(reader, start,
                                 "is not a group's name; write a letter or _, then letters, digits "
                                 "or _, then >");
    sl_re_tree *tree = reader->tree;
    for (size_t i = 0; i < tree->names.count; i++)
        if (sl_str_equal(tree->names.items[i].name, name.name))
            return sl_re_refuse_from(reader, start, "has the name of an earlier group");
    return SL_PUSH(reader->arena, &tree->names, name) || sl_error_no_memory(reader->error);
}

/* Reads what follows `(`. Gives the group's number, or 0 if it captures nothing. */
static bool read_group_start(sl_re_reader *reader, size_t start, uint32_t *group) {
    static const char *const lookarounds[] = {"?=", "?!", "?<=", "?<!"};
    for (size_t i = 0; i < SL_COUNT(lookarounds); i++)
        if (sl_re_accept(reader, lookarounds[i]))
            return sl_re_refuse_from(reader, start,
                                     "is lookaround, which is not supported; match the context "
                                     "too and capture the part you want, or use a second test");
    bool is_named = sl_re_accept(reader, "?P<") || sl_re_accept(reader, "?<");
    *group = 0;
    if (!is_named && sl_re_accept(reader, "?"))
        return read_flags(reader, start);
    *group = ++reader->tree->group_count;
    return !is_named || read_name(reader, start, *group);
}

/* Leaves *out NULL for flags alone, such as `(?i)`, which last to the end of the outer group. */
static bool parse_group(sl_re_reader *reader, sl_re_node **out) {
    size_t start = reader->at++;
    unsigned outer_flags = reader->flags;
    uint32_t group = 0;
    sl_re_skip_blanks(reader);
    if (!read_group_start(reader, start, &group))
        return false;
    if (group == 0 && sl_re_take(reader) == ')')
        return true;
    sl_re_node *body = sl_re_descend(reader, start) ? parse_choice(reader) : NULL;
    if (!body)
        return false;
    if (!sl_re_accept(reader, ")"))
        return sl_re_refuse_from(reader, start, "has no closing ); write \\( for a parenthesis");
    reader->flags = outer_flags;
    reader->depth--;
    sl_re_node capture = {SL_RE_CAPTURE, {.group = group}, body};
    *out = group == 0 ? body : add_node(reader, start, capture);
    return *out;
}

/* Counts beyond the size limit all read as one more than it. */
static bool read_count(sl_re_reader *reader, uint32_t *out) {
    while (sl_re_accept(reader, " "))
        continue;
    size_t start = reader->at;
    uint32_t count = 0;
    while (uc_is_digit(sl_re_peek(reader))) {
        count = count * 10 + (sl_re_take(reader) - '0');
        count = count > SL_RE_SIZE_MAX ? SL_RE_SIZE_MAX + 1 : count;
        *out = count;
    }
    bool found = reader->at > start;
    while (sl_re_accept(reader, " "))
        continue;
    return found;
}

/* Reads what follows the `{` at `start`. */
static bool read_counts(sl_re_reader *reader, size_t start, uint32_t *min, uint32_t *max) {
    bool has_min = read_count(reader, min);
    if (sl_re_accept(reader, ","))
        read_count(reader, max);
    else
        *max = *min;
    if (sl_re_take(reader) != '}' || !has_min)
        return sl_re_refuse_from(reader, start,
                                 "is not a count; write {n}, {n,} or {n,m}, or \\{ for a brace");
    return *min <= *max || sl_re_refuse_from(reader, start, "has its larger count first");
}

static bool sees_repeat(const sl_re_reader *reader) {
    ucs4_t next = sl_re_peek(reader);
    return next == '*' || next == '+' || next == '?' || next == '{';
}

static sl_re_node *parse_repeat(sl_re_reader *reader, size_t operand_start, sl_re_node *operand) {
    size_t start = reader->at;
    ucs4_t sign = sl_re_take(reader);
    uint32_t min = sign == '+', max = sign == '?' ? 1 : SL_RE_UNBOUNDED;
    if (!operand)
        return refuse(reader, start,
                      "has nothing to repeat; put a backslash before it to match it");
    if (sign == '{' && !read_counts(reader, start, &min, &max))
        return NULL;
    bool lazy = sl_re_accept(reader, "?") != ((reader->flags & SL_RE_SWAP_GREED) != 0);
    reader->tree->is_unbounded |= max == SL_RE_UNBOUNDED;
    return add_node(reader, operand_start,
                    (sl_re_node){SL_RE_REPEAT, {.repeat = {min, max, lazy}}, operand});
}

static sl_re_node *parse_atom(sl_re_reader *reader) {
    static const struct {
        const char *spelling;
        sl_re_assertion plain, multi_line;
    } assertions[] = {{"^", SL_RE_TEXT_START, SL_RE_LINE_START},
                      {"$", SL_RE_TEXT_END, SL_RE_LINE_END},
                      {"\\A", SL_RE_TEXT_START, SL_RE_TEXT_START},
                      {"\\z", SL_RE_TEXT_END, SL_RE_TEXT_END},
                      {"\\b", SL_RE_WORD_BOUNDARY, SL_RE_WORD_BOUNDARY},
                      {"\\B", SL_RE_NOT_WORD_BOUNDARY, SL_RE_NOT_WORD_BOUNDARY}};
    sl_re_tree *tree = reader->tree;
    size_t start = reader->at;
    for (size_t i = 0; i < SL_COUNT(assertions); i++) {
        if (sl_re_accept(reader, assertions[i].spelling)) {
            sl_re_assertion assertion =
                reader->flags & SL_RE_MULTI_LINE ? assertions[i].multi_line : assertions[i].plain;
            tree->has_word_boundary |= assertion >= SL_RE_WORD_BOUNDARY;
            return add_node(reader, start, (sl_re_node){SL_RE_ASSERTION, {.assertion = assertion}});
        }
    }
    const sl_re_set *set = sl_re_read_set(reader);
    if (!set)
        return NULL;
    if (!SL_PUSH(reader->arena, &tree->sets, set))
        return no_memory(reader);
    return add_node(reader, start, (sl_re_node){SL_RE_CHARACTER, {.set = tree->sets.count - 1}});
}

/* An atom or a group with its repeats. Leaves *out NULL for flags alone. */
static bool parse_term(sl_re_reader *reader, sl_re_node **out) {
    size_t start = reader->at;
    if (sl_re_sees(reader, "(")) {
        if (!parse_group(reader, out))
            return false;
    } else if (!sees_repeat(reader)) {
        *out = parse_atom(reader);
        if (!*out)
            return false;
    }
    for (sl_re_skip_blanks(reader); sees_repeat(reader); sl_re_skip_blanks(reader)) {
        *out = parse_repeat(reader, start, *out);
        if (!*out)
            return false;
    }
    return true;
}

/* A single part stands for itself. */
static sl_re_node *join(sl_re_reader *reader, size_t start, sl_re_kind kind, sl_re_node *first) {
    if (first && !first->next)
        return first;
    return add_node(reader, start, (sl_re_node){.kind = kind, .child = first});
}

static sl_re_node *parse_sequence(sl_re_reader *reader) {
    size_t start = reader->at;
    sl_re_node *first = NULL, **last = &first;
    sl_re_skip_blanks(reader);
    while (reader->at < reader->pattern.length && !sl_re_sees(reader, "|") &&
           !sl_re_sees(reader, ")")) {
        if (!parse_term(reader, last))
            return NULL;
        if (*last)
            last = &(*last)->next;
    }
    return join(reader, start, SL_RE_SEQUENCE, first);
}

static sl_re_node *parse_choice(sl_re_reader *reader) {
    size_t start = reader->at;
    sl_re_node *first = NULL, **last = &first;
    do {
        *last = parse_sequence(reader);
        if (!*last)
            return NULL;
        last = &(*last)->next;
    } while (sl_re_accept(reader, "|"));
    return join(reader, start, SL_RE_CHOICE, first);
}

bool sl_re_parse(sl_error *error, sl_arena *arena, sl_str pattern, sl_re_tree *out) {
    if (pattern.length > SL_RE_PATTERN_MAX_BYTES)
        return sl_re_refuse(error, pattern, "it has %zu bytes, and the most allowed is %d",
                            pattern.length, SL_RE_PATTERN_MAX_BYTES);
    sl_re_reader reader = {error, arena, out, pattern};
    *out = (sl_re_tree){0};
    out->root = parse_choice(&reader);
    if (out->root && sl_re_accept(&reader, ")"))
        return sl_re_refuse_from(&reader, reader.at - 1,
                                 "closes no group; write \\) for a parenthesis");
    return out->root;
}
