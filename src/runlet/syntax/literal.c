/* literal.c: numbers, strings and objects. */
#include <math.h>
#include <unistr.h>

#include "base/table.h"
#include "runlet/syntax/parser.h"
#include "value/json.h"

static void read_integer(rl_parser *p, rl_expr *expr) {
    sl_str digits = rl_text(p, expr->span);
    int64_t value = 0;
    for (size_t i = 0; i < digits.length; i++) {
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, digits.bytes[i] - '0', &value)) {
            rl_note(&p->bad_numbers, &RL2301, expr->span,
                    "%.*s is above 9223372036854775807, the largest Integer; write an "
                    "identifier as a string, or add `.0` for an inexact Number",
                    SL_STR_ARG(rl_excerpt(p, expr->span)));
            value = INT64_MAX;
            break;
        }
    }
    expr->as.integer = value;
}

static void read_decimal(rl_parser *p, rl_expr *expr) {
    sl_str text = rl_text(p, expr->span);
    char last = text.bytes[text.length - 1];
    bool is_whole = last >= '0' && last <= '9';
    double value = is_whole ? sl_number_from_text(text) : 0;
    if (is_whole && isfinite(value))
        expr->as.number = value;
    else
        rl_note(&p->bad_numbers, &RL2302, expr->span, "%.*s %s",
                SL_STR_ARG(rl_excerpt(p, expr->span)),
                is_whole ? "is too large: a Number is below about 1.8e308"
                         : "has no digits in its exponent, as `1e6` has");
}

rl_expr *rl_parse_number(rl_parser *p) {
    bool is_integer = rl_at(p, RL_TOKEN_INTEGER);
    rl_expr *expr = rl_new_expr(p, is_integer ? RL_EXPR_INTEGER : RL_EXPR_NUMBER, p->token.span);
    if (!expr)
        return NULL;
    if (is_integer)
        read_integer(p, expr);
    else
        read_decimal(p, expr);
    rl_advance(p);
    return expr;
}

enum {
    UNIT_ESCAPE_BYTES = sizeof "\\uXXXX" - 1,
    NO_UNIT = 0x10000
};

/* The UTF-16 unit of the `\uXXXX` at `at`. The closing quote is no digit, so it ends the reading.
 */
static uint32_t read_unit(const char *at) {
    static const char digits[] = "0123456789abcdef";
    if (at[0] != '\\' || at[1] != 'u')
        return NO_UNIT;
    uint32_t unit = 0;
    for (int i = 2; i < UNIT_ESCAPE_BYTES; i++) {
        int lower = at[i] >= 'A' && at[i] <= 'F' ? at[i] - 'A' + 'a' : at[i];
        const char *digit = memchr(digits, lower, sizeof digits - 1);
        if (!digit)
            return NO_UNIT;
        unit = unit * 16 + (uint32_t)(digit - digits);
    }
    return unit;
}

/* These take the escape or character at *at in the string in hand, and write its meaning at *out.
 */

static bool unescape_unicode(rl_parser *p, uint32_t *at, char **out) {
    const char *text = p->source->text.bytes;
    uint32_t character = read_unit(text + *at);
    if (character == NO_UNIT) {
        rl_refuse(p, &RL1003, p->token.span,
                  "this string has a `\\u` without four hex digits, as in `\\u00e9`; for a "
                  "backslash and a `u`, write `\\\\u`");
        rl_offer(p, (sl_span){*at, *at + 2}, "\\\\u", "keep the backslash");
        return false;
    }
    sl_span escape = {*at, *at + UNIT_ESCAPE_BYTES};
    uint32_t second = character >> 10 == 0xD800 >> 10 ? read_unit(text + escape.end) : NO_UNIT;
    if (second >> 10 == 0xDC00 >> 10) {
        character = 0x10000 + ((character & 0x3FF) << 10) + (second & 0x3FF);
        escape.end += UNIT_ESCAPE_BYTES;
    }
    int size = u8_uctomb((uint8_t *)*out, character, 4);
    if (size < 0) {
        rl_refuse(p, &RL1003, p->token.span,
                  "this string has `%.*s`, half of a surrogate pair; give both halves, or the "
                  "character itself",
                  SL_STR_ARG(rl_text(p, escape)));
        rl_offer(p, escape, "\\ufffd", "use the replacement character");
        return false;
    }
    *at = escape.end;
    *out += size;
    return true;
}

