/* tree.h: a Staal file as it was written. Nothing is resolved or rewritten here.
 * It lives in one arena and borrows the source text. A span counts through all the program's files
 * in turn. Only a file with no syntax errors has a whole tree; the parser has then made sure that
 * it is no deeper than ST_DEPTH_MAX, even once rewritten into the core, so a pass may recurse.
 * Comments are what lies between its tokens. Each `meaning` is NULL, and is the checker's to use.
 */
#ifndef SL_STAAL_SYNTAX_TREE_H
#define SL_STAAL_SYNTAX_TREE_H

#include "staal/core/core.h"

typedef struct st_syn_type st_syn_type;
typedef struct st_syn_expr st_syn_expr;
typedef struct st_syn_statement st_syn_statement;
typedef struct st_syn_function st_syn_function;
typedef SL_VEC(st_syn_type *) st_syn_types;
typedef SL_VEC(st_syn_expr *) st_syn_exprs;

/* One that may be left out is then empty. A tuple position is a name too: its digits. */
typedef struct st_name {
    sl_str text;
    sl_span span;
} st_name;

typedef SL_VEC(st_name) st_names;

/* `name` or `module.name`. */
typedef struct st_qualified {
    st_name module, name;
} st_qualified;

/* `a.b.c`. In `whole` the steps are joined by dots, whatever stood between them. */
typedef struct st_dotted {
    st_name whole;
    st_names steps;
} st_dotted;

typedef struct st_syn_block {
    sl_span span; /* with its braces */
    SL_VEC(st_syn_statement *) statements;
} st_syn_block;

/* Types. */

typedef enum st_syn_type_kind {
    ST_SYN_TYPE_NAMED,     /* name */
    ST_SYN_TYPE_LIST,      /* item, bound */
    ST_SYN_TYPE_SET,       /* item, bound */
    ST_SYN_TYPE_MAP,       /* key, item, bound */
    ST_SYN_TYPE_OPTIONAL,  /* item */
    ST_SYN_TYPE_PROPOSED,  /* item */
    ST_SYN_TYPE_TUPLE,     /* parts */
    ST_SYN_TYPE_FUNCTION,  /* parts; item is the result, or NULL */
    ST_SYN_TYPE_CAPABILITY /* capability */
} st_syn_type_kind;

typedef struct st_syn_capability {
    st_dotted path;
    sl_grant limits; /* as in an st_type: minor units with a currency, whole ones without */
    sl_span max_span, each_span, uses_span, only_span; /* each from its key to its value */
    const sl_span *pattern_spans;                      /* one for each of limits.only */
} st_syn_capability;

struct st_syn_type {
    st_syn_type_kind kind;
    sl_span span;
    st_qualified name;
    st_syn_type *key, *item;
    uint64_t bound;
    st_syn_types parts;
    st_syn_capability *capability;
    void *meaning;
};

/* Expressions. */

/* An argument, whose label may be empty, or a field of a literal. */
typedef struct st_syn_labelled {
    st_name label;
    st_syn_expr *value;
} st_syn_labelled;

typedef SL_VEC(st_syn_labelled) st_syn_labelleds;

typedef struct st_syn_propose {
    st_syn_type *type;
    st_syn_expr *instruct;        /* may be NULL */
    st_syn_expr *data, *blind_to; /* each an ST_SYN_LIST, or NULL */
    bool has_tokens;
    uint64_t tokens;
    sl_span tokens_span;
} st_syn_propose;

