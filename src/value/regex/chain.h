/* chain.h: matches the patterns that never have to choose, by table lookups alone.
 * A chain is a row of greedily repeated classes, none of which could take a character that what
 * follows it needs: `[^0-9]`, `\s*,\s*`, `^(\w+)@([a-z.]+)$`, or plain text. Most everyday patterns
 * are chains, and on short subjects a call into RE2 costs several times the whole match. */
#ifndef SL_VALUE_REGEX_CHAIN_H
#define SL_VALUE_REGEX_CHAIN_H

#include "value/regex/alphabet.h"
#include "value/regex/re2.h"

enum {
    SL_RE_LINKS_MAX = 32,
    SL_RE_CHAIN_GROUPS_MAX = 16
};

typedef struct sl_re_chain {
    uint32_t link_count;
    bool at_start, at_end;
    uint32_t first_links; /* a bit for each link that a match can start in; 0 if it can be empty */
    int first_symbol;     /* the only one that a match can start with, or -1 */
    struct sl_re_link {
        uint32_t min, max;
    } links[SL_RE_LINKS_MAX];
    sl_re_span groups[SL_RE_CHAIN_GROUPS_MAX]; /* the links of each; group 0 has them all */
    uint32_t links_of[SL_RE_SYMBOL_COUNT];     /* a bit for each link that takes the symbol */
} sl_re_chain;

typedef enum sl_re_outcome {
    SL_RE_NO_MATCH,
    SL_RE_MATCH,
    SL_RE_GAVE_UP /* false starts were making the search quadratic */
} sl_re_outcome;

/* False if the alphabet's pattern is not a chain. */
bool sl_re_chain_init(sl_re_chain *chain, const sl_re_alphabet *alphabet);

/* Looks for the first match at or after *at, and moves *at as far as it has read. Its work is
 * linear in that distance. */
sl_re_outcome sl_re_chain_find(const sl_re_chain *chain, sl_str symbols, size_t *at,
                               sl_re_span *spans, size_t span_count);

#endif
