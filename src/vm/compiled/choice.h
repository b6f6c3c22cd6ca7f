/* choice.h: which functions of typed code can be compiled: those that never wait, catch nothing,
 * and call only such functions. */
#ifndef SL_VM_COMPILED_CHOICE_H
#define SL_VM_COMPILED_CHOICE_H

#include "vm/code.h"

typedef struct sl_choice {
    const sl_code *code;
    bool *is_chosen, *is_value; /* for each function; the second, if a value is made of it */
    uint32_t count;
} sl_choice;

/* False: out of memory. */
bool sl_choose_compiled(sl_arena *arena, const sl_code *code, sl_choice *out);

/* The number of the function that starts at that instruction. */
uint32_t sl_function_at(const sl_code *code, uint32_t first);

/* How many arguments an APPLY of that function passes. */
uint32_t sl_applied_count(const sl_code *code, const sl_function *function, uint32_t at);

#endif
