/* builder.h: assembles code. Running out of memory is remembered and reported by
 * sl_builder_finish, so a front end need not check each step. */
#ifndef SL_VM_BUILDER_H
#define SL_VM_BUILDER_H

#include "vm/code.h"

typedef uint32_t sl_label;

typedef struct sl_builder {
    sl_code *code;
    sl_arena scratch; /* freed when the code is finished; the front end may use it too */
    sl_span span;     /* these three go with each instruction emitted */
    uint32_t statements;
    const sl_handler *handler;
    bool failed;
    SL_VEC(sl_instruction) instructions;
    SL_VEC(sl_instruction_info) info;
    SL_VEC(sl_value) constants;
    SL_VEC(sl_operand) operand_pool;
    SL_VEC(uint32_t) labels;
    SL_VEC(sl_handler *) handlers;
    SL_VEC(sl_function) functions; /* with labels for their instructions */
    sl_instruction spare;          /* stands in for one that could not be stored */
} sl_builder;

bool sl_builder_open(sl_error *error, sl_builder *builder);
/* Frees the builder either way. */
bool sl_builder_finish(sl_error *error, sl_builder *builder, sl_code **out);

/* Gives the instruction's number, by which it can be changed later. */
uint32_t sl_emit(sl_builder *builder, sl_instruction instruction);
sl_instruction *sl_emitted(sl_builder *builder, uint32_t number);
/* Takes back the last one. */
void sl_retract(sl_builder *builder);

sl_label sl_label_new(sl_builder *builder);
void sl_label_here(sl_builder *builder, sl_label label);

/* A handler that puts the failure in a register and goes to `target`. */
const sl_handler *sl_handler_new(sl_builder *builder, sl_label target, sl_operand failure,
                                 uint32_t open_nodes);

/* `value` belongs to code->frozen. */
sl_operand sl_constant(sl_builder *builder, sl_value value);
sl_operand sl_constant_pointer(sl_builder *builder, const void *pointer);

/* Copies operands to the pool, and gives where they start. */
uint32_t sl_pool(sl_builder *builder, const sl_operand *operands, size_t count);

/* Added to the offset of a register that lies beyond the frame, whose size is not yet known. */
#define SL_BEYOND_FRAME 0x80000000U

/* Puts that size into the instructions from number `first` on. */
void sl_close_frame(sl_builder *builder, uint32_t first, uint32_t frame_size);

/* A copy that lasts as long as the code; NULL when out of memory. */
void *sl_keep(sl_builder *builder, const void *data, size_t size);

#endif
