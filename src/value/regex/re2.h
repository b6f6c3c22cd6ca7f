/* re2.h: RE2, for C. Patterns are in its own syntax, and match bytes. Nothing is logged or thrown.
 */
#ifndef SL_VALUE_REGEX_RE2_H
#define SL_VALUE_REGEX_RE2_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sl_re2 sl_re2;

/* Half-open. Both ends are SL_RE_UNMATCHED for a group that took no part. */
typedef struct sl_re_span {
    uint32_t start, end;
} sl_re_span;

#define SL_RE_UNMATCHED UINT32_MAX

/* NULL if there is no memory, or the program would need more than `max_bytes`. */
sl_re2 *sl_re2_new(const char *pattern, size_t length, size_t max_bytes);
void sl_re2_free(sl_re2 *re2);

/* Looks for the first match at or after `from`, and fills `span_count` spans, which may be 0.
 * Returns false only if there is no memory. */
bool sl_re2_find(sl_re2 *re2, const char *text, size_t length, size_t from, sl_re_span *spans,
                 size_t span_count, bool *found);

#ifdef __cplusplus
}
#endif

#endif
