/* E002: an action needs a variable that holds the capability whose path ends in its name. */
#include "staal/types/checker.h"

bool st_permits(st_checker *checker, const st_variable *variable, st_name action) {
    sl_str path = variable->type->name;
    const char *dot = memrchr(path.bytes, '.', path.length);
    size_t start = dot ? (size_t)(dot + 1 - path.bytes) : 0;
    sl_str permitted = {path.bytes + start, path.length - start};
    return sl_str_equal(permitted, action.text) ||
           st_report(checker, &E002, action.span,
                     "`%.*s` is a cap %.*s, which permits only `%.*s.%.*s(...)`, and not `%.*s`",
                     SL_STR_ARG(variable->name), SL_STR_ARG(path), SL_STR_ARG(variable->name),
                     SL_STR_ARG(permitted), SL_STR_ARG(action.text));
}

void st_report_no_capability(st_checker *checker, st_name receiver, const st_type *type,
                             st_name action) {
    if (type) {
        st_report(checker, &E002, action.span,
                  "`%.*s` is %s, which is not a capability and has no method `%.*s`%s",
                  SL_STR_ARG(receiver.text), st_spell(checker, type), SL_STR_ARG(action.text),
                  st_suggest_method(checker, type, action.text));
    } else if (st_peek(checker, ST_TYPES, receiver.text)) {
        st_report(checker, &E002, receiver.span,
                  "`%.*s` is a type, and not a capability: a method is called on a value, and a "
                  "variant's fields go in braces",
                  SL_STR_ARG(receiver.text));
    } else {
        sl_nearest nearest = {.wanted = receiver.text};
        st_offer_variables(checker, &nearest);
        st_report(checker, &E002, receiver.span,
                  "there is no capability `%.*s` here: `%.*s` needs a parameter whose type is a "
                  "`cap` path that ends in that name%s",
                  SL_STR_ARG(receiver.text), SL_STR_ARG(action.text),
                  st_suggest(checker, &nearest));
    }
}
