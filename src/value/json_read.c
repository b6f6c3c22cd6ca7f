/* Builds values from the tokens of a JSON text.
 * Each value is pushed on a stack, where a container replaces its items when it ends. A failure
 * leaves what was read on the stacks, and one place releases it. */
#include <math.h>

#include "value/json.h"
#include "value/json_layout.h"
#include "value/json_tokens.h"
#include "value/storage.h"

enum {
    KEPT_BYTES = 64 << 10, /* by each buffer, between texts */
    STEPS_PER_UNPREDICTED_KEY = 4 * SL_STEPS_PER_VISIT,
    STEPS_PER_CONVERSION = 2 * SL_STEPS_PER_VISIT,
    STEPS_PER_ESCAPE = 4
};

#define OUT_OF_LINE __attribute__((noinline))
#define IN_LINE inline __attribute__((always_inline))

typedef struct sl_json_parser {
    sl_json_index *index;
    sl_buf padded; /* the copy of a text that came without padding */
    sl_buf values;
    sl_buf keys, key_tokens; /* of the open objects that no layout predicts */
} sl_json_parser;

typedef struct reader {
    sl_json_tokens tokens;
    sl_value *top, *limit; /* of parser->values; there is always room for one more */
    sl_ctx *cx;
    sl_json_parser *parser;
    bool unique_keys, rounds;
} reader;

/* ---- Stacks. ---- */

static bool reserve(sl_ctx *cx, sl_buf *buf, size_t extra) {
    return sl_can_hold(cx, buf->length + extra) &&
           (sl_buf_reserve(buf, extra) || sl_error_no_memory(&cx->error));
}

static sl_value *values_of(const sl_buf *buf) {
    return (sl_value *)(void *)buf->bytes;
}

static size_t stack_height(const reader *r) {
    return (size_t)(r->top - values_of(&r->parser->values));
}

static OUT_OF_LINE bool make_room(reader *r, size_t height) {
    sl_buf *values = &r->parser->values;
    values->length = height * sizeof(sl_value);
    if (!reserve(r->cx, values, sizeof(sl_value)))
        return false;
    r->top = values_of(values) + height;
    r->limit = values_of(values) + values->capacity / sizeof(sl_value);
    return true;
}

/* Pushes the value that has been written at the top. */
static IN_LINE bool push(reader *r) {
    return SL_LIKELY(++r->top < r->limit) || make_room(r, stack_height(r));
}

static size_t key_count(const reader *r) {
    return r->parser->keys.length / sizeof(sl_value);
}

/* Takes the key, even on failure. */
static bool push_key(reader *r, sl_value key, const char *token) {
    sl_json_parser *parser = r->parser;
    if (!reserve(r->cx, &parser->keys, sizeof key) ||
        !reserve(r->cx, &parser->key_tokens, sizeof token)) {
        sl_release(r->cx, key);
        return false;
    }
    sl_buf_add(&parser->keys, (sl_str){(const char *)&key, sizeof key});
    sl_buf_add(&parser->key_tokens, (sl_str){(const char *)&token, sizeof token});
    return true;
}

static void pop_keys(reader *r, size_t kept) {
    for (size_t i = kept; i < key_count(r); i++)
        sl_release(r->cx, values_of(&r->parser->keys)[i]);
    r->parser->keys.length = kept * sizeof(sl_value);
    r->parser->key_tokens.length = kept * sizeof(const char *);
}

/* ---- Strings. ---- */

/* The text of the string just taken, with its escapes as they are. */
static IN_LINE sl_str inside_quotes(const reader *r, const char *token) {
    return (sl_str){token + 1, (size_t)(sl_json_last_byte(&r->tokens) - token - 1)};
}

static IN_LINE bool has_escapes(const reader *r, sl_str text) {
    return SL_UNLIKELY(r->tokens.backslash < text.bytes + text.length);
}

/* As sl_short, with no branch: the tag takes the place of the opening quote, and padding makes the
 * bytes after the text readable. */
