/* native.h: a pure function written in C, which a program calls without leaving its task. */
#ifndef SL_VM_NATIVE_H
#define SL_VM_NATIVE_H

#include "value/schema.h"

enum {
    SL_NATIVE_MAX_PARAMETERS = 3
};

/* The VM has converted the `count` arguments to the parameters' schemas. */
typedef bool sl_native_function(sl_ctx *cx, const sl_value *arguments, size_t count, sl_value *out);

typedef struct sl_native {
    const char *name;
    sl_native_function *call;
    uint8_t required_count, parameter_count;
    const sl_schema *parameters[SL_NATIVE_MAX_PARAMETERS];
    const sl_schema *result;
    const char *parameter_names[SL_NATIVE_MAX_PARAMETERS];
    const char *summary;
} sl_native;

#endif
