#include "value/regex/alphabet.h"

#include <unistr.h>

enum {
    KNOWN_COUNT = 2048,
    STEPS_PER_SET = 8,
    STEPS_PER_CHARACTER = 200 /* besides its sets */
};

static void add_symbol(sl_re_symbols *symbols, unsigned symbol) {
    symbols->bits[symbol / 64] |= (uint64_t)1 << symbol % 64;
}

static void define(sl_re_alphabet *alphabet, unsigned symbol, ucs4_t point) {
    sl_re_cases cases = sl_re_cases_of(point);
    add_symbol(&alphabet->used, symbol);
    for (size_t i = 0; i < alphabet->tree->sets.count; i++) {
        if (sl_re_set_has(alphabet->tree->sets.items[i], &cases)) {
            add_symbol(&alphabet->of_set[i], symbol);
            add_symbol(&alphabet->matched, symbol);
        }
    }
}

static bool init(sl_re_alphabet *alphabet, sl_arena *arena, const sl_re_tree *tree) {
    *alphabet = (sl_re_alphabet){.tree = tree};
    alphabet->of_set = SL_NEW_ARRAY(arena, sl_re_symbols, tree->sets.count + 1);
    return alphabet->of_set;
}

bool sl_re_alphabet_init_ascii(sl_re_alphabet *alphabet, sl_arena *arena, const sl_re_tree *tree) {
    if (!init(alphabet, arena, tree))
        return false;
    for (unsigned symbol = 0; symbol < 0x80; symbol++)
        define(alphabet, symbol, symbol);
    return true;
}

bool sl_re_alphabet_init_growing(sl_re_alphabet *alphabet, sl_arena *arena,
                                 const sl_re_tree *tree) {
    if (!init(alphabet, arena, tree))
        return false;
    alphabet->known = sl_arena_take(arena, KNOWN_COUNT * sizeof *alphabet->known);
    if (alphabet->known)
        sl_re_alphabet_clear(alphabet);
    return alphabet->known;
}

void sl_re_alphabet_clear(sl_re_alphabet *alphabet) {
    alphabet->used = alphabet->matched = (sl_re_symbols){{0}};
    memset(alphabet->of_set, 0, alphabet->tree->sets.count * sizeof *alphabet->of_set);
    memset(alphabet->known, 0xFF, KNOWN_COUNT * sizeof *alphabet->known);
}

/* The symbols that RE2's assertions treat as they should treat this character. */
static sl_re_symbols fitting_symbols(const sl_re_tree *tree, ucs4_t point) {
    static const sl_re_symbols line_feed = {{1 << '\n'}};
    static const sl_re_symbols words = {{0x03FF000000000000, 0x07FFFFFE87FFFFFE}};
    if (point == '\n')
        return line_feed;
    if (tree->has_word_boundary && sl_re_is_word(point))
        return words;
    sl_re_symbols others;
    for (size_t i = 0; i < SL_COUNT(others.bits); i++)
        others.bits[i] = ~(line_feed.bits[i] | (tree->has_word_boundary ? words.bits[i] : 0));
    return others;
}

static unsigned first_symbol(const sl_re_symbols *symbols) {
    for (unsigned i = 0; i < SL_COUNT(symbols->bits); i++)
        if (symbols->bits[i])
            return i * 64 + (unsigned)__builtin_ctzll(symbols->bits[i]);
    return SL_RE_NO_SYMBOL;
}

/* Keeps those of `symbols` that are in `others`, or those that are not. */
static void narrow(sl_re_symbols *symbols, const sl_re_symbols *others, bool inside) {
    for (size_t i = 0; i < SL_COUNT(symbols->bits); i++)
        symbols->bits[i] &= inside ? others->bits[i] : ~others->bits[i];
}

static unsigned find_or_define(sl_re_alphabet *alphabet, ucs4_t point) {
    const sl_re_tree *tree = alphabet->tree;
    sl_re_cases cases = sl_re_cases_of(point);
    sl_re_symbols unused = fitting_symbols(tree, point), alike = unused;
    narrow(&unused, &alphabet->used, false);
    narrow(&alike, &alphabet->used, true);
    for (size_t i = 0; i < tree->sets.count; i++)
        narrow(&alike, &alphabet->of_set[i], sl_re_set_has(tree->sets.items[i], &cases));
    unsigned symbol = first_symbol(&alike);
    if (symbol == SL_RE_NO_SYMBOL) {
        symbol = first_symbol(&unused);
        if (symbol != SL_RE_NO_SYMBOL)
            define(alphabet, symbol, point);
    }
    return symbol;
}

size_t sl_re_alphabet_spell(sl_re_alphabet *alphabet, sl_str text, char *symbols,
                            size_t *symbol_count, int64_t *steps_left) {
    const uint8_t *bytes = (const uint8_t *)text.bytes;
    size_t at = 0, count = 0;
    while (at < text.length) {
        ucs4_t point;
        size_t width = (size_t)u8_mbtouc_unsafe(&point, bytes + at, text.length - at);
        uint32_t *known = &alphabet->known[point % KNOWN_COUNT];
        if (SL_UNLIKELY(*known >> 8 != point)) {
            *steps_left -= STEPS_PER_CHARACTER + STEPS_PER_SET * alphabet->tree->test_count;
            unsigned symbol = *steps_left < 0 ? SL_RE_NO_SYMBOL : find_or_define(alphabet, point);
            if (symbol == SL_RE_NO_SYMBOL)
                break;
            *known = point << 8 | symbol;
        }
        symbols[count++] = (char)*known;
        at += width;
    }
    *symbol_count = count;
    return at;
}