static IN_LINE sl_value short_string(sl_str text) {
    static const unsigned char ramp[32] = {255, 255, 255, 255, 255, 255, 255, 255,
                                           255, 255, 255, 255, 255, 255, 255, 255};
    uint64_t words[2], kept[2];
    memcpy(words, text.bytes - 1, sizeof words);
    memcpy(kept, ramp + SL_SHORT_MAX - text.length, sizeof kept);
    return sl_tagged((words[0] & kept[0]) - '"' + SL_TAG_SHORT + text.length, words[1] & kept[1]);
}

static OUT_OF_LINE bool unescape(reader *r, sl_str text, sl_value *out) {
    char *start = sl_string_open(r->cx, text.length, out), *to = start;
    if (!start)
        return false;
    const char *at = text.bytes, *end = at + text.length;
    size_t escapes = 0;
    for (;; escapes++) {
        size_t plain = sl_json_copy_plain(to, at, end);
        to += plain;
        at += plain;
        if (at == end)
            break;
        sl_json_escape escape = sl_json_unescape(at, end, to);
        if (escape.flaw) {
            sl_release(r->cx, *out);
            return sl_json_fail_at(&r->tokens, at, "%s", escape.flaw);
        }
        at += escape.read;
        to += escape.written;
    }
    r->cx->steps_left -= (int64_t)(escapes * STEPS_PER_ESCAPE);
    sl_string_close(r->cx, out, (size_t)(to - start));
    sl_json_seek_backslash(&r->tokens, end);
    return true;
}

static IN_LINE bool read_string(reader *r, const char *token, sl_value *out) {
    sl_str text = inside_quotes(r, token);
    if (has_escapes(r, text))
        return unescape(r, text, out);
    if (text.length > SL_SHORT_MAX)
        return sl_long_string_new(r->cx, text, out);
    *out = short_string(text);
    return true;
}

/* ---- Words. ---- */

static IN_LINE bool ends_word(const reader *r, const char *at) {
    return at == r->tokens.end || sl_json_class_of(*at) & (SL_JSON_BLANK | SL_JSON_SIGN);
}

/* Checks what follows a sound word. simdjson makes no token of a quote that touches one. */
static IN_LINE bool check_word_end(reader *r, const char *token, const char *end) {
    if (SL_LIKELY(ends_word(r, end)))
        return true;
    return *end == '"' ? sl_json_fail_expected(&r->tokens, end, "the value to end")
                       : sl_json_fail_expected(&r->tokens, token, "a value");
}

static IN_LINE bool read_literal(reader *r, const char *token, sl_str word, sl_value value) {
    if (!sl_str_starts_with((sl_str){token, (size_t)(r->tokens.end - token)}, word))
        return sl_json_fail_expected(&r->tokens, token, "a value");
    *r->top = value;
    return check_word_end(r, token, token + word.length);
}

/* A number is `significand` times ten to the `exponent`, if its digits are few enough. */
typedef struct decimal {
    uint64_t significand;
    size_t digits;
    int64_t exponent;
} decimal;

/* Reads any fraction and exponent. Gives their end, or NULL if one lacks digits. */
static const char *scan_decimal(const char *at, const char *end, decimal *number) {
    if (at < end && *at == '.') {
        const char *first = at + 1;
        at = sl_json_scan_digits(first, end, &number->significand);
        if (at == first)
            return NULL;
        number->digits += (size_t)(at - first);
        number->exponent = first - at;
    }
    if (at == end || (*at | 0x20) != 'e')
        return at;
    bool negative = ++at < end && *at == '-';
    const char *first = at + (negative || (at < end && *at == '+'));
    uint64_t power = 0;
    at = sl_json_scan_digits(first, end, &power);
    if (at - first > 4)
        number->digits = SIZE_MAX;
    else
        number->exponent += negative ? -(int64_t)power : (int64_t)power;
    return at > first ? at : NULL;
}

static double nearest_double(sl_ctx *cx, sl_str text, decimal number) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    size_t power = (size_t)llabs(number.exponent);
    if (number.digits > SL_JSON_EXACT_DIGITS || number.significand >> 53 ||
        power >= SL_COUNT(powers)) {
        cx->steps_left -= STEPS_PER_CONVERSION;
        return sl_number_from_text(text);
    }
    /* Both operands are exact, so the one rounding is the right one. */
    double whole = (double)(int64_t)number.significand;
    double magnitude = number.exponent < 0 ? whole / powers[power] : whole * powers[power];
    return text.bytes[0] == '-' ? -magnitude : magnitude;
}

