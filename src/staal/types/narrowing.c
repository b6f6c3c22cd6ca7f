/* E003: passing a capability on may add limits or tighten them, but never drop or loosen one. */
#include "staal/types/checker.h"

static bool keeps_amount(sl_amount source, sl_amount slot) {
    return !source.is_set ||
           (slot.is_set && slot.currency == source.currency && slot.units <= source.units);
}

static bool is_covered(const sl_grant *source, sl_str pattern) {
    for (size_t i = 0; i < source->only_count; i++)
        if (sl_pattern_contains(source->only[i], pattern))
            return true;
    return false;
}

static bool keeps_patterns(const sl_grant *source, const sl_grant *slot) {
    for (size_t i = 0; source->has_only && i < slot->only_count; i++)
        if (!is_covered(source, slot->only[i]))
            return false;
    return !source->has_only || slot->has_only;
}

/* What the slot lacks; NULL if nothing. */
static const char *lost_limit(const sl_grant *source, const sl_grant *slot) {
    if (!keeps_amount(source->max, slot->max))
        return "a `max` in the same currency, and no higher";
    if (!keeps_amount(source->each, slot->each))
        return "an `each` in the same currency, and no higher";
    if (source->has_uses && !(slot->has_uses && slot->uses <= source->uses))
        return "a `uses` that is no higher";
    if (!keeps_patterns(source, slot))
        return "an `only` whose patterns each lie inside one of the original's";
    return NULL;
}

bool st_narrows(st_checker *checker, const st_type *type, st_slot slot, sl_span span) {
    const char *lost = lost_limit(&type->limits, &slot.type->limits);
    return !lost || st_report(checker, &E003, span, "this would widen %s to %s, which needs %s",
                              st_spell(checker, type), st_spell(checker, slot.type), lost);
}