/* The comments name the member of `as`. */
typedef enum st_syn_expr_kind {
    ST_SYN_INT,   /* natural, which may be too large for an Int */
    ST_SYN_MONEY, /* money */
    ST_SYN_TEXT,  /* text, with its escapes undone */
    /* items: ST_SYN_TEXT_PART and the expressions between them, in order. The first is always a
     * text part, and is the only one that may be empty. */
    ST_SYN_INTERPOLATION,
    ST_SYN_TEXT_PART, /* text */
    ST_SYN_BOOL,      /* truth */
    ST_SYN_NONE,
    ST_SYN_SOME,     /* operand */
    ST_SYN_NAME,     /* name */
    ST_SYN_TUPLE,    /* items */
    ST_SYN_LIST,     /* items */
    ST_SYN_MAP,      /* items: key, value, key, value… */
    ST_SYN_RECORD,   /* record: `T {..}`, `a.B {..}` or `m.E.V {..}` */
    ST_SYN_LAMBDA,   /* lambda */
    ST_SYN_UNARY,    /* operation, with no `right` */
    ST_SYN_BINARY,   /* operation */
    ST_SYN_FIELD,    /* member, with no arguments: also `t.0`, `E.V`, `m.f` and `m.C` */
    ST_SYN_METHOD,   /* member: `base.name(..)`, so also an action and `m.f(..)` */
    ST_SYN_CALL,     /* call: `f(..)`, where the callee is an ST_SYN_NAME, or any other `e(..)` */
    ST_SYN_INDEX,    /* index */
    ST_SYN_TRY,      /* operand, which is any atom */
    ST_SYN_PROPOSE,  /* propose */
    ST_SYN_PARSE,    /* parse */
    ST_SYN_VALIDATE, /* operand */
    ST_SYN_DONE,     /* items: the evidence */
    ST_SYN_PARALLEL  /* parallel */
} st_syn_expr_kind;

struct st_syn_expr {
    st_syn_expr_kind kind;
    uint16_t parentheses; /* how many pairs enclose it */
    uint16_t height;      /* the parser's bound on how deep its core is */
    sl_span span;         /* without those parentheses */
    void *meaning;
    union {
        uint64_t natural;
        sl_value money;
        sl_str text, name;
        bool truth;
        st_syn_expr *operand;
        st_syn_exprs items;
        st_syn_function *lambda;
        st_syn_propose *propose;
        struct {
            st_names path; /* one to three */
            st_syn_labelleds fields;
        } record;
        struct {
            st_operator op;
            sl_span op_span;
            st_syn_expr *left, *right;
        } operation;
        struct {
            st_syn_expr *base;
            st_name name;
            st_syn_labelleds arguments;
        } member;
        struct {
            st_syn_expr *callee;
            st_syn_labelleds arguments;
        } call;
        struct {
            st_syn_expr *base, *index;
        } index;
        struct {
            st_syn_type *type;
            st_syn_expr *text;
        } parse;
        struct {
            st_syn_expr *list;
            st_qualified *function;
            st_syn_exprs arguments; /* names and literals */
        } parallel;
    } as;
};

/* Statements. */

typedef enum st_syn_pattern_kind {
    ST_SYN_PATTERN_ANY, /* `_` */
    ST_SYN_PATTERN_NONE,
    ST_SYN_PATTERN_SOME, /* one binder, with no field */
    ST_SYN_PATTERN_VARIANT
} st_syn_pattern_kind;

/* For a bare `field`, the variable is that same name. */
typedef struct st_syn_binder {
    st_name field, variable;
} st_syn_binder;

typedef struct st_syn_arm {
    st_syn_pattern_kind kind;
    sl_span span; /* of the pattern */
    st_name variant;
    bool has_braces, has_rest;
    SL_VEC(st_syn_binder) binders;
    st_syn_block body;
} st_syn_arm;

/* `names` holds one name, or the two or more that a tuple is unpacked into. */
typedef enum st_syn_statement_kind {
    ST_SYN_LET,    /* names, type or NULL, value */
    ST_SYN_SET,    /* names, value */
    ST_SYN_RETURN, /* value or NULL */
    ST_SYN_FAIL,   /* value */
    ST_SYN_BREAK,
    ST_SYN_CONTINUE,
    ST_SYN_IF,     /* value, body, otherwise */
    ST_SYN_MATCH,  /* value, arms */
    ST_SYN_FOR,    /* names, value, body */
    ST_SYN_REPEAT, /* count, body */
    ST_SYN_LOOP,   /* body */
    ST_SYN_EXPR    /* value */
} st_syn_statement_kind;