/* Goes on after the leading digits of a number that is no Integer. */
static OUT_OF_LINE bool read_decimal(reader *r, const char *token, const char *rest,
                                     decimal number) {
    const char *end = scan_decimal(rest, r->tokens.end, &number);
    if (!end)
        return sl_json_fail_expected(&r->tokens, token, "a value");
    if (!check_word_end(r, token, end))
        return false;
    sl_str text = {token, (size_t)(end - token)};
    double nearest = text.length <= SL_LENGTH_MAX ? nearest_double(r->cx, text, number) : INFINITY;
    if (isinf(nearest))
        return sl_json_fail_at(&r->tokens, token, "the number is too large");
    if (end == rest && !r->rounds)
        return sl_wide_new(r->cx, text, nearest, r->top);
    *r->top = sl_number(nearest);
    return true;
}

static IN_LINE bool read_number(reader *r, const char *token) {
    bool negative = *token == '-';
    const char *first = token + negative;
    uint64_t sum = 0;
    const char *rest = sl_json_scan_digits(first, r->tokens.end, &sum);
    size_t digits = (size_t)(rest - first);
    if (SL_UNLIKELY(digits == 0 || (*first == '0' && digits > 1)))
        return sl_json_fail_expected(&r->tokens, token, "a value");
    int64_t integer;
    if (!ends_word(r, rest) || !sl_json_integer_of(sum, digits, negative, &integer))
        return read_decimal(r, token, rest, (decimal){sum, digits, 0});
    *r->top = sl_integer(integer);
    return true;
}

/* ---- Containers. `under` is the head of the key that they are found under. ---- */

static bool read_list(reader *r, uint64_t under, unsigned depth);
static bool read_object(reader *r, uint64_t under, unsigned depth);

static OUT_OF_LINE bool fail_depth(reader *r, const char *token) {
    return sl_json_fail_at(&r->tokens, token, "nested more than %d deep", SL_JSON_READ_DEPTH);
}

/* Pushes the value that starts with this token, and lies inside `depth` containers. */
static IN_LINE bool read_value(reader *r, const char *token, uint64_t under, unsigned depth) {
    char first = *token;
    bool ok;
    if (first == '"')
        ok = read_string(r, token, r->top);
    else if (first <= '9' && first >= '-')
        ok = read_number(r, token);
    else if (first == '{')
        ok = depth < SL_JSON_READ_DEPTH ? read_object(r, under, depth + 1) : fail_depth(r, token);
    else if (first == '[')
        ok = depth < SL_JSON_READ_DEPTH ? read_list(r, under, depth + 1) : fail_depth(r, token);
    else if (first == 't')
        ok = read_literal(r, token, SL_STR("true"), sl_boolean(true));
    else if (first == 'f')
        ok = read_literal(r, token, SL_STR("false"), sl_boolean(false));
    else if (first == 'n')
        ok = read_literal(r, token, SL_STR("null"), sl_null());
    else
        ok = sl_json_fail_expected(&r->tokens, token, "a value");
    return ok && push(r);
}

static bool read_list(reader *r, uint64_t under, unsigned depth) {
    size_t count = 0;
    const char *token = sl_json_take(&r->tokens);
    if (*token != ']') {
        for (;; token = sl_json_take(&r->tokens)) {
            if (!read_value(r, token, under, depth))
                return false;
            count++;
            token = sl_json_take(&r->tokens);
            if (*token != ',')
                break;
        }
        if (*token != ']')
            return sl_json_fail_expected(&r->tokens, token, "`,` or `]`");
    }
    r->top -= count;
    return sl_list_take(r->cx, r->top, count, r->top);
}

static IN_LINE bool expect_key(reader *r, const char *token) {
    return *token == '"' || sl_json_fail_expected(&r->tokens, token, "a key in double quotes");
}

