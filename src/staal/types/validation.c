/* E001: what a model or a parser gave is only moved about until `validate` has checked it. */
#include "staal/types/checker.h"

bool st_is_validated(st_checker *checker, const st_type *type, sl_span span, const char *use) {
    if (type->kind != ST_TYPE_PROPOSED)
        return !st_is_error(type);
    return st_report(checker, &E001, span,
                     "a %s cannot be used as %s until it is checked; put `validate` before it",
                     st_spell(checker, type), use);
}

bool st_is_wholly_validated(st_checker *checker, const st_type *type, sl_span span,
                            const char *use) {
    if (type->kind == ST_TYPE_PROPOSED || !(type->holds & ST_HOLDS_PROPOSED))
        return st_is_validated(checker, type, span, use);
    return st_report(checker, &E001, span,
                     "%s holds a Proposed value, so it cannot be used as %s; `validate` that value "
                     "before putting it there",
                     st_spell(checker, type), use);
}
