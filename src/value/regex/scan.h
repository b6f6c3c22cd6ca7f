/* scan.h: steps through the matches of one pattern in one subject, and charges for the work.
 * A scan borrows the subject's text. Only one may be open in a workspace. */
#ifndef SL_VALUE_REGEX_SCAN_H
#define SL_VALUE_REGEX_SCAN_H

#include "value/regex/cache.h"

typedef struct sl_re_scan {
    sl_ctx *cx;
    sl_re_pattern *pattern;
    sl_re_program *program;
    sl_str subject, symbols;
    bool is_ascii, uses_re2;
    bool failed;
    sl_re_span last;  /* the last match in symbols, or SL_RE_UNMATCHED */
    size_t last_from; /* where the search for it began */
    struct {
        uint32_t symbol, byte;
    } place; /* one place in both measures, from which others are found */
    char room[256];
} sl_re_scan;

/* Close a scan only if it opened. Closing gives false if any search failed. */
bool sl_re_scan_open(sl_re_scan *scan, sl_ctx *cx, const sl_value *subject, sl_value pattern);
bool sl_re_scan_close(sl_re_scan *scan);

/* Moves to the next match; false if there is none, or on failure. Finds the first `group_count`
 * groups, counting group 0. With none it is faster, but the scan cannot go on. */
bool sl_re_scan_next(sl_re_scan *scan, size_t group_count);

/* The bytes of the subject that a group of the current match took. */
static inline sl_re_span sl_re_scan_span(const sl_re_scan *scan, size_t group) {
    return scan->pattern->spans[group];
}

#endif