/* Pushes the value after a key. Gives the next key's token or the closing brace, or else NULL. */
static IN_LINE const char *read_member(reader *r, uint64_t key_head, unsigned depth) {
    const char *token = sl_json_take(&r->tokens);
    if (SL_UNLIKELY(*token != ':')) {
        sl_json_fail_expected(&r->tokens, token, "`:`");
        return NULL;
    }
    if (!read_value(r, sl_json_take(&r->tokens), key_head, depth))
        return NULL;
    token = sl_json_take(&r->tokens);
    if (*token == ',') {
        token = sl_json_take(&r->tokens);
        return expect_key(r, token) ? token : NULL;
    }
    return *token == '}' || sl_json_fail_expected(&r->tokens, token, "`,` or `}`") ? token : NULL;
}

/* Reports the first of the keys from `first` on that repeats one before it. */
static bool fail_repeated_key(reader *r, size_t first) {
    const sl_value *key = values_of(&r->parser->keys) + first;
    const char *const *token = (const char *const *)(void *)r->parser->key_tokens.bytes + first;
    sl_value seen = sl_empty_object();
    bool ok = true;
    for (; ok && !sl_object_find(seen, *key); key++, token++)
        ok = sl_object_put(r->cx, &seen, *key, sl_null());
    sl_release(r->cx, seen);
    if (!ok)
        return false;
    sl_buf shown = {0};
    sl_json_preview(&shown, *key, 80);
    sl_json_fail_at(&r->tokens, *token, "the key %s is repeated", sl_buf_cstr(&shown));
    sl_buf_free(&shown);
    return false;
}

static bool push_keys_of(reader *r, const sl_json_layout *layout) {
    return !layout->parent || (push_keys_of(r, layout->parent) && push_key(r, layout->key, NULL));
}

/* Reads the rest of an object, from the token at which it left the known layouts. */
static OUT_OF_LINE bool read_new_object(reader *r, sl_json_tree *tree, const sl_json_layout *known,
                                        const char *token, unsigned depth) {
    size_t first = key_count(r);
    if (!push_keys_of(r, known))
        return false;
    while (*token != '}') {
        sl_value key;
        if (!read_string(r, token, &key) || !push_key(r, key, token))
            return false;
        token = read_member(r, key.head, depth);
        if (!token)
            return false;
    }
    size_t count = key_count(r) - first;
    const sl_value *keys = values_of(&r->parser->keys) + first;
    if (!sl_spend(r->cx, count * STEPS_PER_UNPREDICTED_KEY))
        return false;
    r->top -= count;
    sl_value object;
    if (!sl_object_take(r->cx, keys, r->top, count, &object))
        return false;
    bool repeats = r->unique_keys && sl_object_count(object) < count;
    if (repeats ? !fail_repeated_key(r, first) : !sl_json_layout_learn(r->cx, tree, keys, object)) {
        sl_release(r->cx, object);
        return false;
    }
    pop_keys(r, first);
    *r->top = object;
    return true;
}

/* The layout that follows by the key just taken; NULL if unknown, or if the key has escapes. */
static IN_LINE sl_json_layout *follow_key(const reader *r, sl_json_layout *layout,
                                          const char *token) {
    sl_str text = inside_quotes(r, token);
    if (has_escapes(r, text))
        return NULL;
    sl_json_layout *likeliest = layout->next;
    if (SL_LIKELY(likeliest && text.length <= SL_SHORT_MAX)) {
        sl_value key = short_string(text);
        if (SL_LIKELY(key.head == likeliest->key.head && key.as.bits == likeliest->key.as.bits))
            return likeliest;
    }
    return sl_json_layout_follow(layout, text);
}

/* Replaces the values on the stack, which are in the layout's order, by their record. */
static IN_LINE bool make_record(reader *r, const sl_json_layout *layout) {
    size_t count = layout->shape->count;
    sl_record *record = sl_alloc(r->cx, sl_record_size(count));
    if (!record)
        return false;
    *record = (sl_record){.count.refs = 1, .shape = layout->shape};
    sl_value *values = r->top -= count;
    const uint8_t *order = layout->order;
    unsigned height = 1;
    for (size_t i = 0; i < count; i++) {
        sl_value value = values[order[i]];
        record->values[i] = value;
        height = sl_height_with(height, value);
    }
    *values = sl_container(r->cx, SL_TAG_RECORD, height, count, record);
    return true;
}

