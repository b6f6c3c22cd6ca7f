#include "runlet/lower/lower.h"

#include "runlet/lower/lowering.h"

static void bind_inputs(rl_lowering *l, const rl_bindings *inputs) {
    for (uint32_t i = 0; i < inputs->count; i++)
        inputs->items[i]->storage->place = rl_place(l, rl_reserve(l, 1));
    for (uint32_t i = 0; i < inputs->count; i++) {
        rl_binding *input = inputs->items[i];
        if (input->reference_count == 0)
            continue;
        input->storage->node = rl_trace_open(l, SL_NODE_EXTERNAL, input->name, (sl_span){0});
        rl_trace_close(l, input->storage->place.offset);
    }
}

static void lower_program(rl_lowering *l, rl_tree *tree) {
    rl_task_state task = rl_task_begin(l);
    bind_inputs(l, &tree->inputs);
    l->run_memo = rl_place(l, rl_reserve(l, 1));
    sl_operand result = rl_reserve(l, 1);
    rl_trace_open(l, SL_NODE_ROOT, SL_STR("result"), tree->body->as.block.result->span);
    rl_into(l, tree->body, result);
    rl_trace_close(l, result);
    rl_task_end(l, task, result);
    rl_emit_cells(l);
}

bool rl_lower(sl_error *error, rl_tree *tree, bool observed, sl_code **out) {
    const sl_place nowhere = {0, RL_NO_REGISTER};
    rl_unit unit = {0};
    rl_lowering l = {
        .observed = observed, .unit = &unit, .scope = {NULL, nowhere, nowhere, nowhere}};
    if (!sl_builder_open(error, &l.builder))
        return false;
    rl_find_traits(&l.builder.scratch, tree);
    if (!l.builder.scratch.failed)
        lower_program(&l, tree);
    l.builder.code->register_count = unit.peak / SL_REGISTER_SIZE;
    l.builder.code->input_count = tree->inputs.count;
    return sl_builder_finish(error, &l.builder, out);
}
