/* regex.h: patterns in the dialect of Rust's regex crate, matched in linear time.
 * Subjects, patterns and templates are Strings. A bad pattern is SL_FAULT_PATTERN. Compiled
 * patterns are kept in the workspace, and the context that compiles one pays the steps. */
#ifndef SL_VALUE_REGEX_H
#define SL_VALUE_REGEX_H

#include "value/value.h"

/* Whether `pattern` is valid. If not, the error is SL_FAULT_PATTERN with the reason. */
bool sl_regex_check(sl_error *error, sl_workspace *workspace, sl_str pattern);

void sl_regex_cache_free(struct sl_regex_cache *cache);

/* A Boolean: whether the pattern matches anywhere. */
bool sl_regex_test(sl_ctx *cx, sl_value subject, sl_value pattern, sl_value *out);

/* `{ full, groups, names }` of the first match, or null. */
bool sl_regex_captures(sl_ctx *cx, sl_value subject, sl_value pattern, sl_value *out);

/* Lists of the matches, and of the pieces around them. */
bool sl_regex_find_all(sl_ctx *cx, sl_value subject, sl_value pattern, sl_value *out);
bool sl_regex_split(sl_ctx *cx, sl_value subject, sl_value pattern, sl_value *out);

/* Replaces every match by `with`, in which `$g` and `${g}` are groups and `$$` is `$`. */
bool sl_regex_replace(sl_ctx *cx, sl_value subject, sl_value pattern, sl_value with, sl_value *out);

#endif
