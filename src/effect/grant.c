#include "effect/grant.h"

/* The texts before and after the `*`. Without one, both are the whole pattern. */
typedef struct ends {
    sl_str start, end;
    bool has_star;
} ends;

static ends ends_of(sl_str pattern) {
    const char *star = pattern.length ? memchr(pattern.bytes, '*', pattern.length) : NULL;
    if (!star)
        return (ends){pattern, pattern, false};
    size_t before = (size_t)(star - pattern.bytes);
    return (ends){{pattern.bytes, before}, {star + 1, pattern.length - before - 1}, true};
}

static bool ends_with(sl_str text, sl_str suffix) {
    return text.length >= suffix.length &&
           sl_str_equal((sl_str){text.bytes + text.length - suffix.length, suffix.length}, suffix);
}

bool sl_pattern_is_valid(sl_str pattern) {
    ends parts = ends_of(pattern);
    return pattern.length > 0 && !(parts.has_star && ends_of(parts.end).has_star);
}

bool sl_pattern_matches(sl_str pattern, sl_str target) {
    ends parts = ends_of(pattern);
    if (!parts.has_star)
        return sl_str_equal(pattern, target);
    return target.length >= pattern.length - 1 && sl_str_starts_with(target, parts.start) &&
           ends_with(target, parts.end);
}

bool sl_pattern_contains(sl_str outer, sl_str inner) {
    ends wide = ends_of(outer), narrow = ends_of(inner);
    if (!narrow.has_star)
        return sl_pattern_matches(outer, inner);
    return wide.has_star && sl_str_starts_with(narrow.start, wide.start) &&
           ends_with(narrow.end, wide.end);
}
