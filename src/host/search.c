#include "host/search.h"

#include <math.h>

#include "host/listing.h"
#include "host/printable.h"
#include "runlet/intrinsics/intrinsics.h"

enum {
    QUERY_BYTES = 400,
    SEARCHED_BYTES = 2000, /* of a description */
    SHOWN_IN_FULL = 8,
    SHOWN_BYTES = 8000,
    SHOWN_BY_NAME = 40,
    NAME_BYTES = 200
};

/* A rare word counts for more than a common one, and then by where it is found. */
static const double in_name = 4, in_description = 1, as_whole_name = 1000;
/* The model has seen the intrinsics in the primer, and is more likely after a tool. */
static const double intrinsic_share = 0.5;

typedef struct candidate {
    sl_str name, description;
    sl_tool *tool; /* or else: */
    const sl_native *intrinsic;
    double score, hit;
} candidate;

typedef SL_VEC(candidate) candidates;

static bool is_upper(char byte) {
    return byte >= 'A' && byte <= 'Z';
}

static int folded(char byte) {
    return is_upper(byte) ? byte - 'A' + 'a' : byte;
}

static bool is_word_byte(char byte) {
    return (folded(byte) >= 'a' && folded(byte) <= 'z') || (byte >= '0' && byte <= '9') ||
           (byte & 0x80);
}

/* Words end at punctuation, and before the capital in camelCase. */
static bool next_word(sl_str text, size_t *at, sl_str *word) {
    while (*at < text.length && !is_word_byte(text.bytes[*at]))
        ++*at;
    size_t start = *at;
    while (*at < text.length && is_word_byte(text.bytes[*at]) &&
           (*at == start || !is_upper(text.bytes[*at]) || is_upper(text.bytes[*at - 1])))
        ++*at;
    if (*at > start)
        *word = (sl_str){text.bytes + start, *at - start};
    return *at > start;
}

/* 1 for the same word, less for another form of it ("entity", "entities"), else 0. */
static double likeness(sl_str a, sl_str b) {
    size_t shorter = a.length < b.length ? a.length : b.length, shared = 0;
    while (shared < shorter && folded(a.bytes[shared]) == folded(b.bytes[shared]))
        shared++;
    if (shared == a.length && shared == b.length)
        return 1;
    return (shared == shorter && shared >= 3) || (shared + 1 == shorter && shared >= 5) ? 0.7 : 0;
}

static double best_likeness(sl_str text, sl_str wanted) {
    double best = 0;
    sl_str word;
    for (size_t at = 0; best < 1 && next_word(text, &at, &word);)
        best = fmax(best, likeness(word, wanted));
    return best;
}

static void score_word(candidates *all, sl_str word) {
    size_t matches = 0;
    for (size_t i = 0; i < all->count; i++) {
        candidate *each = &all->items[i];
        each->hit = in_name * best_likeness(each->name, word) +
                    in_description * best_likeness(each->description, word);
        matches += each->hit > 0;
    }
    double rarity = matches > 0 ? log(1 + (double)all->count / (double)matches) : 0;
    for (size_t i = 0; i < all->count; i++)
        all->items[i].score +=
            all->items[i].hit * rarity * (all->items[i].tool ? 1 : intrinsic_share);
}

/* So that a query may list the very tools that it wants. */
static bool holds_name(sl_str query, sl_str name) {
    const char *end = query.bytes + query.length;
    for (const char *at = query.bytes;
         (at = memmem(at, (size_t)(end - at), name.bytes, name.length)); at++) {
        const char *after = at + name.length;
        if (after == end || !(is_word_byte(*after) || *after == '_'))
            return true;
    }
    return false;
}

static int by_rank(const void *left, const void *right) {
    const candidate *a = left, *b = right;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    if (a->name.length != b->name.length)
        return a->name.length < b->name.length ? -1 : 1;
    return sl_str_compare(a->name, b->name);
}

/* Leaves only those that match, best first. */
static void rank(candidates *all, sl_str query) {
    sl_str word;
    for (size_t at = 0; next_word(query, &at, &word);)
        if (word.length > 1 || query.length == 1)
            score_word(all, word);
    uint32_t kept = 0;
    for (size_t i = 0; i < all->count; i++) {
        candidate each = all->items[i];
        bool is_named =
            holds_name(query, each.name) || (each.tool && sl_str_equal(query, each.tool->server));
        each.score += is_named ? as_whole_name : 0;
        if (each.score > 0)
            all->items[kept++] = each;
    }
    all->count = kept;
    qsort(all->items, kept, sizeof(candidate), by_rank);
}

static bool gather(sl_arena *arena, const sl_catalog *catalog, candidates *all) {
    for (size_t i = 0; i < catalog->tools.count; i++) {
        sl_tool *tool = catalog->tools.items[i];
        candidate each = {tool->name, sl_str_clip(tool->description, SEARCHED_BYTES), tool};
        if (!SL_PUSH(arena, all, each))
            return false;
    }
    for (size_t i = 0; i < rl_intrinsic_count; i++) {
        const sl_native *intrinsic = &rl_intrinsics[i];
        candidate each = {sl_str_of(intrinsic->name), sl_str_of(intrinsic->summary), NULL,
                          intrinsic};
        if (!SL_PUSH(arena, all, each))
            return false;
    }
    return true;
}

static void write_in_full(sl_buf *out, const sl_host *host, const candidate *match) {
    if (match->tool) {
        sl_write_tool(out, host, match->tool);
        return;
    }
    sl_write_intrinsic(out, match->intrinsic);
    sl_buf_printf(out, "\n  [built in] %s\n", match->intrinsic->summary);
}

/* What is asked for by name is shown, and then nothing else in full. */
static size_t count_wanted(const candidates *matches) {
    size_t named = 0;
    while (named < matches->count && matches->items[named].score >= as_whole_name)
        named++;
    return named > 0 ? named : SHOWN_IN_FULL;
}

static void write_ranked(sl_buf *out, const sl_host *host, const candidates *matches) {
    size_t end = out->length + SHOWN_BYTES, shown = 0, wanted = count_wanted(matches);
    while (shown < matches->count && shown < wanted && out->length < end)
        write_in_full(out, host, &matches->items[shown++]);
    if (shown == matches->count)
        return;
    sl_buf_add_cstr(out, "Also matching (ask for them by name):");
    for (size_t last = shown + SHOWN_BY_NAME; shown < matches->count && shown < last; shown++) {
        sl_buf_add_char(out, ' ');
        sl_write_summary(out, matches->items[shown].name, NAME_BYTES);
    }
    if (shown < matches->count)
        sl_buf_printf(out, " … and %zu more", matches->count - shown);
    sl_buf_add_char(out, '\n');
}

bool sl_write_matches(sl_buf *out, const sl_host *host, sl_str query) {
    sl_arena arena = {0};
    candidates all = {0};
    if (gather(&arena, &host->catalog, &all)) {
        rank(&all, sl_str_clip(query, QUERY_BYTES));
        write_ranked(out, host, &all);
    }
    out->failed |= arena.failed;
    sl_arena_free(&arena);
    return all.count > 0;
}
