/* reader.h: the parser's place in a pattern, and the reading of whatever matches one character. */
#ifndef SL_VALUE_REGEX_READER_H
#define SL_VALUE_REGEX_READER_H

#include "value/regex/tree.h"

enum {
    SL_RE_END = SL_RE_LAST_CODE_POINT + 1 /* what lies beyond the last character */
};

/* In the order of SL_RE_FLAG_LETTERS. */
typedef enum sl_re_flag {
    SL_RE_IGNORE_CASE = 1,
    SL_RE_MULTI_LINE = 2,
    SL_RE_DOT_ALL = 4,
    SL_RE_VERBOSE = 8,
    SL_RE_SWAP_GREED = 16,
    SL_RE_UNICODE = 32
} sl_re_flag;

#define SL_RE_FLAG_LETTERS "imsxUu"

typedef struct sl_re_reader {
    sl_error *error;
    sl_arena *arena;
    sl_re_tree *tree;
    sl_str pattern;
    size_t at;
    unsigned flags, depth;
} sl_re_reader;

ucs4_t sl_re_peek(const sl_re_reader *reader);
ucs4_t sl_re_take(sl_re_reader *reader);
bool sl_re_sees(const sl_re_reader *reader, const char *text);
bool sl_re_accept(sl_re_reader *reader, const char *text);

/* Passes white space and comments, if the flag x is on. */
void sl_re_skip_blanks(sl_re_reader *reader);

/* Refuses what lies between `start` and the reader's place. Returns false. */
bool sl_re_refuse_from(sl_re_reader *reader, size_t start, const char *reason);

/* Goes one level into the group or class at `start`. The caller lowers `depth` again. */
bool sl_re_descend(sl_re_reader *reader, size_t start);

/* Reads a literal, `.`, an escape or a class. NULL on failure. */
const sl_re_set *sl_re_read_set(sl_re_reader *reader);

#endif
