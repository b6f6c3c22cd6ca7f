#include "effect/c_type.h"

const sl_c_type *sl_c_type_find(sl_str name) {
    static const sl_c_type types[] = {{"i8", SL_INTEGER, 8, true},
                                      {"i16", SL_INTEGER, 16, true},
                                      {"i32", SL_INTEGER, 32, true},
                                      {"i64", SL_INTEGER, 64, true},
                                      {"u8", SL_INTEGER, 8},
                                      {"u16", SL_INTEGER, 16},
                                      {"u32", SL_INTEGER, 32},
                                      {"u64", SL_INTEGER, 64},
                                      {"bool", SL_BOOLEAN, 8},
                                      {"text", SL_STRING},
                                      {"void", SL_NULL}};
    for (size_t i = 0; i < SL_COUNT(types); i++)
        if (sl_str_equal(name, sl_str_of(types[i].name)))
            return &types[i];
    return NULL;
}

int64_t sl_c_integer(const sl_c_type *type, uint64_t word) {
    unsigned unused = 64 - type->bits;
    return type->is_signed ? (int64_t)(word << unused) >> unused
                           : (int64_t)(word << unused >> unused);
}

bool sl_c_type_holds(const sl_c_type *type, sl_value value) {
    if (sl_kind_of(value) != type->kind)
        return false;
    if (type->kind == SL_STRING)
        return !sl_str_has_nul(sl_string_of(&value));
    return sl_c_integer(type, value.as.bits) == value.as.integer &&
           (type->is_signed || value.as.integer >= 0);
}
