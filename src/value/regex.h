/* regex.h: patterns in the dialect of Rust's regex crate, matched in linear time. */
#ifndef SL_VALUE_REGEX_H
#define SL_VALUE_REGEX_H

#include "value/value.h"

/* Whether `pattern` is valid. If not, the error is SL_FAULT_PATTERN with the reason. */
bool sl_regex_check(sl_error *error, sl_workspace *workspace, sl_str pattern);

void sl_regex_cache_free(struct sl_regex_cache *cache);

#endif
