/* checker.h: what the files of the type checker share. Everything lives in the program's arena.
 * 1. What has been reported has the error type, and whatever meets that type stays silent.
 * 2. Running out of memory also gives the error type, or a spare node that nothing reads, so that
 *    checking winds down by itself. The arena's `failed` tells of it at the end.
 * 3. A generic function is never substituted into: its syntax is checked again at a site where its
 *    type parameters name other types.
 * 4. One walk finds the mistakes of all phases. Only the earliest phase's are kept. */
#ifndef SL_STAAL_TYPES_CHECKER_H
#define SL_STAAL_TYPES_CHECKER_H

#include "base/nearest.h"
#include "base/table.h"
#include "staal/codes.h"
#include "staal/program.h"
#include "staal/syntax/modules.h"

typedef struct st_checker st_checker;
typedef struct st_symbol st_symbol;
typedef SL_VEC(st_symbol *) st_symbols;

/* The bits of a type's `holds`: what it is, or has inside it at any depth. */
enum {
    ST_HOLDS_CAPABILITY = 1 << 0,
    ST_HOLDS_PROOF = 1 << 1,
    ST_HOLDS_SECRET = 1 << 2,
    ST_HOLDS_FUNCTION = 1 << 3,
    ST_HOLDS_REPLY = 1 << 4,   /* a Response or an Incoming */
    ST_HOLDS_UNNAMED = 1 << 5, /* a tuple, map or set, whose parts no schema can name */
    ST_HOLDS_PROPOSED = 1 << 6,
    ST_HOLDS_HOLE = 1 << 7,
    ST_HOLDS_PARAMETER = 1 << 8
};

typedef enum st_phase {
    ST_PHASE_NAMES,
    ST_PHASE_ALIASES,
    ST_PHASE_ARGUMENTS, /* those given by name */
    ST_PHASE_CONSTANTS, /* and defaults */
    ST_PHASE_TYPES      /* and the safety rules */
} st_phase;

typedef enum st_namespace {
    ST_TYPES,
    ST_FUNCTIONS,
    ST_CONSTANTS,
    ST_NAMESPACES
} st_namespace;

/* The names that one module's code can use bare. */
typedef struct st_scope {
    const st_module *module;
    sl_table names[ST_NAMESPACES]; /* to symbols */
    sl_table aliases;              /* to the scopes of its imports */
    st_symbols symbols;            /* all that it declares, methods too, or lists in an import */
    sl_table lost;                 /* what an import failed to bring, which is not reported again */
} st_scope;

typedef enum st_symbol_kind {
    ST_SYMBOL_TYPE, /* a record, an enum, a built-in type or a type parameter */
    ST_SYMBOL_ALIAS,
    ST_SYMBOL_INTERFACE,
    ST_SYMBOL_FUNCTION,
    ST_SYMBOL_METHOD, /* of a type or an interface; also a library's action or `canonical` */
    ST_SYMBOL_CONSTANT
} st_symbol_kind;

struct st_symbol {
    st_symbol_kind kind;
    st_name name;
    bool is_public;
    st_scope *home;                        /* NULL if it is built in */
    const st_syn_declaration *declaration; /* for what is inside another, that one */

    /* Of a type, an alias or a constant; a method's is that of `self`. */
    const st_type *type;
    st_type *nominal; /* the same, for the declaration of a record or an enum to complete */
    sl_value value;
    enum {
        ST_UNSEEN,
        ST_SURVEYED,
        ST_SETTLED
    } state;

    /* From a name to its place in a type's fields or variants, or among a function's parameters. */
    sl_table members;
    sl_table *variant_members;
    sl_table methods; /* to symbols */
    st_symbols method_list;

    /* Of a type parameter. */
    uint32_t position;
    st_symbols bounds;
    bool has_lost_bound; /* one was reported, so a missing method is not */

    /* Of a function or a method. */
    const st_syn_function *syntax;
    st_function *function;
    st_symbols type_parameters;
    sl_table type_parameter_names, copies;
};

/* Where written names are looked up. */
typedef struct st_site {
    st_scope *scope;
    const st_symbol *function;       /* whose type parameters are in sight; may be NULL */
    const st_type *const *arguments; /* what they stand for; NULL while they are opaque */
    uint32_t round;                  /* how many copies of generic functions led to this one */
    sl_span origin;                  /* the call that first needed this copy */
} st_site;

/* A function whose body is waiting to be checked. */
typedef struct st_pending {
    st_function *function;
    st_site site;
} st_pending;