struct st_syn_statement {
    st_syn_statement_kind kind;
    bool has_else;
    bool is_else_if; /* `otherwise` then holds one `if`, and was written with no braces */
    sl_span span;
    sl_span keyword; /* or the expression */
    st_names names;
    st_syn_type *type;
    st_syn_expr *value;
    uint64_t count;
    st_syn_block body, otherwise;
    SL_VEC(st_syn_arm) arms;
};

/* Declarations. */

typedef struct st_syn_parameter {
    st_name name;
    st_syn_type *type; /* NULL for `self` */
    bool is_trusted, is_target, is_amount;
    bool is_blind;                 /* marked @blind: wholly, if there are no paths */
    SL_VEC(st_dotted) blind_paths; /* `0.1` is two steps */
    st_syn_expr *default_value;    /* may be NULL */
} st_syn_parameter;

typedef struct st_syn_type_parameter {
    st_name name;
    SL_VEC(st_qualified) bounds;
} st_syn_type_parameter;

/* A function, a method, a lambda, a library's action or `canonical`, or the signature of an
 * interface's method or of a foreign function. */
struct st_syn_function {
    sl_span span;
    sl_span keyword; /* `fn`, `action` or `canonical` */
    st_name owner;   /* the T of `fn T.m` */
    st_name name;    /* empty for a lambda */
    bool is_canonical;
    SL_VEC(st_syn_type_parameter) type_parameters;
    SL_VEC(st_syn_parameter) parameters; /* a method's first is `self` */
    st_syn_type *result, *fails;         /* each may be NULL */
    bool result_is_trusted;
    st_budget budget;
    st_syn_block body;
    void *meaning;
};

typedef SL_VEC(st_syn_function *) st_syn_functions;

typedef struct st_syn_field {
    st_name name;
    st_syn_type *type;
} st_syn_field;

typedef SL_VEC(st_syn_field) st_syn_fields;

typedef struct st_syn_variant {
    st_name name;
    st_syn_fields fields;
} st_syn_variant;

typedef enum st_syn_declaration_kind {
    ST_SYN_ALIAS,       /* name, type */
    ST_SYN_RECORD_TYPE, /* name, fields */
    ST_SYN_ENUM,        /* name, variants */
    ST_SYN_INTERFACE,   /* name, functions */
    ST_SYN_CONSTANT,    /* name, type or NULL, value */
    ST_SYN_FUNCTION,    /* name, function; it is a method if that has an owner */
    ST_SYN_LIBRARY,     /* path, fields: its needs; functions: its actions and `canonical` */
    /* path, functions, whose types are ST_SYN_TYPE_NAMED with a C type's name, such as `i32` */
    ST_SYN_FOREIGN
} st_syn_declaration_kind;

typedef struct st_syn_declaration {
    st_syn_declaration_kind kind;
    bool is_public;
    sl_span span;
    sl_span keyword;
    st_name name;
    st_dotted path;
    st_syn_type *type;
    st_syn_expr *value;
    st_syn_fields fields;
    SL_VEC(st_syn_variant) variants;
    st_syn_function *function;
    st_syn_functions functions;
    void *meaning;
} st_syn_declaration;

typedef struct st_syn_import {
    sl_span span;
    st_dotted path;
    st_name alias; /* the name after `as`, or else the path's last step */
    bool has_as;
    st_names listed;
    struct st_module *module; /* set by the loader */
} st_syn_import;

typedef struct st_syn_file {
    SL_VEC(st_syn_import) imports;
    SL_VEC(st_syn_declaration *) declarations;
} st_syn_file;

#endif