static bool unescape(rl_parser *p, uint32_t *at, char **out) {
    static const char letters[] = "\"'\\/bfnrt", meanings[] = "\"'\\/\b\f\n\r\t";
    char next = p->source->text.bytes[*at + 1];
    if (next == 'u')
        return unescape_unicode(p, at, out);
    const char *letter = memchr(letters, next, sizeof letters - 1);
    *(*out)++ = (char)(letter ? meanings[letter - letters] : '\\');
    *at += letter ? 2 : 1;
    return true;
}

static bool copy_raw(rl_parser *p, uint32_t *at, char **out) {
    const char *text = p->source->text.bytes + *at;
    unsigned char byte = (unsigned char)text[0];
    if (byte == '\b') { /* most likely a pattern's `\b`, sent in JSON with too few backslashes */
        rl_refuse(
            p, &RL1003, p->token.span,
            "this string holds a backspace, U+0008; write it as `\\b`, or write `\\\\b` for a "
            "word boundary in a pattern");
        rl_offer(p, (sl_span){*at, *at + 1}, "\\b", "escape it");
        return false;
    }
    if (byte < ' ' && byte != '\n' && byte != '\r' && byte != '\t') {
        rl_refuse(p, &RL1003, p->token.span,
                  "this string holds the control character U+%04X; write it as `\\u%04x`", byte,
                  byte);
        rl_offer(p, (sl_span){*at, *at + 1}, sl_arena_printf(p->arena, "\\u%04x", byte),
                 "escape it");
        return false;
    }
    if (byte != '\r' || text[1] != '\n')
        *(*out)++ = text[0];
    ++*at;
    return true;
}

static bool decode(rl_parser *p, sl_span contents, sl_str *string) {
    /* No escape is shorter than what it means. */
    char *bytes = sl_arena_take(p->arena, contents.end - contents.start), *out = bytes;
    if (!bytes)
        return false;
    for (uint32_t at = contents.start; at < contents.end;)
        if (!(p->source->text.bytes[at] == '\\' ? unescape(p, &at, &out) : copy_raw(p, &at, &out)))
            return false;
    *string = (sl_str){bytes, (size_t)(out - bytes)};
    return true;
}

static rl_expr *take_as_string(rl_parser *p, sl_str string) {
    rl_expr *expr = rl_new_expr(p, RL_EXPR_STRING, p->token.span);
    if (expr)
        expr->as.string = string;
    rl_advance(p);
    return expr;
}

rl_expr *rl_parse_string(rl_parser *p) {
    sl_span contents = {p->token.span.start + 1, p->token.span.end - 1};
    sl_str string = rl_text(p, contents);
    if (rl_at(p, RL_TOKEN_ESCAPED_STRING) && !decode(p, contents, &string))
        return NULL;
    return take_as_string(p, string);
}

rl_expr *rl_parse_word_as_string(rl_parser *p) {
    return take_as_string(p, rl_text(p, p->token.span));
}

static rl_expr *parse_key(rl_parser *p) {
    if (rl_at(p, RL_TOKEN_NAME) || rl_token_is_reserved(p->token))
        return rl_parse_word_as_string(p);
    if (rl_token_is_string(p->token))
        return rl_parse_string(p);
    if (rl_at(p, RL_TOKEN_OPEN_SQUARE)) {
        rl_token outer = rl_open(p);
        rl_expr *key = rl_parse_expression(p);
        return key && rl_close(p, outer, false) ? key : NULL;
    }
    rl_refuse_token(p, &RL1008, "`}` or a key, which is a name, a string or `[expression]`");
    return NULL;
}

