/* json.h: values from and to JSON text. */
#ifndef SL_VALUE_JSON_H
#define SL_VALUE_JSON_H

#include "base/buf.h"
#include "value/value.h"

enum {
    SL_JSON_READ_DEPTH = 128,
    SL_JSON_WRITE_DEPTH = 256,
    SL_JSON_PADDING = 64, /* readable bytes that follow a padded text; their contents are free */
    SL_NUMBER_TEXT_SIZE = 32
};

typedef enum sl_json_flags {
    SL_JSON_PADDED = 1,      /* spares a copy */
    SL_JSON_UNIQUE_KEYS = 2, /* refuse a repeated key, where otherwise the last wins */
    SL_JSON_ROUNDED = 4      /* an integer beyond 64 bits does not keep its digits */
} sl_json_flags;

/* Reads strict JSON. Bad text is SL_FAULT_JSON, with the cause, line and column in the message. */
bool sl_json_read(sl_ctx *cx, sl_str text, unsigned flags, sl_value *out);

/* Turns comments and trailing commas into spaces, so that lines keep their numbers. Gives whether
 * there were any. Call it once a strict read has failed, and clean text pays nothing for it. */
bool sl_json_blank_extensions(char *text, size_t length);

/* A row of a table of the members to look for in a message. A row comes after its parent. */
typedef struct sl_json_member {
    int parent; /* the row of the object that holds it, or SL_JSON_TOP */
    sl_str key;
} sl_json_member;

enum {
    SL_JSON_TOP = -1
};

/* The row SL_JSON_MEMBER(RESULT, "content") stands for result.content, if RESULT is the row of
 * SL_JSON_MEMBER(SL_JSON_TOP, "result"). */
#define SL_JSON_MEMBER(parent, key)                                                                \
    {                                                                                              \
        parent, {                                                                                  \
            key, sizeof(key) - 1                                                                   \
        }                                                                                          \
    }

/* Sets found[i] to the raw text of the value of members[i], or to {NULL, 0} if it is absent, in one
 * pass that allocates nothing and needs no padding. Give any of them to sl_json_read, in any order
 * and with any context; a part of a padded text is padded. Of repeated keys the last wins.
 * Values are passed over by their quotes and brackets alone, so a deep or malformed one hides no
 * other, and only sl_json_read proves one valid. Gives false if even so the text is not one object;
 * `found` then has the members that came before the damage. */
bool sl_json_locate(sl_str text, const sl_json_member *members, size_t count, sl_str *found);

/* Whether the raw text of a value is this string, however it is escaped. */
bool sl_json_is_string(sl_str raw, sl_str string);

/* Whether the raw text of a value is an Integer, and if so which. */
bool sl_json_to_integer(sl_str raw, int64_t *out);

/* Appends the value with sorted keys and no white space. The text counts against the memory limit.
 * Bytes, or nesting beyond SL_JSON_WRITE_DEPTH, is SL_FAULT_NO_TEXT. On failure `out` has its old
 * length. */
bool sl_json_write(sl_ctx *cx, sl_buf *out, sl_value value);

/* Likewise, but the Number 2 is `2.0`, so that it does not read back as an Integer. */
bool sl_json_write_exact(sl_ctx *cx, sl_buf *out, sl_value value);

/* Appends a JSON string. `text` is UTF-8. */
void sl_json_write_string(sl_buf *out, sl_str text);

/* The JSON of a value as a String. */
bool sl_json_encode(sl_ctx *cx, sl_value value, sl_value *out);

/* Appends the start of the value's JSON, about `limit` bytes and then "…" if there is more, for
 * messages. Takes time by `limit` alone, charges nothing, and works for every value. */
void sl_json_preview(sl_buf *out, sl_value value, size_t limit);

/* These write into `room`, and give the part used. A Number prints as in ECMAScript. */
sl_str sl_integer_text(int64_t integer, char room[SL_NUMBER_TEXT_SIZE]);
sl_str sl_number_text(double number, char room[SL_NUMBER_TEXT_SIZE]);

/* The double nearest to a decimal that the caller has checked, in any locale; may be infinite. */
double sl_number_from_text(sl_str decimal);

void sl_json_parser_free(struct sl_json_parser *parser);

#endif
