/* c_type.h: the types that a call of a C function may pass, all in integer registers. */
#ifndef SL_EFFECT_C_TYPE_H
#define SL_EFFECT_C_TYPE_H

#include "value/value.h"

enum {
    SL_C_PARAMETERS_MAX = 6
};

typedef struct sl_c_type {
    const char *name;
    sl_kind kind; /* of its values: null, Boolean, Integer or String */
    unsigned bits;
    bool is_signed;
} sl_c_type;

typedef struct sl_c_signature {
    const sl_c_type *parameters[SL_C_PARAMETERS_MAX], *result;
} sl_c_signature;

/* NULL if there is none of that name. */
const sl_c_type *sl_c_type_find(sl_str name);

/* The Integer that the low bits of a register stand for. A u64 beyond Int comes out negative. */
int64_t sl_c_integer(const sl_c_type *type, uint64_t word);

/* Whether C would see the value as it is. */
bool sl_c_type_holds(const sl_c_type *type, sl_value value);

#endif