/* The function, or the lambda, whose body is being checked. */
typedef struct st_frame {
    struct st_frame *outer;
    st_function *function;
    st_variables captures, locals;
    sl_table capture_names;
    st_exprs captured; /* what the outer function gives for each capture */
    uint32_t loops;
    uint32_t outer_count; /* of the variables in sight before it */
} st_frame;

struct st_checker {
    st_program *program;
    sl_arena *arena;
    st_site site;
    st_frame *frame; /* NULL in a constant or a default */

    const st_type *plain[ST_TYPE_HOLE + 1]; /* by kind, the types that have no parts */
    const st_type *response, *incoming;
    sl_table built_in_types;
    st_symbols built_in_list;
    sl_table interned, unified;
    SL_VEC(st_type *) all_types;
    sl_buf key; /* of the type or the copy being looked up */

    st_symbols symbols;                  /* all that the program declares */
    sl_table providers;                  /* the paths of libraries and foreign blocks */
    sl_table actions, foreign_functions; /* by capability path: symbols, and syntax */
    SL_VEC(st_syn_declaration *) libraries;
    SL_VEC(st_pending) pending;
    uint32_t copy_count;

    sl_table bindings; /* the nearest variable of each name */
    SL_VEC(struct st_binding *) in_sight;

    bool is_surveying;  /* only to learn what an alias or a constant depends on */
    st_symbols awaited; /* what the surveys have found */

    st_phase phase;      /* of a mistake found now, unless it belongs to an earlier one */
    st_phase last_phase; /* the earliest with a mistake */
    uint32_t mistakes;   /* counts repeats too, and those that are not kept */
    sl_table reported;

    st_expr spare_expr;
    st_variable spare_variable;
};

static inline bool st_is_error(const st_type *type) {
    return type->kind == ST_TYPE_ERROR;
}

static inline const st_type *st_error_type(const st_checker *checker) {
    return checker->plain[ST_TYPE_ERROR];
}

/* ---- report.c ---- */

/* Always false, so that a failed test can end with it. */
SL_PRINTF(4, 5)
bool st_report(st_checker *checker, const sl_diag_kind *kind, sl_span span, const char *format,
               ...);
/* Likewise for an E101 whose phase comes before that of types. */
SL_PRINTF(4, 5)
bool st_report_in(st_checker *checker, st_phase phase, sl_span span, const char *format, ...);
/* Texts for a message. */
const char *st_spell(st_checker *checker, const st_type *type);
const char *st_keep(st_checker *checker, sl_buf *text); /* frees the buffer */
/* "; did you mean `x`?", or nothing. */
const char *st_suggest(st_checker *checker, const sl_nearest *nearest);
/* "; did you mean `owner.name`?" */
const char *st_suggest_in(st_checker *checker, sl_str owner, sl_str name);
/* False once there are so many errors that searching for each would cost too much. */
bool st_wants_suggestions(const st_checker *checker);

/* ---- intern.c: making types ---- */

bool st_make_plain_types(st_checker *checker);
/* A record, an enum or a type parameter, distinct from all others; its symbol gets it. */
void st_nominal_type(st_checker *checker, st_type_kind kind, st_symbol *symbol);
/* The one type with these parts, which it may keep. One that nests too deeply is reported. */
const st_type *st_intern(st_checker *checker, sl_span span, st_type parts);
const st_type *st_container(st_checker *checker, sl_span span, st_type_kind kind,
                            const st_type *item, uint64_t bound);
/* Once records and enums have their fields: each type learns what it holds through them. */
void st_spread_holdings(st_checker *checker);
/* The place of `key` in a table, which keeps a copy of it; NULL when out of memory. */
void **st_key_slot(st_checker *checker, sl_table *table, sl_str key);

/* ---- holding.c: what may hold what ---- */

typedef enum st_place {
    ST_IN_FIELD,
    ST_IN_TUPLE,
    ST_IN_OPTIONAL,
    ST_IN_MAP,
    ST_IN_LIST,
    ST_IN_RESULTS, /* of `parallel` */
    ST_IN_SIGNATURE,
    ST_IN_CAPTURE,
    ST_IN_PARSE,
    ST_IN_PROPOSE,
    ST_IN_DATA,
    ST_IN_JSON,
    ST_IN_COMPARISON,
    ST_IN_DEFAULT,
    ST_IN_ACTION,
    ST_IN_LIBRARY_ACTION
} st_place;

