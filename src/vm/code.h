/* code.h: the register code that every front end lowers to, and that the VM runs.
 * Finished code is never written, so any number of runs on any threads may share it. */
#ifndef SL_VM_CODE_H
#define SL_VM_CODE_H

#include "base/source.h"
#include "value/value.h"

typedef enum sl_opcode {
#define SL_OPCODE(name, a, b, c) SL_OP_##name,
#include "vm/opcodes.def"
#undef SL_OPCODE
    SL_OPCODE_COUNT
} sl_opcode;

typedef enum sl_role {
    SL_ROLE_NONE,
    SL_ROLE_REGISTER,
    SL_ROLE_VALUE,
    SL_ROLE_VALUES,
    SL_ROLE_LABEL,
    SL_ROLE_DATA,
    SL_ROLE_FRAME_SIZE,
    SL_ROLE_NUMBER
} sl_role;

/* For each opcode, the sl_role of each operand. */
extern const struct sl_roles { uint8_t a, b, c; } sl_roles[SL_OPCODE_COUNT];

/* How far the other forms of an instruction on Integers lie after it. */
enum {
    SL_FORM_IMMEDIATE = 1,
    SL_FORM_OF_IMMEDIATE = 2
};

/* A byte offset into the frame or, with SL_OPERAND_CONSTANT added, into the constants. */
typedef uint32_t sl_operand;

enum {
    SL_OPERAND_CONSTANT = 1,
    SL_REGISTER_SIZE = sizeof(sl_value)
};

typedef struct sl_instruction {
    uint16_t op, x;
    uint32_t a, b, c;
} sl_instruction;

/* A register in one of a task's frames. The program's frame is level 0, and each iteration of a
 * concurrent loop has a frame one level further in. */
typedef struct sl_place {
    uint32_t level;
    sl_operand offset;
} sl_place;

/* A loop's registers, in order. An iteration's frame starts with them. */
enum {
    SL_LOOP_LIST = 0 * SL_REGISTER_SIZE,
    SL_LOOP_VISITED = 1 * SL_REGISTER_SIZE, /* how many elements, the present one included */
    SL_LOOP_ELEMENT = 2 * SL_REGISTER_SIZE,
    SL_LOOP_DIGEST = 3 * SL_REGISTER_SIZE, /* the host's, to identify the iteration */
    SL_LOOP_REGISTERS = 4
};

/* A boundary's registers, in order. */
enum {
    SL_TRY_FAILURE = 0 * SL_REGISTER_SIZE,
    SL_TRY_ATTEMPT = 1 * SL_REGISTER_SIZE,
    SL_TRY_OUTER = 2 * SL_REGISTER_SIZE, /* the task's sl_attempt from before */
    SL_TRY_MEMO = 3 * SL_REGISTER_SIZE,  /* the host's, to remember operations */
    SL_TRY_REGISTERS = 4
};

typedef struct sl_loop_site {
    sl_place registers;
    const struct sl_loop_site *outer;
} sl_loop_site;

typedef struct sl_call_site {
    void *target; /* the host knows what this is */
    sl_span span;
    const sl_loop_site *loop; /* the innermost one around the call */
    bool may_repeat;          /* a retry can reach the same operation again */
    sl_place memo;            /* if so, a register that outlives all of those tries */
} sl_call_site;

typedef struct sl_handler {
    uint32_t target; /* an instruction */
    sl_operand failure;
    uint32_t open_nodes; /* of the graph, that stay open */
} sl_handler;

typedef struct sl_instruction_info {
    sl_span span;
    uint32_t statements;       /* begun, and not yet paid for if the instruction fails */
    const sl_handler *handler; /* NULL: a failure ends the task */
} sl_instruction_info;

/* One of typed code. */
typedef struct sl_function {
    uint32_t first, end;          /* instructions */
    sl_operand frame_size, reach; /* the second, with the arguments that it passes */
    uint32_t parameter_count;     /* that a caller passes */
    uint32_t capture_count;
    uint32_t counted, counted_count; /* its registers that are not scalar, in the operand pool */
    uint64_t integer_parameters;     /* a bit for each of the first 64 that is an Integer */
    bool gives_integer;
} sl_function;

typedef struct sl_code {
    const sl_instruction *instructions;
    const sl_instruction_info *info;
    const sl_value *constants;
    const sl_operand *operand_pool;
    const sl_function *functions;       /* in the order of their instructions */
    const struct sl_compiled *compiled; /* may be NULL */
    uint32_t constant_count, function_count;
    uint32_t register_count, input_count; /* the inputs are the first registers */
    uint32_t
        largest_frame; /* in bytes, with the arguments it passes; 0 if there are no functions */
    sl_str source;     /* borrowed; part of each operation's identity */
    const char *(*fault_code)(sl_fault fault);
    sl_ctx frozen; /* owns all of the above */
} sl_code;

void sl_code_free(sl_code *code);

#endif
