#include "staal/core/core.h"

/* The language counts the `break` of a nested `repeat` or `loop` too, but not that of a `for`. */
static bool has_break(const st_block *block) {
    for (uint32_t i = 0; i < block->count; i++) {
        const st_statement *statement = block->items[i];
        if (statement->kind == ST_STATEMENT_FOR)
            continue;
        if (statement->kind == ST_STATEMENT_BREAK || has_break(&statement->body) ||
            has_break(&statement->otherwise))
            return true;
        for (uint32_t arm = 0; arm < statement->arms.count; arm++)
            if (has_break(&statement->arms.items[arm].body))
                return true;
    }
    return false;
}

static bool statement_returns(const st_statement *statement) {
    switch (statement->kind) {
    case ST_STATEMENT_RETURN:
    case ST_STATEMENT_FAIL:
        return true;
    case ST_STATEMENT_IF:
        return st_block_returns(&statement->otherwise) && st_block_returns(&statement->body);
    case ST_STATEMENT_MATCH:
        for (uint32_t arm = 0; arm < statement->arms.count; arm++)
            if (!st_block_returns(&statement->arms.items[arm].body))
                return false;
        return true;
    case ST_STATEMENT_LOOP:
        return !has_break(&statement->body);
    default:
        return false;
    }
}

bool st_block_returns(const st_block *block) {
    for (uint32_t i = block->count; i-- > 0;)
        if (statement_returns(block->items[i]))
            return true;
    return false;
}

const st_function *st_core_action(const st_core *core, const st_type *capability) {
    st_function *const *function = core->functions.items;
    while ((*function)->kind != ST_FUNCTION_ACTION ||
           !sl_str_equal((*function)->name, capability->name))
        function++;
    return *function;
}

st_variables st_granted_parameters(const st_function *function) {
    st_variables rest = function->parameters;
    while (function->kind == ST_FUNCTION_ACTION && rest.count > 0 && !rest.items[0]->is_need)
        rest = (st_variables){rest.items + 1, rest.count - 1};
    return rest;
}
