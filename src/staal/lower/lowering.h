/* lowering.h: what the files of the lowering share.
 * Code that is given a destination writes it with its last instruction only, so `set x = e` can
 * compute straight into x, and an argument into its place beyond the frame. */
#ifndef SL_STAAL_LOWER_LOWERING_H
#define SL_STAAL_LOWER_LOWERING_H

#include "staal/runtime/routines.h"
#include "vm/builder.h"

/* A register keeps its class for the whole function, so a return knows which ones to release. */
typedef enum st_class {
    ST_SCALAR,
    ST_COUNTED,
    ST_CURSOR, /* two in a row, for EACH: a list and a position */
    ST_CLASSES
} st_class;

/* How many registers of each class are in use. They are taken and given back as stacks. */
typedef struct st_mark {
    uint32_t used[ST_CLASSES];
} st_mark;

/* A label, and the statements that are still unpaid whenever control is there. Each jump to it pays
 * the difference from its own, so falling through costs nothing. */
typedef struct st_target {
    sl_label label;
    bool is_placed;
    uint32_t unpaid;
    uint32_t depth_checked; /* where it was made, which every way to it passes */
    SL_VEC(uint32_t) jumps; /* that wait to learn that number */
} st_target;

typedef struct st_loop {
    st_target next, done;
} st_loop;

/* A call whose function is being lowered in its place. */
typedef struct st_inlining {
    const st_function *function;
    struct st_inlining *outer;
    uint32_t depth; /* how many such calls, with this one */
    sl_operand *variables, destination;
    st_target done;
    st_mark first, outer_peak;
} st_inlining;

/* The function being lowered. */
typedef struct st_frame {
    const st_function *function; /* NULL for the code that a task starts in */
    uint32_t first_instruction;
    sl_operand size;
    uint32_t most_arguments;
    SL_VEC(sl_operand) registers[ST_CLASSES];
    st_mark in_use, peak; /* the latter since the inlined call began */
    SL_VEC(sl_operand) counted;
    sl_operand *variables;              /* an inlined function's parameter may be a constant */
    SL_VEC(uint32_t) returns, handlers; /* instructions that wait for the frame to be complete */
    st_loop *loop;
    st_inlining *inlining;
    uint32_t depth_checked;   /* so many inlined calls are known to be within the limit */
    const st_variable *dying; /* read for the last time, so that its value may be moved */
    bool is_reachable;
} st_frame;

/* Code still to be emitted: a function, or else what a task of `parallel` starts in. */
typedef struct st_job {
    const st_function *function;
    const st_expr *parallel;
    sl_label label;
} st_job;

typedef struct st_lowering {
    sl_builder builder; /* its `statements` are those begun and not yet paid for */
    st_frame frame;
    SL_VEC(st_job) jobs;
    uint32_t *entries; /* for each function of the core, 1 + its label once it has a job */
} st_lowering;

