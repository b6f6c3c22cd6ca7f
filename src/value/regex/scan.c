#include "value/regex/scan.h"

enum {
    STEPS_PER_CHAIN_SEARCH = 8,
    STEPS_PER_RE2_SEARCH = 64,
    STEPS_TO_REFRESH = 2000,
    THREADS_PER_STEP = 4,
    STEPS_PER_GROUP = 4, /* for each symbol of a match: a DFA cannot find groups */
    NEAR = 64,           /* symbols */
    FIRST_PROBE = 16
};

/* Spells the subject in the program's alphabet; false if the symbols or steps ran out. */
static bool try_spelling(sl_re_scan *scan, char *symbols) {
    sl_re_alphabet *alphabet = &scan->program->alphabet;
    sl_re_symbols known = alphabet->used;
    size_t done = sl_re_alphabet_spell(alphabet, scan->subject, symbols, &scan->symbols.length,
                                       &scan->cx->steps_left);
    if (memcmp(&known, &alphabet->used, sizeof known) != 0) {
        sl_re_program_refresh(scan->program);
        scan->cx->steps_left -= STEPS_TO_REFRESH;
    }
    return done == scan->subject.length;
}

static bool spell(sl_re_scan *scan) {
    sl_ctx *cx = scan->cx;
    size_t length = scan->subject.length;
    if (!sl_spend(cx, length))
        return false;
    char *symbols = length <= sizeof scan->room ? scan->room : sl_alloc(cx, length);
    if (!symbols)
        return false;
    scan->symbols.bytes = symbols;
    if (try_spelling(scan, symbols))
        return true;
    /* Earlier subjects may be what filled the alphabet. */
    sl_re_alphabet_clear(&scan->program->alphabet);
    if (try_spelling(scan, symbols))
        return true;
    sl_re_scan_close(scan);
    return sl_spend(cx, 0) &&
           sl_re_refuse(&cx->error, scan->pattern->text,
                        "it tells apart more than %s in this non-ASCII text; use several smaller "
                        "patterns",
                        scan->pattern->tree.has_word_boundary
                            ? "63 word characters or 191 others, the most allowed with \\b,"
                            : "254 characters");
}

bool sl_re_scan_open(sl_re_scan *scan, sl_ctx *cx, const sl_value *subject, sl_value pattern) {
    scan->cx = cx;
    scan->subject = scan->symbols = sl_string_of(subject);
    scan->is_ascii = sl_string_is_ascii(*subject);
    scan->failed = false;
    scan->uses_re2 = false;
    scan->last = (sl_re_span){SL_RE_UNMATCHED, SL_RE_UNMATCHED};
    scan->place.symbol = scan->place.byte = 0;
    scan->pattern = sl_re_pattern_of(cx, sl_string_of(&pattern));
    if (!scan->pattern)
        return false;
    scan->program = sl_re_program_of(cx, scan->pattern, scan->is_ascii);
    return scan->program && (scan->is_ascii || spell(scan));
}

bool sl_re_scan_close(sl_re_scan *scan) {
    if (!scan->is_ascii && scan->symbols.bytes != scan->room)
        sl_free(scan->cx, (void *)scan->symbols.bytes, scan->subject.length);
    return !scan->failed;
}

/* RE2 can be neither stopped nor asked what it did, so it is paid first, for the case where its
 * DFA overflows and it must step every thread over every symbol. */
static bool pay_for_symbols(sl_re_scan *scan, size_t count) {
    return sl_spend(scan->cx, count * (1 + scan->pattern->tree.root->width / THREADS_PER_STEP));
}

static bool run(sl_re_scan *scan, sl_re_form form, size_t from, size_t end, size_t span_count,
                bool *found) {
    sl_re2 *re2 = sl_re_form_of(scan->cx, scan->program, form);
    return re2 && sl_spend(scan->cx, STEPS_PER_RE2_SEARCH + scan->pattern->tree.root->size / 8) &&
           (sl_re2_find(re2, scan->symbols.bytes, end, from, scan->pattern->spans, span_count,
                        found) ||
            sl_error_no_memory(&scan->cx->error));
}

