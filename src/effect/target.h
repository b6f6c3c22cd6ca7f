/* target.h: the one spelling of a URL, a file's path or a network address.
 * Limits compare text, so a target is put in this form, checked, and then used exactly as checked.
 * Whatever two parsers might read differently is refused. */
#ifndef SL_EFFECT_TARGET_H
#define SL_EFFECT_TARGET_H

#include "base/buf.h"
#include "base/error.h"

typedef enum sl_target_kind {
    SL_TARGET_NONE, /* the action has no target that a pattern could limit */
    SL_TARGET_URL,
    SL_TARGET_PATH,
    SL_TARGET_ADDRESS /* host:port */
} sl_target_kind;

/* Appends the canonical form. A target that has none is SL_FAULT_REFUSED, saying why. */
bool sl_target_write(sl_error *error, sl_target_kind kind, sl_str target, sl_buf *out);

/* The host in a canonical URL or address, or in a pattern for one. IPv6 keeps its brackets. */
sl_str sl_target_host(sl_target_kind kind, sl_str target);

/* Whether a valid `only` pattern is spelt as such targets are. If not it is SL_FAULT_REFUSED,
 * with the right spelling where there is one. */
bool sl_target_check_pattern(sl_error *error, sl_target_kind kind, sl_str pattern);

#endif