static bool read_object(reader *r, uint64_t under, unsigned depth) {
    const char *token = sl_json_take(&r->tokens);
    if (*token == '}') {
        *r->top = sl_empty_object();
        return true;
    }
    if (!expect_key(r, token))
        return false;
    sl_ctx *cx = r->cx;
    if (!cx->json_layouts && !(cx->json_layouts = sl_alloc_lasting(cx, sizeof(sl_json_layouts))))
        return false;
    sl_json_tree *tree = sl_json_tree_under(cx->json_layouts, under);
    sl_json_layout *layout = &tree->root;
    for (sl_json_layout *longer; *token != '}' && (longer = follow_key(r, layout, token));) {
        layout = longer;
        token = read_member(r, layout->key.head, depth);
        if (!token)
            return false;
    }
    if (SL_LIKELY(*token == '}' && layout->shape))
        return make_record(r, layout);
    return read_new_object(r, tree, layout, token, depth);
}

/* ---- Whole texts. ---- */

static bool read_text(reader *r, sl_value *out) {
    if (!make_room(r, 0))
        return false;
    /* Conversions and escapes count their steps unchecked, between the checks of two windows. */
    bool ok = read_value(r, sl_json_take(&r->tokens), 0, 0) && sl_spend(r->cx, SL_STEPS_PER_VISIT);
    if (ok) {
        const char *token = sl_json_take(&r->tokens);
        ok = (token == sl_json_no_token && !r->tokens.failed) ||
             sl_json_fail_expected(&r->tokens, token, "the end of the text");
    }
    if (ok)
        *out = *--r->top;
    sl_release_all(r->cx, values_of(&r->parser->values), stack_height(r));
    pop_keys(r, 0);
    return ok;
}

static sl_json_parser *parser_of(sl_ctx *cx) {
    if (cx->workspace->json_parser)
        return cx->workspace->json_parser;
    sl_json_parser *parser = calloc(1, sizeof *parser);
    if (!parser || !(parser->index = sl_json_index_new(SL_JSON_WINDOW_BYTES))) {
        free(parser);
        sl_error_no_memory(&cx->error);
        return NULL;
    }
    return cx->workspace->json_parser = parser;
}

/* Frees each buffer that has failed, or has room for `least_freed` bytes. */
static void free_buffers(sl_json_parser *parser, size_t least_freed) {
    sl_buf *buffers[] = {&parser->padded, &parser->values, &parser->keys, &parser->key_tokens};
    for (size_t i = 0; i < SL_COUNT(buffers); i++)
        if (buffers[i]->capacity >= least_freed || buffers[i]->failed)
            sl_buf_free(buffers[i]);
}

static bool pad(sl_ctx *cx, sl_buf *padded, sl_str *text) {
    padded->length = 0;
    if (!reserve(cx, padded, text->length + SL_JSON_PADDING))
        return false;
    sl_buf_add(padded, *text);
    memset(padded->bytes + text->length, ' ', SL_JSON_PADDING);
    text->bytes = padded->bytes;
    return true;
}

bool sl_json_read(sl_ctx *cx, sl_str text, unsigned flags, sl_value *out) {
    if (text.length > UINT32_MAX)
        return sl_fail(cx, SL_FAULT_LIMIT, "a JSON text must be shorter than 4 GiB");
    sl_json_parser *parser = parser_of(cx);
    if (!parser)
        return false;
    if (!sl_json_index_prepare(parser->index, text.length))
        return sl_fail(cx, SL_FAULT_SYSTEM,
                       "cannot load " SIMDJSON_SONAME "; install the package libsimdjson-dev");
    bool ok = ((flags & SL_JSON_PADDED) && text.length > 0) || pad(cx, &parser->padded, &text);
    if (ok) {
        reader r = {.tokens = sl_json_tokens_of(cx, parser->index, text),
                    .cx = cx,
                    .parser = parser,
                    .unique_keys = flags & SL_JSON_UNIQUE_KEYS,
                    .rounds = flags & SL_JSON_ROUNDED};
        ok = read_text(&r, out);
    }
    free_buffers(parser, KEPT_BYTES + 1);
    return ok;
}

void sl_json_parser_free(sl_json_parser *parser) {
    free_buffers(parser, 0);
    sl_json_index_free(parser->index);
    free(parser);
}