/* To settle on the last match, RE2 may have read far beyond it, and will read all that again:
 * `.*b|a` is quadratic on a row of a's. This charges for as much as it can have read. */
static bool pay_for_lookahead(sl_re_scan *scan) {
    const sl_re_tree *tree = &scan->pattern->tree;
    const uint8_t *rest = (const uint8_t *)scan->symbols.bytes + scan->last.end;
    size_t reach = scan->symbols.length - scan->last.end, distance = 0;
    if (!tree->is_unbounded && tree->root->size < reach)
        reach = tree->root->size;
    while (distance < reach && distance < NEAR &&
           sl_re_symbols_have(&scan->program->alphabet.matched, rest[distance]))
        distance++;
    if (distance < NEAR)
        return pay_for_symbols(scan, distance);

    for (distance = FIRST_PROBE; distance < reach; distance *= 4) {
        size_t end = scan->last.end + distance;
        bool found = false;
        if (!pay_for_symbols(scan, end - scan->last_from) ||
            !run(scan, SL_RE_PROBE, scan->last_from, end, 1, &found))
            return false;
        if (found && scan->pattern->spans[0].end < end)
            return true;
    }
    return pay_for_symbols(scan, reach);
}

static bool find_by_re2(sl_re_scan *scan, size_t from, size_t span_count) {
    size_t end = scan->symbols.length;
    bool paid = scan->uses_re2 ? pay_for_lookahead(scan) : pay_for_symbols(scan, end - from);
    bool found = false;
    scan->uses_re2 = true;
    scan->last_from = from;
    scan->failed = !paid || !run(scan, SL_RE_EXACT, from, end, span_count, &found);
    if (found && !scan->failed && span_count > 1) {
        sl_re_span match = scan->pattern->spans[0];
        scan->failed =
            !sl_spend(scan->cx, STEPS_PER_GROUP * span_count * (match.end - match.start));
    }
    return found && !scan->failed;
}

static inline bool find(sl_re_scan *scan, size_t from, size_t span_count) {
    const sl_re_program *program = scan->program;
    sl_re_span *spans = scan->pattern->spans;
    if (!program->is_chain || scan->uses_re2)
        return find_by_re2(scan, from, span_count);
    size_t stop = from;
    sl_re_outcome outcome =
        sl_re_chain_find(&program->chain, scan->symbols, &stop, spans, span_count);
    scan->failed = !sl_spend(scan->cx, STEPS_PER_CHAIN_SEARCH + stop - from);
    if (outcome == SL_RE_GAVE_UP && !scan->failed)
        return find_by_re2(scan, from, span_count);
    return outcome == SL_RE_MATCH && !scan->failed;
}

static uint32_t byte_of(sl_re_scan *scan, uint32_t symbol) {
    const char *bytes = scan->subject.bytes;
    uint32_t byte = scan->place.byte, at = scan->place.symbol;
    scan->cx->steps_left -= at < symbol ? symbol - at : at - symbol;
    while (at < symbol) {
        byte++;
        at += byte == scan->subject.length || (bytes[byte] & 0xC0) != 0x80;
    }
    while (at > symbol)
        at -= (bytes[--byte] & 0xC0) != 0x80;
    scan->place.symbol = symbol;
    scan->place.byte = byte;
    return byte;
}

bool sl_re_scan_next(sl_re_scan *scan, size_t group_count) {
    sl_re_span *spans = scan->pattern->spans;
    uint32_t last_end = scan->last.end;
    size_t from = last_end == SL_RE_UNMATCHED ? 0 : last_end + (scan->last.start == last_end);
    for (;; from++) {
        if (from > scan->symbols.length || !find(scan, from, group_count))
            return false;
        scan->last = spans[0];
        /* An empty match where the last one ended is passed over. */
        if (group_count == 0 || spans[0].end != last_end)
            break;
    }
    for (size_t i = 0; !scan->is_ascii && i < group_count; i++) {
        if (spans[i].start != SL_RE_UNMATCHED) {
            spans[i].start = byte_of(scan, spans[i].start);
            spans[i].end = byte_of(scan, spans[i].end);
        }
    }
    return true;
}