/* These report a type that may not be there, and are false for the error type too. */
bool st_may_hold(st_checker *checker, st_place place, const st_type *type, sl_span span);
bool st_may_be_key(st_checker *checker, const st_type *type, sl_span span);
/* Like st_intern, but the parts must be ones that such a type may hold. */
const st_type *st_compose(st_checker *checker, sl_span span, st_type parts);

/* ---- assign.c ---- */

/* What a value is given to, for a message: such as "parameter" and its name, which may be empty. */
typedef struct st_slot {
    const char *role;
    sl_str name;
    const st_type *type;
} st_slot;

/* NULL if they differ in more than holes. */
const st_type *st_unify(st_checker *checker, const st_type *a, const st_type *b);
bool st_fits(st_checker *checker, const st_type *type, const st_type *wanted);
/* False if it reported. */
bool st_assign(st_checker *checker, const st_type *type, st_slot slot, sl_span span);

/* ---- validation.c (E001), permission.c (E002), narrowing.c (E003) ---- */

/* `use` says what the value was to be, such as "an operand". Both are false for the error type. */
bool st_is_validated(st_checker *checker, const st_type *type, sl_span span, const char *use);
bool st_is_wholly_validated(st_checker *checker, const st_type *type, sl_span span,
                            const char *use);

/* Whether the variable's capability permits the action of that name. */
bool st_permits(st_checker *checker, const st_variable *variable, st_name action);
/* For `receiver.action(..)`, where the receiver's type, NULL if it is undefined, is no capability.
 */
void st_report_no_capability(st_checker *checker, st_name receiver, const st_type *type,
                             st_name action);

/* Whether a capability keeps all its limits on entering a slot of the same path. */
bool st_narrows(st_checker *checker, const st_type *type, st_slot slot, sl_span span);

/* ---- names.c: declaring and finding symbols ---- */

st_symbol *st_symbol_new(st_checker *checker, st_symbol_kind kind, st_name name);
/* Adds a name that must be new to the table; `what` is such as "field". */
bool st_enter(st_checker *checker, sl_table *table, st_name name, void *meaning, const char *what);
void st_declare_names(st_checker *checker);

/* ---- lookup.c ---- */

/* What a bare name means at the site, or NULL. */
st_symbol *st_peek(const st_checker *checker, st_namespace space, sl_str name);
st_scope *st_peek_module(const st_checker *checker, sl_str alias);
/* What a module itself declares under that name, or NULL. */
st_symbol *st_peek_own(const st_scope *scope, st_namespace space, sl_str name);
/* Likewise, but a name that is missing or private is reported. */
st_symbol *st_find(st_checker *checker, st_namespace space, st_qualified name);
/* Whether an import lists the name in vain, which has been reported. */
bool st_is_lost(const st_checker *checker, sl_str name);
bool st_is_visible(st_checker *checker, const st_symbol *symbol, sl_span span);
void st_offer_names(const st_checker *checker, const st_scope *scope, st_namespace space,
                    sl_nearest *nearest);
/* NULL if the type has none of that name. */
st_symbol *st_peek_method(const st_type *type, sl_str name);
const char *st_suggest_method(st_checker *checker, const st_type *type, sl_str name);

/* ---- advice.c: the end of a message about a bare name that is missing, or NULL ---- */

/* For a value, `space` is that of constants. */
const char *st_advise(st_checker *checker, st_namespace space, sl_str name);
const char *st_advise_foreign(st_namespace space, sl_str name);

/* ---- order.c: aliases and constants, each after those it names ---- */

void st_settle_all(st_checker *checker, st_symbol_kind kind,
                   void (*settle)(st_checker *checker, st_symbol *symbol));
/* Whether the symbol's type, and its value, are known. A cycle is reported. */
bool st_await(st_checker *checker, st_symbol *symbol, sl_span span);

/* ---- written.c, capabilities.c: types as source spells them ---- */

/* NULL stands for Unit. */
const st_type *st_resolve(st_checker *checker, st_syn_type *written);
const st_type *st_resolve_name(st_checker *checker, st_qualified name);
const st_type *st_resolve_capability(st_checker *checker, st_syn_type *written);

/* ---- records.c ---- */

void st_define_built_in_types(st_checker *checker);
void st_define_records(st_checker *checker);
/* The position of a field of a record, a tuple or an Outcome, and its type; else NULL. */
const st_type *st_peek_field(const st_checker *checker, const st_type *type, sl_str name,
                             uint32_t *index);
/* The name that the core gives a step to that field. */
sl_str st_step_name(sl_str written);
/* These report a name that is missing, and give NULL. `variant` is NULL for a record. */
const st_variant *st_find_variant(st_checker *checker, const st_type *type, st_name name);
const st_field *st_find_field(st_checker *checker, const st_type *type, const st_variant *variant,
                              st_name name);

