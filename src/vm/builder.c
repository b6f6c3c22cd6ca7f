#include "vm/builder.h"

const struct sl_roles sl_roles[] = {
#define SL_OPCODE(name, a, b, c) {SL_ROLE_##a, SL_ROLE_##b, SL_ROLE_##c},
#include "vm/opcodes.def"
#undef SL_OPCODE
};

/* For each instruction that has one, the form that reads only registers. */
static const uint16_t register_forms[SL_OPCODE_COUNT] = {
#define SL_OPCODE(name, a, b, c)
#define SL_UNARY(name, operation) [SL_OP_##name] = SL_OP_##name##_OF_REGISTERS,
#define SL_BINARY SL_UNARY
#define SL_TEST(name, test)
#define SL_INTEGER(name, operation)
#define SL_RELATION(name, relation)
#include "vm/opcodes.def"
#undef SL_OPCODE
};

void sl_code_free(sl_code *code) {
    if (code)
        sl_ctx_destroy(&code->frozen);
    free(code);
}

bool sl_builder_open(sl_error *error, sl_builder *builder) {
    *builder = (sl_builder){.code = calloc(1, sizeof(sl_code))};
    if (!builder->code)
        return sl_error_no_memory(error);
    sl_ctx_init_frozen(&builder->code->frozen, NULL);
    return true;
}

uint32_t sl_emit(sl_builder *builder, sl_instruction instruction) {
    sl_instruction_info info = {builder->span, builder->statements, builder->handler};
    if (SL_PUSH(&builder->scratch, &builder->info, info))
        (void)SL_PUSH(&builder->scratch, &builder->instructions, instruction);
    return builder->instructions.count - 1;
}

sl_instruction *sl_emitted(sl_builder *builder, uint32_t number) {
    return builder->scratch.failed ? &builder->spare : &builder->instructions.items[number];
}

void sl_retract(sl_builder *builder) {
    builder->info.count = --builder->instructions.count;
}

sl_label sl_label_new(sl_builder *builder) {
    (void)SL_PUSH(&builder->scratch, &builder->labels, 0);
    return builder->labels.count - 1;
}

void sl_label_here(sl_builder *builder, sl_label label) {
    if (!builder->scratch.failed)
        builder->labels.items[label] = builder->instructions.count;
}

void *sl_keep(sl_builder *builder, const void *data, size_t size) {
    void *copy = sl_arena_take(&builder->code->frozen.arena, size);
    return copy && size > 0 ? memcpy(copy, data, size) : copy;
}

const sl_handler *sl_handler_new(sl_builder *builder, sl_label target, sl_operand failure,
                                 uint32_t open_nodes) {
    sl_handler *handler =
        sl_keep(builder, &(sl_handler){target, failure, open_nodes}, sizeof *handler);
    (void)SL_PUSH(&builder->scratch, &builder->handlers, handler);
    return handler;
}

sl_operand sl_constant(sl_builder *builder, sl_value value) {
    (void)SL_PUSH(&builder->scratch, &builder->constants, value);
    return (builder->constants.count - 1) * SL_REGISTER_SIZE + SL_OPERAND_CONSTANT;
}

sl_operand sl_constant_pointer(sl_builder *builder, const void *pointer) {
    return sl_constant(builder, sl_tagged(SL_TAG_UNSET, (uintptr_t)pointer));
}

uint32_t sl_pool(sl_builder *builder, const sl_operand *operands, size_t count) {
    uint32_t start = builder->operand_pool.count;
    for (size_t i = 0; i < count; i++)
        (void)SL_PUSH(&builder->scratch, &builder->operand_pool, operands[i]);
    return start;
}

void sl_close_frame(sl_builder *builder, uint32_t first, uint32_t frame_size) {
    for (uint32_t i = first; i < builder->instructions.count; i++) {
        sl_instruction *instruction = &builder->instructions.items[i];
        if (sl_roles[instruction->op].a == SL_ROLE_REGISTER && (instruction->a & SL_BEYOND_FRAME))
            instruction->a += frame_size - SL_BEYOND_FRAME;
        if (sl_roles[instruction->op].b == SL_ROLE_FRAME_SIZE)
            instruction->b = frame_size;
    }
}

/* Drops the instructions that do nothing, and moves the labels to match. */
static bool compact(sl_builder *builder) {
    uint32_t count = builder->instructions.count, kept = 0;
    uint32_t *moved_to = sl_arena_take(&builder->scratch, (count + 1) * sizeof *moved_to);
    if (!moved_to)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        sl_instruction instruction = builder->instructions.items[i];
        moved_to[i] = kept;
        if (instruction.op == SL_OP_CLEAR && instruction.b == 0)
            continue;
        builder->info.items[kept] = builder->info.items[i];
        builder->instructions.items[kept++] = instruction;
    }
    moved_to[count] = builder->instructions.count = kept;
    for (uint32_t i = 0; i < builder->labels.count; i++)
        builder->labels.items[i] = moved_to[builder->labels.items[i]];
    return true;
}

static void choose_register_forms(sl_builder *builder) {
    for (uint32_t i = 0; i < builder->instructions.count; i++) {
        sl_instruction *instruction = &builder->instructions.items[i];
        uint32_t operands =
            instruction->b | (sl_roles[instruction->op].c == SL_ROLE_VALUE ? instruction->c : 0);
        if (register_forms[instruction->op] && !(operands & SL_OPERAND_CONSTANT))
            instruction->op = register_forms[instruction->op];
    }
}

static void resolve_labels(sl_builder *builder) {
    const uint32_t *labels = builder->labels.items;
    for (uint32_t i = 0; i < builder->instructions.count; i++) {
        sl_instruction *instruction = &builder->instructions.items[i];
        if (sl_roles[instruction->op].a == SL_ROLE_LABEL)
            instruction->a = labels[instruction->a];
        if (sl_roles[instruction->op].b == SL_ROLE_LABEL)
            instruction->b = labels[instruction->b];
        if (sl_roles[instruction->op].c == SL_ROLE_LABEL)
            instruction->c = labels[instruction->c];
    }
    for (uint32_t i = 0; i < builder->handlers.count; i++)
        builder->handlers.items[i]->target = labels[builder->handlers.items[i]->target];
    for (uint32_t i = 0; i < builder->functions.count; i++) {
        sl_function *function = &builder->functions.items[i];
        function->first = labels[function->first];
        function->end = labels[function->end];
    }
}

#define KEEP(builder, vec, count) sl_keep(builder, (vec).items, (count) * sizeof *(vec).items)

bool sl_builder_finish(sl_error *error, sl_builder *builder, sl_code **out) {
    sl_code *code = builder->code;
    bool ok = !builder->failed && !builder->scratch.failed && !code->frozen.arena.failed &&
              compact(builder);
    if (ok) {
        choose_register_forms(builder);
        resolve_labels(builder);
        code->instructions = KEEP(builder, builder->instructions, builder->instructions.count);
        code->info = KEEP(builder, builder->info, builder->instructions.count);
        code->operand_pool = KEEP(builder, builder->operand_pool, builder->operand_pool.count);
        code->constants = KEEP(builder, builder->constants, builder->constants.count);
        code->functions = KEEP(builder, builder->functions, builder->functions.count);
        code->function_count = builder->functions.count;
        code->constant_count = builder->constants.count;
        ok = !code->frozen.arena.failed;
    }
    sl_arena_free(&builder->scratch);
    if (!ok) {
        sl_code_free(code);
        return sl_error_no_memory(error);
    }
    *out = code;
    return true;
}
