/* frame.c: a function's registers, its jumps, and the payment of its statements. */
#include "staal/lower/lowering.h"

enum {
    UNPAID_MAX = 10000, /* so that any difference fits an instruction's x */
    VARIANTS_SCANNED = 64
};

/* ---- Registers. ---- */

void st_frame_open(st_lowering *l, const st_function *function, uint32_t reserved) {
    l->frame = (st_frame){.function = function,
                          .first_instruction = l->builder.instructions.count,
                          .size = reserved * SL_REGISTER_SIZE,
                          .is_reachable = true};
    l->builder.statements = 0;
}

static void list_function(st_lowering *l, uint32_t counted, uint32_t reach) {
    const st_function *function = l->frame.function;
    uint32_t captures = function->capture_count;
    sl_function listed = {st_entry_of(l, function),
                          sl_label_new(&l->builder),
                          l->frame.size,
                          reach,
                          function->parameters.count - captures,
                          captures,
                          counted,
                          l->frame.counted.count,
                          .gives_integer = function->result->kind == ST_TYPE_INT};
    for (uint32_t i = 0; i < listed.parameter_count && i < 64; i++)
        if (function->parameters.items[captures + i]->type->kind == ST_TYPE_INT)
            listed.integer_parameters |= (uint64_t)1 << i;
    sl_label_here(&l->builder, listed.end);
    ST_PUSH(l, &l->builder.functions, listed);
}

void st_frame_close(st_lowering *l) {
    st_frame *frame = &l->frame;
    uint32_t counted = sl_pool(&l->builder, frame->counted.items, frame->counted.count);
    for (uint32_t i = 0; i < frame->returns.count; i++) {
        sl_instruction *instruction = sl_emitted(&l->builder, frame->returns.items[i]);
        instruction->b = counted;
        instruction->c = frame->counted.count;
        if (frame->counted.count == 0 && !(instruction->a & SL_OPERAND_CONSTANT) &&
            st_is_scalar(frame->function->result))
            instruction->op = SL_OP_RETURN_SCALAR;
    }
    for (uint32_t i = 0; i < frame->handlers.count; i++)
        sl_emitted(&l->builder, frame->handlers.items[i])->b = frame->most_arguments;
    sl_close_frame(&l->builder, frame->first_instruction, frame->size);
    uint32_t reach = frame->size + (1 + frame->most_arguments) * SL_REGISTER_SIZE;
    if (reach > l->builder.code->largest_frame)
        l->builder.code->largest_frame = reach;
    if (frame->function)
        list_function(l, counted, reach);
}

bool st_is_scalar(const st_type *type) {
    if (type->kind == ST_TYPE_OPTIONAL)
        return type->item->kind != ST_TYPE_OPTIONAL && st_is_scalar(type->item);
    if (type->kind != ST_TYPE_ENUM)
        return type->kind == ST_TYPE_UNIT || type->kind == ST_TYPE_BOOL ||
               type->kind == ST_TYPE_INT || type->kind == ST_TYPE_MONEY;
    for (uint32_t i = 0; i < type->variants.count; i++)
        if (type->variants.items[i].fields.count > 0 || i == VARIANTS_SCANNED)
            return false;
    return true;
}

sl_operand st_reserve(st_lowering *l, st_class class) {
    st_frame *frame = &l->frame;
    if (frame->in_use.used[class] == frame->registers[class].count) {
        if (!SL_PUSH(&l->builder.scratch, &frame->registers[class], frame->size))
            return 0;
        if (class != ST_SCALAR)
            ST_PUSH(l, &frame->counted, frame->size);
        frame->size += (class == ST_CURSOR ? 2 : 1) * SL_REGISTER_SIZE;
    }
    if (frame->peak.used[class] <= frame->in_use.used[class])
        frame->peak.used[class] = frame->in_use.used[class] + 1;
    return frame->registers[class].items[frame->in_use.used[class]++];
}

sl_operand st_reserve_for(st_lowering *l, const st_type *type) {
    return st_reserve(l, st_is_scalar(type) ? ST_SCALAR : ST_COUNTED);
}

sl_operand st_argument_place(st_lowering *l, uint32_t position) {
    if (position >= l->frame.most_arguments)
        l->frame.most_arguments = position + 1;
    return SL_BEYOND_FRAME + (1 + position) * SL_REGISTER_SIZE;
}

/* ---- Jumps. ---- */

st_target st_target_new(st_lowering *l) {
    return (st_target){.label = sl_label_new(&l->builder), .depth_checked = l->frame.depth_checked};
}

void st_jump(st_lowering *l, st_target *target, sl_instruction instruction) {
    uint32_t unpaid = l->builder.statements;
    instruction.a = target->label;
    instruction.x = (uint16_t)(unpaid - target->unpaid);
    /* A jump has paid by the time that it fails. */
    l->builder.statements = 0;
    uint32_t number = sl_emit(&l->builder, instruction);
    l->builder.statements = unpaid;
    if (!target->is_placed)
        ST_PUSH(l, &target->jumps, number);
}

void st_go(st_lowering *l, st_target *target) {
    if (l->frame.is_reachable)
        st_jump(l, target, (sl_instruction){.op = SL_OP_GO});
    l->frame.is_reachable = false;
}

/* Takes back a GO that would lead to the very next instruction. */
static void fall_into(st_lowering *l, st_target *target) {
    uint32_t last = l->builder.instructions.count - 1;
    if (l->frame.is_reachable || target->jumps.count == 0 ||
        target->jumps.items[target->jumps.count - 1] != last ||
        sl_emitted(&l->builder, last)->op != SL_OP_GO)
        return;
    l->builder.statements = sl_emitted(&l->builder, last)->x;
    l->frame.is_reachable = true;
    target->jumps.count--;
    sl_retract(&l->builder);
}

void st_place(st_lowering *l, st_target *target) {
    fall_into(l, target);
    if (target->jumps.count > 0)
        l->frame.depth_checked = target->depth_checked;
    if (!l->frame.is_reachable)
        l->builder.statements = 0;
    l->frame.is_reachable |= target->jumps.count > 0;
    target->is_placed = true;
    target->unpaid = l->builder.statements;
    for (uint32_t i = 0; i < target->jumps.count; i++)
        sl_emitted(&l->builder, target->jumps.items[i])->x -= target->unpaid;
    sl_label_here(&l->builder, target->label);
}

void st_place_entrance(st_lowering *l, st_target *target) {
    st_place(l, target);
    l->frame.depth_checked = target->depth_checked;
    l->frame.is_reachable = true;
}

/* ---- Statements. ---- */

uint32_t st_emit_paying(st_lowering *l, sl_instruction instruction) {
    instruction.x = (uint16_t)l->builder.statements;
    l->builder.statements = 0;
    return sl_emit(&l->builder, instruction);
}

void st_begin_statement(st_lowering *l) {
    if (++l->builder.statements > UNPAID_MAX)
        st_emit_paying(l, (sl_instruction){.op = SL_OP_PAY});
}

sl_label st_entry_of(st_lowering *l, const st_function *function) {
    uint32_t *entry = &l->entries[function->index];
    if (!*entry) {
        *entry = 1 + sl_label_new(&l->builder);
        ST_PUSH(l, &l->jobs, (st_job){.function = function, .label = *entry - 1});
    }
    return *entry - 1;
}
