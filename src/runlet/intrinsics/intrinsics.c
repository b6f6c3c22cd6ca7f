#include "runlet/intrinsics/intrinsics.h"

#include "runlet/intrinsics/functions.h"

#define ANY (&sl_schema_any)
#define BOOLEAN (&sl_schema_boolean)
#define INTEGER (&sl_schema_integer)
#define NUMBER (&sl_schema_number)
#define NUMERIC (&sl_schema_numeric)
#define STRING (&sl_schema_string)
#define LIST (&sl_schema_any_list)
#define STRINGS (&sl_schema_string_list)
#define INTEGERS (&sl_schema_integer_list)
#define MATCH (&sl_schema_regex_match)

#define BRACED(...)                                                                                \
    { __VA_ARGS__ }
#define COUNTED(...) SL_COUNT(((const char *[]){__VA_ARGS__}))

const sl_native rl_intrinsics[] = {
#define RL_INTRINSIC(space, name, result, required, summary, schemas, names)                       \
    {#space "." #name, rl_##space##_##name, required, COUNTED names, BRACED schemas,               \
     result,           BRACED names,        summary},
#include "runlet/intrinsics/intrinsics.def"
#undef RL_INTRINSIC
};

const size_t rl_intrinsic_count = SL_COUNT(rl_intrinsics);

const sl_native *rl_intrinsic_find(sl_str name) {
    for (size_t i = 0; name.length > 0 && i < rl_intrinsic_count; i++) {
        const char *known = rl_intrinsics[i].name;
        if (known[0] == name.bytes[0] && sl_str_equal(sl_str_of(known), name))
            return &rl_intrinsics[i];
    }
    return NULL;
}
