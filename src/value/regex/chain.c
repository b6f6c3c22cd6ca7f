#include "value/regex/chain.h"

enum {
    /* False starts may read this many symbols, and this many more for each one passed. */
    FREE_WASTE = 64,
    WASTE_PER_SYMBOL = 4
};

static bool add_link(sl_re_chain *chain, const sl_re_symbols *members, uint32_t min, uint32_t max) {
    if (chain->link_count == SL_RE_LINKS_MAX || chain->at_end)
        return false;
    for (unsigned symbol = 0; symbol < SL_RE_SYMBOL_COUNT; symbol++)
        chain->links_of[symbol] |= (uint32_t)sl_re_symbols_have(members, symbol)
                                   << chain->link_count;
    chain->links[chain->link_count++] = (struct sl_re_link){min, max};
    return true;
}

static bool add_node(sl_re_chain *chain, const sl_re_alphabet *alphabet, const sl_re_node *node) {
    switch (node->kind) {
    case SL_RE_CHARACTER:
        return add_link(chain, &alphabet->of_set[node->as.set], 1, 1);
    case SL_RE_REPEAT:
        return node->child->kind == SL_RE_CHARACTER && !node->as.repeat.lazy &&
               add_link(chain, &alphabet->of_set[node->child->as.set], node->as.repeat.min,
                        node->as.repeat.max);
    case SL_RE_ASSERTION:
        chain->at_start |= node->as.assertion == SL_RE_TEXT_START;
        chain->at_end |= node->as.assertion == SL_RE_TEXT_END;
        return node->as.assertion == SL_RE_TEXT_END ||
               (node->as.assertion == SL_RE_TEXT_START && chain->link_count == 0);
    case SL_RE_CAPTURE:
        chain->groups[node->as.group].start = chain->link_count;
        if (!add_node(chain, alphabet, node->child))
            return false;
        chain->groups[node->as.group].end = chain->link_count;
        return true;
    case SL_RE_SEQUENCE:
        for (const sl_re_node *child = node->child; child; child = child->next)
            if (!add_node(chain, alphabet, child))
                return false;
        return true;
    default:
        return false;
    }
}

/* A bit for each link from `first` on that can take the next symbol. */
static uint32_t next_links(const sl_re_chain *chain, uint32_t first, bool *needs_symbol) {
    uint32_t links = 0;
    *needs_symbol = false;
    for (uint32_t i = first; i < chain->link_count && !*needs_symbol; i++) {
        links |= 1U << i;
        *needs_symbol = chain->links[i].min > 0;
    }
    return links;
}

static bool never_chooses(const sl_re_chain *chain) {
    for (uint32_t i = 0; i < chain->link_count; i++) {
        if (chain->links[i].min == chain->links[i].max)
            continue;
        bool needs_symbol;
        uint32_t rivals = next_links(chain, i + 1, &needs_symbol);
        for (unsigned symbol = 0; symbol < SL_RE_SYMBOL_COUNT; symbol++)
            if ((chain->links_of[symbol] >> i & 1) && (chain->links_of[symbol] & rivals))
                return false;
    }
    return true;
}

static int only_symbol_of(const sl_re_chain *chain, uint32_t links) {
    int found = -1;
    for (int symbol = 0; symbol < SL_RE_SYMBOL_COUNT; symbol++) {
        if (!(chain->links_of[symbol] & links))
            continue;
        if (found >= 0)
            return -1;
        found = symbol;
    }
    return found;
}

bool sl_re_chain_init(sl_re_chain *chain, const sl_re_alphabet *alphabet) {
    *chain = (sl_re_chain){0};
    if (alphabet->tree->group_count >= SL_RE_CHAIN_GROUPS_MAX ||
        !add_node(chain, alphabet, alphabet->tree->root) || !never_chooses(chain))
        return false;
    bool needs_symbol;
    uint32_t first_links = next_links(chain, 0, &needs_symbol);
    chain->first_links = needs_symbol && !chain->at_start ? first_links : 0;
    chain->first_symbol = only_symbol_of(chain, chain->first_links);
    chain->groups[0].end = chain->link_count;
    return true;
}

/* The first place at or after `at` where a match could start, or else the end. */
static size_t next_start(const sl_re_chain *chain, const uint8_t *text, size_t length, size_t at) {
    if (chain->first_symbol >= 0) {
        const uint8_t *found = memchr(text + at, chain->first_symbol, length - at);
        return found ? (size_t)(found - text) : length;
    }
    while (chain->first_links && at < length && !(chain->links_of[text[at]] & chain->first_links))
        at++;
    return at;
}

/* Matches from *at, which it moves as far as it gets. Notes where each link starts. */
static bool follow(const sl_re_chain *chain, const uint8_t *text, size_t length, size_t *at,
                   uint32_t *starts) {
    size_t place = *at;
    for (uint32_t i = 0; i < chain->link_count; i++) {
        struct sl_re_link link = chain->links[i];
        size_t start = place, limit = length - start < link.max ? length : start + link.max;
        starts[i] = (uint32_t)start;
        while (place < limit && (chain->links_of[text[place]] & 1U << i))
            place++;
        *at = place;
        if (place - start < link.min)
            return false;
    }
    starts[chain->link_count] = (uint32_t)place;
    return !chain->at_end || place == length;
}

sl_re_outcome sl_re_chain_find(const sl_re_chain *chain, sl_str symbols, size_t *at,
                               sl_re_span *spans, size_t span_count) {
    const uint8_t *text = (const uint8_t *)symbols.bytes;
    uint32_t starts[SL_RE_LINKS_MAX + 1];
    size_t from = *at, waste = 0, last_start = chain->at_start ? 0 : symbols.length;
    for (size_t start = from; start <= last_start; start++) {
        start = next_start(chain, text, symbols.length, start);
        size_t end = start;
        bool matched = follow(chain, text, symbols.length, &end, starts);
        *at = end > *at ? end : *at;
        if (matched) {
            for (size_t i = 0; i < span_count; i++)
                spans[i] =
                    (sl_re_span){starts[chain->groups[i].start], starts[chain->groups[i].end]};
            return SL_RE_MATCH;
        }
        waste += end - start;
        if (start < last_start && waste > FREE_WASTE + WASTE_PER_SYMBOL * (start - from))
            return SL_RE_GAVE_UP;
    }
    return SL_RE_NO_MATCH;
}