static bool parse_entry(rl_parser *p, rl_entry *entry) {
    rl_token first = p->token;
    *entry = (rl_entry){.key = parse_key(p), .is_computed = first.kind == RL_TOKEN_OPEN_SQUARE};
    if (!entry->key)
        return false;
    if (rl_accept(p, RL_TOKEN_COLON)) {
        entry->value = rl_parse_expression(p);
    } else if (first.kind == RL_TOKEN_NAME &&
               rl_token_is_in(p->token, RL_TOKEN_BIT(COMMA) | RL_TOKEN_BIT(CLOSE_BRACE) |
                                            RL_TOKEN_BIT(SEPARATOR) | RL_TOKEN_BIT(END))) {
        entry->value = rl_new_expr(p, RL_EXPR_NAME, first.span);
        if (entry->value)
            entry->value->as.name.text = entry->key->as.string;
    } else if (first.kind == RL_TOKEN_RETURN) {
        rl_refuse(p, &RL1008, p->token.span,
                  "this `{` starts an object, so `return` cannot stand in it: only `if`, `for`, "
                  "`fold`, `after` and `boundary` take a block, after their header");
    } else if (rl_refuse_token(p, &RL1008,
                               "`:` after the key (quote a key that is not one name, as in "
                               "`{ \"a-b\": 1 }`, and compute one as in `{ [x.id]: 1 }`)") &&
               rl_at(p, RL_TOKEN_ASSIGN)) {
        rl_offer(p, (sl_span){p->consumed_end, p->token.span.end}, ":", "replace `=` with `:`");
    }
    return entry->value != NULL;
}

/* Whether the object's last key is the same as an earlier one. The first keys are searched in
 * order, which for most objects is much cheaper than a table; `later_keys` holds the others. */
static bool repeats_key(rl_parser *p, const rl_expr *object, sl_table *later_keys) {
    enum {
        SEARCHED_KEYS = 32
    };
    const rl_entry *entries = object->as.entries.items;
    uint32_t last = object->as.entries.count - 1;
    rl_expr *key = entries[last].key;
    for (uint32_t i = 0; i < last && i < SEARCHED_KEYS; i++)
        if (!entries[i].is_computed && sl_str_equal(entries[i].key->as.string, key->as.string))
            return true;
    void **slot = last < SEARCHED_KEYS ? NULL : sl_table_slot(p->arena, later_keys, key->as.string);
    if (slot && !*slot)
        *slot = key;
    return slot && *slot != key;
}

rl_expr *rl_parse_object(rl_parser *p) {
    rl_expr *object = rl_new_expr(p, RL_EXPR_OBJECT, p->token.span);
    if (!object)
        return NULL;
    sl_table later_keys = {0};
    rl_token outer = rl_open(p);
    uint32_t previous_end = p->consumed_end;
    do {
        rl_accept(p, RL_TOKEN_SEPARATOR);
        if (rl_at_closer(p))
            break;
        rl_entry entry;
        if (!parse_entry(p, &entry) || !SL_PUSH(p->arena, &object->as.entries, entry))
            return NULL;
        if (!entry.is_computed && repeats_key(p, object, &later_keys)) {
            sl_diag *diag = rl_note(&p->ambiguities, &RL2203, entry.key->span,
                                    "the key `%.*s` is written twice in this object",
                                    SL_STR_ARG(rl_excerpt(p, entry.key->span)));
            sl_diag_fix(&p->ambiguities, diag, rl_span_from(p, previous_end), SL_STR(""),
                        "delete this entry");
        }
        previous_end = p->consumed_end;
        rl_accept(p, RL_TOKEN_SEPARATOR);
    } while (rl_accept(p, RL_TOKEN_COMMA));
    if (rl_at(p, RL_TOKEN_FOR) && p->previous.kind != RL_TOKEN_SEPARATOR) {
        rl_refuse(p, &RL1008, p->token.span,
                  "there are no comprehensions: build the object with `fold o = {} for x in xs { "
                  "return o + { [key]: value } }`");
        return NULL;
    }
    object->span.end = p->token.span.end;
    return rl_close(p, outer, true) ? object : NULL;
}
