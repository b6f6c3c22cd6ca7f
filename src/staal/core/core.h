/* core.h: a checked Staal program, rewritten into plain functions and calls.
 * Names are resolved; methods are functions; each use of a generic function is a copy; lambdas are
 * lifted; named and default arguments are complete; interpolation is `+` and `to_text`; `else if`
 * and unpacking are spelt out. The safety rules and the lowering read only this.
 * It lives in one arena. No tree is deeper than ST_DEPTH_MAX, so a pass may recurse on one; chains
 * of calls have no such bound. A program with errors may hold ST_EXPR_ERROR and ST_TYPE_ERROR, but
 * no NULL where none is allowed. A span counts through all the program's files in turn. */
#ifndef SL_STAAL_CORE_CORE_H
#define SL_STAAL_CORE_CORE_H

#include "base/source.h"
#include "staal/builtins/builtins.h"
#include "staal/core/type.h"

enum {
    ST_DEPTH_MAX = 2048
};

typedef struct st_expr st_expr;
typedef struct st_statement st_statement;
typedef struct st_function st_function;
typedef SL_VEC(st_expr *) st_exprs;
typedef SL_VEC(st_statement *) st_block;

/* Field names and tuple positions, as written. With no steps it is the whole value. */
typedef SL_VEC(sl_str) st_path;

typedef enum st_variable_kind {
    ST_VARIABLE_PARAMETER, /* a library action's needs too, after its own parameters */
    ST_VARIABLE_CAPTURE,   /* a lifted lambda's first parameters */
    ST_VARIABLE_LET,
    ST_VARIABLE_ITEM, /* of a `for` */
    ST_VARIABLE_MATCHED
} st_variable_kind;

typedef struct st_variable {
    st_variable_kind kind;
    uint32_t index; /* below its function's variable_count; parameters come first */
    sl_str name;    /* empty if hidden */
    sl_span span;
    const st_type *type;
    bool is_set;            /* some `set` names it */
    const st_type *failure; /* of an Outcome that has a `.failure`: what that may hold */
    /* Of a parameter. */
    bool is_trusted, is_target, is_amount, is_need;
    SL_VEC(st_path) blind_paths;
    const st_expr *default_value; /* an ST_EXPR_VALUE, or NULL */
} st_variable;

typedef SL_VEC(st_variable *) st_variables;

typedef enum st_operator {
    ST_OP_ADD,
    ST_OP_SUBTRACT,
    ST_OP_MULTIPLY,
    ST_OP_DIVIDE,
    ST_OP_NEGATE,
    ST_OP_EQUAL,
    ST_OP_NOT_EQUAL,
    ST_OP_LESS,
    ST_OP_LESS_EQUAL,
    ST_OP_GREATER,
    ST_OP_GREATER_EQUAL,
    ST_OP_AND,
    ST_OP_OR,
    ST_OP_NOT
} st_operator;

/* The comments say what `operands` holds. They are always in the order of evaluation. */
typedef enum st_expr_kind {
    ST_EXPR_ERROR,    /* whatever parts could be checked */
    ST_EXPR_VALUE,    /* a literal, `none`, `[]`, `[:]`, a constant or a default: as.value */
    ST_EXPR_VARIABLE, /* as.variable */
    ST_EXPR_OPERATOR, /* one or two; as.op */
    /* The base. as.field is a record's, a tuple's, or an Outcome's st_outcome_part. */
    ST_EXPR_FIELD,
    ST_EXPR_INDEX, /* the list and the index */
    /* A record, a tuple, or variant as.variant of an enum: the fields, with `positions`. */
    ST_EXPR_BUILD,
    ST_EXPR_LIST,
    ST_EXPR_MAP, /* key, value, key, value… */
    ST_EXPR_SOME,
    ST_EXPR_BUILTIN,  /* the arguments; as.builtin */
    ST_EXPR_CALL,     /* the arguments, with `positions`; as.function */
    ST_EXPR_FUNCTION, /* as.function as a value: its captures, each an ST_EXPR_VARIABLE */
    ST_EXPR_APPLY,    /* a function value, then the arguments */
    /* The capability, an ST_EXPR_VARIABLE, then the arguments. For a library, as.function is the
     * action. */
    ST_EXPR_ACTION,
    ST_EXPR_TRY,     /* an ST_EXPR_CALL, ST_EXPR_APPLY, ST_EXPR_ACTION or ST_EXPR_ERROR */
    ST_EXPR_PROPOSE, /* the instruction, the default one if none is written, then the data */
    ST_EXPR_PARSE,
    ST_EXPR_VALIDATE,
    ST_EXPR_DONE,
    ST_EXPR_PARALLEL /* the list, then the other arguments, defaults included; as.function */
} st_expr_kind;

