#include "adapter/statement.h"

sl_statement sl_statement_of(const sl_call *call, sl_arena *arena) {
    sl_value params = sl_asked(call, "params");
    sl_str sql = sl_asked_text(call, "sql");
    size_t count = sl_length(params);
    sl_statement statement = {
        {sl_arena_copy(arena, sql), sql.length},
        SL_NEW_ARRAY(arena, const char *, count),
        SL_NEW_ARRAY(arena, size_t, count),
        count,
        call->tool->effect == SL_EFFECT_PURE,
        call->tool->effect == SL_EFFECT_IDEMPOTENT ? sl_arena_copy(arena, call->key) : NULL};
    for (size_t i = 0; i < count && !arena->failed; i++) {
        sl_str text = sl_string_of(&sl_list_items(params)[i]);
        statement.params[i] = sl_arena_copy(arena, text);
        statement.param_lengths[i] = text.length;
    }
    return statement;
}