/* ---- signatures.c, blind_paths.c, libraries.c, generics.c, constants.c ---- */

void st_declare_functions(st_checker *checker);
/* Makes the symbol's function, whose body then waits to be checked. */
void st_declare_function(st_checker *checker, st_symbol *symbol, st_function_kind kind,
                         sl_str prefix);
/* A function with no body yet, whose types are as at the site; NULL when out of memory. */
st_function *st_signature(st_checker *checker, const st_syn_function *syntax,
                          st_function_kind kind);
/* `prefix.name`, or the name alone if there is no prefix. */
sl_str st_join(st_checker *checker, sl_str prefix, sl_str name);
void st_add_function(st_checker *checker, st_function *function);
void st_read_blind_paths(st_checker *checker, const st_syn_parameter *written,
                         st_variable *parameter);

/* Claims the paths of libraries and foreign blocks; and later, checks the libraries' insides. */
void st_declare_providers(st_checker *checker);
void st_declare_libraries(st_checker *checker);
/* The letter of the type that stands for a C type; NULL is `void`. */
char st_foreign_letter(const st_syn_type *written);
/* NULL if no `foreign` block declares the path. */
const sl_c_signature *st_c_signature(st_checker *checker, sl_str path);

/* What a call runs, and the types that it then takes and gives. */
typedef struct st_callee {
    st_function *function;
    const st_function *signature;
} st_callee;

void st_declare_type_parameters(st_checker *checker, st_symbol *function);
/* Decides the type arguments from the complete operands of a call, and their positions. */
bool st_specialize(st_checker *checker, st_symbol *generic, const st_expr *call, st_callee *out);

void st_compute_constants(st_checker *checker);
/* False, having reported it, in a constant or a default. */
bool st_is_at_run_time(st_checker *checker, sl_span span, const char *what);

/* ---- variables.c ---- */

st_variable *st_variable_new(st_checker *checker, st_variable_kind kind, st_name name,
                             const st_type *type);
/* A new variable of the frame, in sight from now on unless it has no name. */
st_variable *st_declare_variable(st_checker *checker, st_variable_kind kind, st_name name,
                                 const st_type *type);
/* Puts out of sight what was declared since `in_sight` had that count. */
void st_leave_scope(st_checker *checker, uint32_t count);
/* Brings the function's parameters into sight; closing numbers its variables. */
void st_open_frame(st_checker *checker, st_frame *frame, st_function *function);
void st_close_frame(st_checker *checker);
/* NULL if there is none. `is_outer` may be NULL, and tells whether a lambda would capture it. */
st_variable *st_peek_variable(const st_checker *checker, sl_str name, bool *is_outer);
/* Reads it, capturing it if need be; NULL if there is none. */
st_expr *st_use_variable(st_checker *checker, st_name name);
st_expr *st_read(st_checker *checker, st_variable *variable, sl_span span);
void st_offer_variables(const st_checker *checker, sl_nearest *nearest);

/* ---- statements.c, match.c ---- */

/* Fills in the function's body; `frame` is left holding what it captured. */
void st_check_body(st_checker *checker, st_frame *frame, st_function *function,
                   const st_syn_block *body);
/* Appends the statements, whose variables then go out of sight. */
void st_check_block(st_checker *checker, const st_syn_block *block, st_block *out);
void st_check_match(st_checker *checker, const st_syn_statement *syntax, st_statement *out);

/* ---- expressions.c, and a file for each family. None of them gives NULL. ---- */

/* With the error type it is an ST_EXPR_ERROR, which keeps the operands. */
st_expr *st_expr_new(st_checker *checker, st_expr_kind kind, sl_span span, const st_type *type,
                     st_exprs operands);
st_expr *st_wrong(st_checker *checker, sl_span span, st_exprs operands);
st_expr *st_value(st_checker *checker, sl_span span, const st_type *type, sl_value value);
/* `second` may be NULL. */
st_exprs st_operands(st_checker *checker, st_expr *first, st_expr *second);
/* Whether every operand is there, and has a type. */
bool st_are_typed(const st_checker *checker, st_exprs operands);
/* For a type with no parts, where even a Proposed value is just a mismatch. */
bool st_has_kind(st_checker *checker, const st_expr *expr, st_type_kind kind, const char *role);
st_expr *st_check_expr(st_checker *checker, const st_syn_expr *syntax);
void st_check_each(st_checker *checker, const st_syn_exprs *items, st_exprs *out);

