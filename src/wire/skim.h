/* skim.h: follows JSON text by its quotes and brackets alone, so that one bad or huge value hides
 * none of its neighbours. Nothing here allocates, or proves anything valid. */
#ifndef SL_WIRE_SKIM_H
#define SL_WIRE_SKIM_H

#include "base/str.h"

/* Whether raw text, which may be absent, starts with this quote or bracket. */
static inline bool sl_skim_opens_with(sl_str raw, char opener) {
    return raw.length > 0 && raw.bytes[0] == opener;
}

/* Whether a member was found, and is not null. */
static inline bool sl_skim_is_given(sl_str raw) {
    return raw.length > 0 && !sl_str_equal(raw, SL_STR("null"));
}

sl_str sl_skim_trim(sl_str text);

/* What lies between the brackets of an array; nothing if `raw` is not one. */
sl_str sl_skim_items(sl_str raw);

/* Takes the first of those items off; false if none is left. */
bool sl_skim_next(sl_str *items, sl_str *item);

typedef struct sl_skim_place {
    size_t depth;
    bool is_in_string, is_escaped;
} sl_skim_place;

enum {
    SL_OUTLINE_SIZE = 1024
};

/* The top level of a text too long to hold: inner objects and arrays are emptied, and long strings
 * cut. A zeroed sl_outline is ready. */
typedef struct sl_outline {
    sl_skim_place place;
    size_t string_length, length;
    bool is_cutting;
    char text[SL_OUTLINE_SIZE];
} sl_outline;

void sl_outline_add(sl_outline *outline, sl_str piece);

#endif