struct st_expr {
    st_expr_kind kind;
    sl_span span;
    const st_type *type;
    st_exprs operands;
    const uint32_t *positions; /* each operand's field or parameter; NULL if they are in order */
    union {
        sl_value value; /* of the program's frozen context */
        st_variable *variable;
        st_operator op;
        struct {
            uint32_t index;
            sl_str name; /* a tuple's position too, in decimal */
        } field;
        uint32_t variant;
        st_builtin builtin;
        st_function *function;
        struct {
            bool has_tokens;
            uint64_t tokens;
            st_exprs blind_to; /* never evaluated */
        } propose;
    } as;
};

typedef struct st_binder {
    uint32_t field; /* of the variant; 0 for `some(x)` */
    st_variable *variable;
} st_binder;

/* An Optional's variants, for st_arm; and `_`. */
enum {
    ST_ARM_NONE = 0,
    ST_ARM_SOME = 1,
    ST_ARM_OTHERWISE = INT32_MAX
};

typedef struct st_arm {
    uint32_t variant;
    SL_VEC(st_binder) binders;
    st_block body;
} st_arm;

typedef enum st_statement_kind {
    ST_STATEMENT_LET,    /* variable, value; is_typed */
    ST_STATEMENT_SET,    /* variable, value */
    ST_STATEMENT_RETURN, /* value, or NULL */
    ST_STATEMENT_FAIL,   /* value */
    ST_STATEMENT_BREAK,
    ST_STATEMENT_CONTINUE,
    ST_STATEMENT_IF,     /* value, body, otherwise */
    ST_STATEMENT_MATCH,  /* value, arms */
    ST_STATEMENT_FOR,    /* variable, value, body */
    ST_STATEMENT_REPEAT, /* count, body */
    ST_STATEMENT_LOOP,   /* body */
    ST_STATEMENT_EXPR    /* value */
} st_statement_kind;

struct st_statement {
    st_statement_kind kind;
    bool is_typed;
    sl_span span; /* of its keyword, or its expression */
    st_variable *variable;
    st_expr *value;
    uint64_t count;
    st_block body, otherwise; /* no `else` is an empty one */
    SL_VEC(st_arm) arms;
};

typedef enum st_function_kind {
    ST_FUNCTION_DECLARED, /* a function or a method */
    ST_FUNCTION_LAMBDA,
    ST_FUNCTION_ACTION,
    ST_FUNCTION_CANONICAL,
    ST_FUNCTION_PROMISED /* an interface's method, as a generic body calls it; it has no body */
} st_function_kind;

typedef struct st_budget {
    bool is_declared, has_calls, has_tokens;
    uint64_t calls, tokens;
    sl_span span; /* of the word `budget` */
} st_budget;

struct st_function {
    st_function_kind kind;
    uint32_t index; /* in the program's functions */
    sl_str name;    /* for messages, and for `entry`: with its module's path, but for the first's */
    sl_span span;   /* of `fn` */
    bool may_be_entry; /* a plain function of the first file, or a `pub` one of a module */
    /* A generic function with T left opaque, or a lambda in one. It is checked, but never runs. */
    bool is_template;
    st_variables parameters;
    uint32_t capture_count, variable_count;
    const st_type *result;
    bool result_is_trusted;
    const st_type *fails; /* may be NULL */
    st_budget budget;
    st_function *canonical; /* of an action's library; may be NULL */
    st_block body;

    /* From the safety rules. Each counts what the function can reach. */
    bool reaches_model, reads_console;
};

typedef struct st_core {
    SL_VEC(st_function *) functions;
    /* Where a money limit has no currency, which passes the check but lets nothing run. */
    SL_VEC(sl_span) bare_money_limits;
} st_core;

/* The action that a library's capability stands for. */
const st_function *st_core_action(const st_core *core, const st_type *capability);

/* Those that a run config gives: all of an entry's, or an action's needs. It is a view, not to be
 * pushed to. */
st_variables st_granted_parameters(const st_function *function);

/* Whether every path through the block leaves its function, by the language's rule for E105. */
bool st_block_returns(const st_block *block);

#endif