#define ST_EMIT(l, opcode, ...)                                                                    \
    sl_emit(&(l)->builder, (sl_instruction){.op = SL_OP_##opcode, __VA_ARGS__})
#define ST_PUSH(l, vec, ...) (void)SL_PUSH(&(l)->builder.scratch, vec, __VA_ARGS__)

/* ---- frame.c: registers, jumps and the payment of statements. ---- */

/* The frame starts with `reserved` registers that are the caller's to assign. */
void st_frame_open(st_lowering *l, const st_function *function, uint32_t reserved);
void st_frame_close(st_lowering *l);

bool st_is_scalar(const st_type *type);
sl_operand st_reserve(st_lowering *l, st_class class);
sl_operand st_reserve_for(st_lowering *l, const st_type *type);
sl_operand st_argument_place(st_lowering *l, uint32_t position);

st_target st_target_new(st_lowering *l);
/* Emits the instruction with its `a` and `x` filled in. */
void st_jump(st_lowering *l, st_target *target, sl_instruction instruction);
void st_go(st_lowering *l, st_target *target);
void st_place(st_lowering *l, st_target *target);
/* For a place that only a later jump, or a failure, leads to. */
void st_place_entrance(st_lowering *l, st_target *target);

/* Emits an instruction that pays for every statement begun. */
uint32_t st_emit_paying(st_lowering *l, sl_instruction instruction);
void st_begin_statement(st_lowering *l);

sl_label st_entry_of(st_lowering *l, const st_function *function);

/* ---- expr.c ---- */

/* Its value, if that is a constant; otherwise NULL. Valid until the next constant is made. */
const sl_value *st_known(const st_lowering *l, const st_expr *expr);
/* These two may reserve registers. The second never gives a constant. */
sl_operand st_operand(st_lowering *l, const st_expr *expr);
sl_operand st_register(st_lowering *l, const st_expr *expr);
void st_into(st_lowering *l, const st_expr *expr, sl_operand destination);
void st_move(st_lowering *l, const st_type *type, sl_operand destination, sl_operand value);
void st_part(st_lowering *l, const st_type *type, sl_operand destination, sl_operand list,
             uint32_t index);
void st_emit_build(st_lowering *l, sl_operand destination, const sl_operand *parts, uint32_t count);
/* The operands of `expr` by their positions, after `spare` places; NULL when out of memory. */
sl_operand *st_lower_operands(st_lowering *l, const st_expr *expr, uint32_t spare);
sl_operand st_integer(st_lowering *l, int64_t integer);

/* ---- operator.c ---- */

void st_operator_into(st_lowering *l, const st_expr *expr, sl_operand destination);
/* `op` is an SL_INTEGER row, and `expr` has its two operands. */
void st_integers_into(st_lowering *l, sl_opcode op, const st_expr *expr, sl_operand destination);
/* Jumps if the condition is `when`, and then `extra` more statements have begun. */
void st_branch(st_lowering *l, const st_expr *condition, bool when, st_target *target,
               uint32_t extra);
void st_jump_if(st_lowering *l, sl_operand condition, bool when, st_target *target);

/* ---- call.c ---- */

void st_call_into(st_lowering *l, const st_expr *expr, sl_operand destination);
void st_function_into(st_lowering *l, const st_expr *expr, sl_operand destination);
void st_try_into(st_lowering *l, const st_expr *expr, sl_operand destination);
void st_library_action_into(st_lowering *l, const st_expr *expr, sl_operand destination);
void st_parallel_into(st_lowering *l, const st_expr *expr, sl_operand destination);
/* Calls a routine on some operands, or on those of `expr`. */
void st_emit_routine(st_lowering *l, st_site site, sl_operand destination,
                     const sl_operand *operands, uint32_t count);
void st_routine_into(st_lowering *l, st_routine *routine, const st_expr *expr,
                     sl_operand destination);
/* Narrows the capability in a register, if its slot's type is one with limits. */
void st_narrow_to(st_lowering *l, const st_type *type, sl_operand capability);

/* ---- inline.c ---- */

bool st_may_inline(const st_function *function);
void st_inline_into(st_lowering *l, const st_expr *expr, sl_operand destination);
/* The same in steps: open (false when out of memory), pass each argument, and close. */
bool st_inline_open(st_lowering *l, st_inlining *call, const st_function *function);
void st_inline_pass(st_lowering *l, st_inlining *call, uint32_t position, sl_operand argument);
void st_inline_close(st_lowering *l, st_inlining *call, sl_operand destination);

/* ---- builtin.c ---- */

void st_builtin_into(st_lowering *l, const st_expr *expr, sl_operand destination);
void st_map_into(st_lowering *l, const st_expr *expr, sl_operand destination);

/* ---- statement.c ---- */

void st_lower_function(st_lowering *l, const st_function *function);
void st_lower_body(st_lowering *l, const st_function *function);

/* A loop over a list. The body goes between these two, and leaves by `next` or `done`. */
typedef struct st_each {
    st_loop loop;
    st_target body;
    sl_operand cursor, element;
    bool is_scalar;
} st_each;

/* Evaluates the list into a cursor. */
sl_operand st_cursor(st_lowering *l, const st_expr *list);
void st_each_begin(st_lowering *l, st_each *each, sl_operand cursor, const st_type *item);
void st_each_end(st_lowering *l, st_each *each);

#endif
