/* alphabet.h: one byte, a *symbol*, for each kind of character that a pattern can tell apart.
 *
 * The matchers see only symbols. An ASCII subject is its own symbols. Any other is first spelt in
 * an alphabet that grows as new kinds of character turn up. This keeps Unicode classes as small
 * as ASCII ones. And it makes RE2's ASCII `\b` right, because a word character is then given an
 * ASCII word character as its symbol. */
#ifndef SL_VALUE_REGEX_ALPHABET_H
#define SL_VALUE_REGEX_ALPHABET_H

#include "value/regex/tree.h"

enum {
    SL_RE_SYMBOL_COUNT = 256,
    SL_RE_NO_SYMBOL = 0xFF /* stands for no character */
};

typedef struct sl_re_symbols {
    uint64_t bits[SL_RE_SYMBOL_COUNT / 64];
} sl_re_symbols;

static inline bool sl_re_symbols_have(const sl_re_symbols *symbols, unsigned symbol) {
    return symbols->bits[symbol / 64] >> symbol % 64 & 1;
}

typedef struct sl_re_alphabet {
    const sl_re_tree *tree;
    sl_re_symbols used;
    sl_re_symbols matched; /* by at least one set */
    sl_re_symbols *of_set; /* the members of each of the tree's sets */
    uint32_t *known;       /* recent code points above their symbols; NULL if ASCII */
} sl_re_alphabet;

/* These give false if there is no memory. */
bool sl_re_alphabet_init_ascii(sl_re_alphabet *alphabet, sl_arena *arena, const sl_re_tree *tree);
bool sl_re_alphabet_init_growing(sl_re_alphabet *alphabet, sl_arena *arena, const sl_re_tree *tree);

/* Makes a growing alphabet forget all it has met. */
void sl_re_alphabet_clear(sl_re_alphabet *alphabet);

/* Writes a symbol for each code point of `text`, and takes the work from *steps_left. Gives the
 * bytes of text done, which is short if the steps or the symbols have run out. */
size_t sl_re_alphabet_spell(sl_re_alphabet *alphabet, sl_str text, char *symbols,
                            size_t *symbol_count, int64_t *steps_left);

#endif