/* literals.c */
st_expr *st_text(st_checker *checker, sl_span span, sl_str text);
st_expr *st_check_interpolation(st_checker *checker, const st_syn_expr *syntax);
st_expr *st_check_some(st_checker *checker, const st_syn_expr *syntax);
st_expr *st_check_tuple(st_checker *checker, const st_syn_expr *syntax);
st_expr *st_check_list(st_checker *checker, const st_syn_expr *syntax);
st_expr *st_check_map(st_checker *checker, const st_syn_expr *syntax);

/* building.c. `variant` has no text for a record. */
st_expr *st_check_record(st_checker *checker, const st_syn_expr *syntax);
st_expr *st_build(st_checker *checker, sl_span span, const st_type *type, st_name variant,
                  const st_syn_labelleds *fields);
/* Where each operand goes, or NULL if each goes to its own position. */
const uint32_t *st_unless_in_order(const uint32_t *positions, uint32_t count);

/* operators.c */
st_expr *st_check_operator(st_checker *checker, const st_syn_expr *syntax);

/* members.c */
st_expr *st_check_name(st_checker *checker, st_name name);
st_expr *st_check_member(st_checker *checker, const st_syn_expr *syntax);
st_expr *st_check_index(st_checker *checker, const st_syn_expr *syntax);
st_expr *st_select(st_checker *checker, sl_span span, st_expr *base, st_name name);
/* The type of a list's items; anything else is reported. */
const st_type *st_item_of(st_checker *checker, const st_expr *list, const char *use);
/* Whether it is a name with no parentheses. */
bool st_is_bare(const st_syn_expr *syntax, st_name *name);
/* What an Outcome's `.failure` may hold, or NULL if it has none. */
const st_type *st_failure_of(const st_expr *outcome);

/* calls.c */
st_expr *st_check_call(st_checker *checker, const st_syn_expr *syntax, bool is_tried);
st_expr *st_check_method(st_checker *checker, const st_syn_expr *syntax, bool is_tried);
st_expr *st_check_try(st_checker *checker, const st_syn_expr *syntax);
st_expr *st_check_parallel(st_checker *checker, const st_syn_expr *syntax);

/* arguments.c */
void st_check_arguments(st_checker *checker, const st_syn_labelleds *arguments, st_exprs *out);
/* Likewise for `callee`, such as "a built-in", which takes no names; false if one is given. */
bool st_check_positional(st_checker *checker, const st_syn_labelleds *arguments, const char *callee,
                         st_exprs *out);
/* Whether `given` is from `least` to `most`; `usage` may be empty. */
bool st_has_count(st_checker *checker, st_name callee, const char *usage, uint32_t given,
                  uint32_t least, uint32_t most);
/* The call with its arguments completed and checked. The last operands are those of `written`. */
st_expr *st_call(st_checker *checker, sl_span span, st_symbol *callee, st_exprs operands,
                 const st_syn_labelleds *written, bool is_tried);

/* function_values.c */
st_expr *st_check_lambda(st_checker *checker, const st_syn_expr *syntax);
st_expr *st_function_value(st_checker *checker, sl_span span, const st_symbol *symbol);
st_expr *st_apply(st_checker *checker, sl_span span, st_expr *callee,
                  const st_syn_labelleds *arguments);

/* letters.c: the short notation of the tables of built-ins and actions. */
/* Whether the argument at `index` is what its letter asks for, given those before it. */
bool st_letter_accepts(st_checker *checker, char letter, st_expr *const *arguments, uint32_t index);
const char *st_letter_wants(st_checker *checker, char letter, st_expr *const *arguments);
bool st_report_argument(st_checker *checker, sl_str callee, st_expr *const *arguments,
                        uint32_t index, const char *wanted);
/* Reports the first argument that its letter does not accept. */
bool st_match_letters(st_checker *checker, sl_str callee, const char *letters,
                      st_expr *const *arguments, uint32_t count);
const st_type *st_letter_result(st_checker *checker, char letter, sl_span span,
                                st_expr *const *arguments);

/* builtins.c, actions.c, proposals.c */
st_expr *st_call_builtin(st_checker *checker, sl_span span, st_builtin builtin, st_exprs operands);
st_expr *st_check_action(st_checker *checker, const st_syn_expr *syntax, st_expr *capability);
st_expr *st_check_propose(st_checker *checker, const st_syn_expr *syntax);
st_expr *st_check_parse(st_checker *checker, const st_syn_expr *syntax);
st_expr *st_check_validate(st_checker *checker, const st_syn_expr *syntax);

#endif
