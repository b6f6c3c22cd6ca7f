/* tree.h: a Runlet program as parsed, with what the checker adds. It lives in one arena.
 * Chains of operators and of `else` are flat, so the tree's depth is bounded by the nesting limit
 * and a pass may recurse on it. Chains of bindings are not bounded: follow those with a work list.
 * Spans are places in the source as submitted, whatever was healed. */
#ifndef SL_RUNLET_SYNTAX_TREE_H
#define SL_RUNLET_SYNTAX_TREE_H

#include "base/arena.h"
#include "base/source.h"

typedef struct rl_expr rl_expr;
typedef struct rl_binding rl_binding;
typedef SL_VEC(rl_expr *) rl_exprs;
typedef SL_VEC(rl_binding *) rl_bindings;

typedef enum rl_binding_kind {
    RL_BINDING_LET,     /* name = value */
    RL_BINDING_DISCARD, /* _ = value */
    RL_BINDING_INPUT,
    RL_BINDING_ELEMENT,
    RL_BINDING_ACCUMULATOR,
    RL_BINDING_CAUGHT
} rl_binding_kind;

struct rl_binding {
    rl_binding_kind kind;
    sl_str name;
    sl_span span;   /* of the name */
    rl_expr *value; /* of a let or a discard */

    /* From the checker. */
    bool is_root;
    uint32_t reference_count; /* the names that resolve to it, used or not */
    rl_bindings uses; /* the lets outside `value` that it names at any depth; may hold repeats */
    const struct sl_schema *schema;
    struct rl_declaration *declaration; /* what only its own passes need */

    struct rl_storage *storage; /* the lowering's */
};

typedef enum rl_statement_kind {
    RL_STATEMENT_BINDING,
    RL_STATEMENT_ASSERT,
    RL_STATEMENT_SKIP,
    RL_STATEMENT_BREAK
} rl_statement_kind;

typedef struct rl_statement {
    rl_statement_kind kind;
    sl_span span;
    rl_binding *binding;
    rl_expr *condition; /* of a guard; NULL for a skip or break that has none */
    rl_expr *value;     /* a break's value, or an assertion's message if it has one */
} rl_statement;

typedef struct rl_block {
    SL_VEC(rl_statement) statements;
    rl_expr *result;
} rl_block;

typedef enum rl_operator {
    RL_OP_ADD,
    RL_OP_SUBTRACT,
    RL_OP_MULTIPLY,
    RL_OP_DIVIDE,
    RL_OP_REMAINDER,
    RL_OP_EQUAL,
    RL_OP_NOT_EQUAL,
    RL_OP_LESS,
    RL_OP_LESS_EQUAL,
    RL_OP_GREATER,
    RL_OP_GREATER_EQUAL,
    RL_OP_IN,
    RL_OP_INDEX,
    RL_OP_FIELD, /* the operand is a String literal, whose span is the field's name */
    RL_OP_NEGATE,
    RL_OP_NOT,
    RL_OP_CALL /* of something that is no dotted path: always an error. The operand is a List */
} rl_operator;

/* One operator, applied to the value so far. */
typedef struct rl_step {
    rl_operator op;
    sl_span span;     /* of the whole expression that this step completes */
    rl_expr *operand; /* NULL for a prefix operator */
} rl_step;

typedef struct rl_entry {
    rl_expr *key; /* a String literal unless computed */
    rl_expr *value;
    bool is_computed;
} rl_entry;

typedef struct rl_arm {
    rl_expr *condition, *value;
} rl_arm;

typedef enum rl_expr_kind {
    RL_EXPR_NULL,
    RL_EXPR_BOOLEAN,
    RL_EXPR_INTEGER,
    RL_EXPR_NUMBER,
    RL_EXPR_STRING,
    RL_EXPR_NAME,
    RL_EXPR_LIST,
    RL_EXPR_OBJECT,
    RL_EXPR_CHAIN, /* `-a.b[0] + c` is `a`, then the steps field, index, negate and add */
    RL_EXPR_AND,
    RL_EXPR_OR,
    RL_EXPR_CALL,
    RL_EXPR_FAIL,
    RL_EXPR_IF, /* both forms; the values of the block form are RL_EXPR_BLOCK */
    RL_EXPR_BLOCK,
    RL_EXPR_FOR,
    RL_EXPR_FOLD,
    RL_EXPR_AFTER,
    RL_EXPR_BOUNDARY
} rl_expr_kind;

struct rl_expr {
    rl_expr_kind kind;
    uint32_t traits; /* the lowering's */
    sl_span span;
    union {
        bool boolean;
        int64_t integer;
        double number;
        sl_str string; /* unescaped */
        struct {
            sl_str text;
            /* From the checker. NULL in a valid program means that a let reads the name which it
             * shadows, and that fails when evaluated. */
            rl_binding *binding;
        } name;
        rl_exprs items; /* of a list, `and`, `or` (two or more) or `fail` */
        SL_VEC(rl_entry) entries;
        struct {
            rl_expr *first;
            SL_VEC(rl_step) steps;
        } chain;
        struct {
            sl_str path; /* its parts joined by "." */
            sl_span path_span;
            rl_exprs arguments;
            /* From the checker: one of these. */
            struct sl_tool *tool;
            const struct sl_native *intrinsic;
        } call;
        struct {
            SL_VEC(rl_arm) arms;
            rl_expr *otherwise; /* may be NULL */
        } branch;
        rl_block block;
        /* Each body and handler below is an RL_EXPR_BLOCK. */
        struct {
            rl_binding *element, *accumulator; /* `for` has no accumulator or seed */
            rl_expr *seed, *collection, *body;
        } loop;
        struct {
            rl_expr *prerequisite, *body;
        } after;
        struct {
            int64_t retries;
            rl_binding *caught;
            rl_expr *body, *handler;
        } boundary;
    } as;
};

typedef struct rl_tree {
    rl_expr *body;      /* an RL_EXPR_BLOCK */
    rl_exprs calls;     /* every RL_EXPR_CALL */
    rl_bindings inputs; /* from the checker, in the order given */
} rl_tree;

/* Calls `visit` on each expression directly inside `expr`, in source order. */
void rl_each_child(rl_expr *expr, void (*visit)(void *data, rl_expr *child), void *data);

#endif
