#include "vm/compiled/choice.h"

#include "vm/routine.h"

/* Beyond these, a compiler takes minutes, or the C stack cannot hold a deep recursion. */
enum {
    OPERATIONS_MAX = 5000,
    FRAME_BYTES_MAX = 180 * SL_REGISTER_SIZE
};

static int compare_to_function(const void *first, const void *function) {
    uint32_t a = *(const uint32_t *)first, b = ((const sl_function *)function)->first;
    return (a > b) - (a < b);
}

uint32_t sl_function_at(const sl_code *code, uint32_t first) {
    const sl_function *found = bsearch(&first, code->functions, code->function_count,
                                       sizeof(sl_function), compare_to_function);
    return (uint32_t)(found - code->functions);
}

/* Every argument is written after the call before, or by it. */
uint32_t sl_applied_count(const sl_code *code, const sl_function *function, uint32_t at) {
    sl_operand last = function->frame_size;
    while (at-- > function->first) {
        const sl_instruction *earlier = &code->instructions[at];
        if (sl_roles[earlier->op].a == SL_ROLE_REGISTER && earlier->a > last)
            last = earlier->a;
        if (earlier->op == SL_OP_ENTER || earlier->op == SL_OP_APPLY)
            break;
    }
    return (last - function->frame_size) / SL_REGISTER_SIZE;
}

static bool stands_alone(const sl_code *code, const sl_function *function) {
    uint64_t operations = function->end - function->first;
    for (uint32_t at = function->first; at < function->end; at++) {
        const sl_instruction *instruction = &code->instructions[at];
        const sl_routine_site *site =
            instruction->op == SL_OP_ROUTINE
                ? code->constants[instruction->c / SL_REGISTER_SIZE].as.pointer
                : NULL;
        if ((site && !site->only_fails) || instruction->op == SL_OP_PARALLEL)
            return false;
        /* These become an operation for each value that they list. */
        if (sl_roles[instruction->op].b == SL_ROLE_VALUES &&
            sl_roles[instruction->op].c == SL_ROLE_NUMBER)
            operations += instruction->c;
    }
    return operations <= OPERATIONS_MAX && function->reach <= FRAME_BYTES_MAX;
}

/* A function value may be of any function that takes as many arguments. */
static bool calls_only_chosen(const sl_choice *choice, const sl_function *function,
                              const bool *has_unchosen_value) {
    const sl_code *code = choice->code;
    for (uint32_t at = function->first; at < function->end; at++) {
        const sl_instruction *instruction = &code->instructions[at];
        if (instruction->op == SL_OP_ENTER
                ? !choice->is_chosen[sl_function_at(code, instruction->c)]
                : instruction->op == SL_OP_APPLY &&
                      has_unchosen_value[sl_applied_count(code, function, at)])
            return false;
    }
    return true;
}

bool sl_choose_compiled(sl_arena *arena, const sl_code *code, sl_choice *out) {
    uint32_t count = code->function_count;
    bool *has_unchosen_value = SL_NEW_ARRAY(arena, bool, code->register_count + 1);
    *out = (sl_choice){code, SL_NEW_ARRAY(arena, bool, count + 1),
                       SL_NEW_ARRAY(arena, bool, count + 1)};
    if (arena->failed)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const sl_function *function = &code->functions[i];
        out->is_chosen[i] = stands_alone(code, function);
        for (uint32_t at = function->first; at < function->end; at++)
            if (code->instructions[at].op == SL_OP_FUNCTION)
                out->is_value[sl_function_at(code, code->instructions[at].b)] = true;
    }
    /* A callee mostly stands on one side of its callers, so the passes go each way in turn. */
    for (uint32_t pass = 0, before = UINT32_MAX; pass < 2 || out->count != before; pass++) {
        before = out->count;
        out->count = 0;
        for (uint32_t i = 0; i < count; i++)
            has_unchosen_value[code->functions[i].parameter_count] |=
                out->is_value[i] && !out->is_chosen[i];
        for (uint32_t step = 0; step < count; step++) {
            uint32_t i = pass % 2 ? step : count - 1 - step;
            out->is_chosen[i] = out->is_chosen[i] &&
                                calls_only_chosen(out, &code->functions[i], has_unchosen_value);
            out->count += out->is_chosen[i];
        }
    }
    return true;
}
