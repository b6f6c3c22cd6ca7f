/* What may hold what. These rules keep authority, proof and secrets out of plain data, and they
 * apply alike to written types and to the types of literals. */
#include "staal/types/checker.h"

enum {
    NOT_SHOWN = ST_HOLDS_CAPABILITY | ST_HOLDS_SECRET | ST_HOLDS_FUNCTION,
    NOT_DATA = NOT_SHOWN | ST_HOLDS_PROOF,
    NOT_COPIED = ST_HOLDS_CAPABILITY | ST_HOLDS_PROOF | ST_HOLDS_SECRET
};

static const struct {
    const char *refusal;
    uint16_t refused;
} places[] = {
    [ST_IN_FIELD] = {"a field cannot hold", NOT_DATA},
    [ST_IN_TUPLE] = {"a tuple cannot hold", NOT_DATA},
    [ST_IN_OPTIONAL] = {"an Optional cannot hold", NOT_DATA},
    [ST_IN_MAP] = {"a map cannot hold", NOT_DATA},
    [ST_IN_LIST] = {"a list cannot hold", NOT_DATA & ~ST_HOLDS_SECRET},
    [ST_IN_RESULTS] = {"`parallel` cannot collect", ST_HOLDS_CAPABILITY | ST_HOLDS_FUNCTION},
    [ST_IN_SIGNATURE] = {"a function value cannot take or give", NOT_COPIED},
    [ST_IN_CAPTURE] = {"a function value cannot capture", NOT_COPIED},
    [ST_IN_PARSE] = {"`parse` cannot make", NOT_DATA | ST_HOLDS_REPLY},
    [ST_IN_PROPOSE] = {"a model cannot be asked for", NOT_DATA | ST_HOLDS_REPLY | ST_HOLDS_UNNAMED},
    [ST_IN_DATA] = {"a model cannot be shown", NOT_SHOWN},
    [ST_IN_JSON] = {"`json` cannot encode", NOT_SHOWN},
    [ST_IN_COMPARISON] = {"nothing can be compared with", NOT_SHOWN},
    [ST_IN_DEFAULT] = {"a parameter with a default cannot hold", NOT_COPIED},
    [ST_IN_ACTION] = {"this action cannot be given", ST_HOLDS_SECRET | ST_HOLDS_FUNCTION},
    [ST_IN_LIBRARY_ACTION] = {"a library's action takes only data, and not", NOT_SHOWN},
};

/* In the order of their bits. */
static const char *const holdings[] = {
    "a capability",
    "proof of an action (a Receipt, Outcome or Done)",
    "a secret (a Secret or Header)",
    "a function",
    "what only the network gives (a Response or Incoming)",
    "a tuple, map or set (use a record, or a list of records)",
};

bool st_may_hold(st_checker *checker, st_place place, const st_type *type, sl_span span) {
    bool is_function_value = place == ST_IN_SIGNATURE || place == ST_IN_CAPTURE;
    unsigned refused = type->holds & places[place].refused;
    if (refused)
        return st_report(checker,
                         is_function_value && (refused & ST_HOLDS_CAPABILITY) ? &E003 : &E101, span,
                         "%s %s, but the type here is %s", places[place].refusal,
                         holdings[__builtin_ctz(refused)], st_spell(checker, type));
    if (is_function_value && type->kind == ST_TYPE_PROPOSED)
        return st_report(checker, &E101, span, "%s a %s; `validate` it first",
                         places[place].refusal, st_spell(checker, type));
    if (place == ST_IN_OPTIONAL && type->kind == ST_TYPE_OPTIONAL)
        return st_report(checker, &E101, span,
                         "an Optional cannot directly hold %s, since some(none) and none would be "
                         "the same JSON; use an enum",
                         st_spell(checker, type));
    return !st_is_error(type);
}

bool st_may_be_key(st_checker *checker, const st_type *type, sl_span span) {
    if (type->kind == ST_TYPE_TEXT || type->kind == ST_TYPE_INT || st_is_error(type))
        return !st_is_error(type);
    return st_report(checker, &E101, span, "a map's keys and a set's items are Text or Int, not %s",
                     st_spell(checker, type));
}

static bool may_hold_all(st_checker *checker, st_place place, const st_fields *fields,
                         sl_span span) {
    for (uint32_t i = 0; i < fields->count; i++)
        if (!st_may_hold(checker, place, fields->items[i].type, span))
            return false;
    return true;
}

static bool may_exist(st_checker *checker, const st_type *type, sl_span span) {
    switch (type->kind) {
    case ST_TYPE_TUPLE:
        return may_hold_all(checker, ST_IN_TUPLE, &type->fields, span);
    case ST_TYPE_OPTIONAL:
        return st_may_hold(checker, ST_IN_OPTIONAL, type->item, span);
    case ST_TYPE_LIST:
        return st_may_hold(checker, ST_IN_LIST, type->item, span);
    case ST_TYPE_MAP:
        return st_may_be_key(checker, type->key, span) &&
               st_may_hold(checker, ST_IN_MAP, type->item, span);
    case ST_TYPE_SET:
        return st_may_be_key(checker, type->item, span);
    case ST_TYPE_FUNCTION:
        return may_hold_all(checker, ST_IN_SIGNATURE, &type->fields, span) &&
               st_may_hold(checker, ST_IN_SIGNATURE, type->item, span);
    default:
        return true;
    }
}

const st_type *st_compose(st_checker *checker, sl_span span, st_type parts) {
    return may_exist(checker, &parts, span) ? st_intern(checker, span, parts)
                                            : st_error_type(checker);
}
