/* Checks statements, and spells out the ones that stand for several. */
#include "staal/types/checker.h"

static void append(st_checker *checker, st_block *block, st_statement statement) {
    st_statement *kept = SL_NEW(checker->arena, st_statement);
    if (kept && SL_PUSH(checker->arena, block, kept))
        *kept = statement;
}

static st_variable *append_let(st_checker *checker, st_block *block, st_statement let, st_name name,
                               const st_type *type) {
    let.kind = ST_STATEMENT_LET;
    let.variable = st_declare_variable(checker, ST_VARIABLE_LET, name, type);
    let.variable->failure = st_failure_of(let.value);
    append(checker, block, let);
    return let.variable;
}

/* The name of what a statement binds first: hidden, if that is then unpacked. */
static st_name first_name(const st_syn_statement *syntax) {
    return syntax->names.count == 1 ? syntax->names.items[0]
                                    : (st_name){SL_STR(""), syntax->keyword};
}

static bool is_decided(st_checker *checker, const st_type *type, sl_span span) {
    return !(type->holds & ST_HOLDS_HOLE) ||
           st_report(checker, &E101, span,
                     "nothing says what `none` may hold in %s; write the type, as in "
                     "`let x: Optional<Int> = none`",
                     st_spell(checker, type));
}

static bool can_unpack(st_checker *checker, const st_syn_statement *syntax, const st_type *type) {
    if (!st_is_validated(checker, type, syntax->value->span, "a tuple"))
        return false;
    if (type->kind != ST_TYPE_TUPLE)
        return st_report(checker, &E101, syntax->keyword, "only a tuple can be unpacked, not %s",
                         st_spell(checker, type));
    if (syntax->names.count > type->fields.count)
        return st_report(checker, &E104, syntax->names.items[type->fields.count].span,
                         "there are %u names, but %s has only %u parts", syntax->names.count,
                         st_spell(checker, type), type->fields.count);
    return true;
}

static void unpack(st_checker *checker, const st_syn_statement *syntax, st_variable *hidden,
                   st_block *out) {
    if (syntax->names.count == 1)
        return;
    bool is_tuple = can_unpack(checker, syntax, hidden->type);
    for (uint32_t i = 0; i < syntax->names.count; i++) {
        st_name name = syntax->names.items[i];
        const char *digits = sl_arena_printf(checker->arena, "%u", i);
        st_expr *part = is_tuple && digits
                            ? st_select(checker, name.span, st_read(checker, hidden, name.span),
                                        (st_name){sl_str_of(digits), name.span})
                            : st_wrong(checker, name.span, (st_exprs){0});
        append_let(checker, out, (st_statement){.span = syntax->keyword, .value = part}, name,
                   is_decided(checker, part->type, name.span) ? part->type
                                                              : st_error_type(checker));
    }
}

/* `[]` and `[:]` take their type from a typed `let`, and are wrong anywhere else. */
static st_expr *check_empty(st_checker *checker, const st_syn_expr *syntax, const st_type *type) {
    bool is_list = syntax->kind == ST_SYN_LIST;
    if (is_list && type->kind == ST_TYPE_LIST)
        return st_value(checker, syntax->span, type, sl_empty_list());
    if (type->kind == (is_list ? ST_TYPE_SET : ST_TYPE_MAP))
        return st_value(checker, syntax->span, type, sl_empty_object());
    if (!st_is_error(type))
        st_report(checker, &E101, syntax->span,
                  "`[]` is a list or set, and `[:]` a map; this must be %s",
                  st_spell(checker, type));
    return st_wrong(checker, syntax->span, (st_exprs){0});
}

static void check_let(st_checker *checker, const st_syn_statement *syntax, st_block *out) {
    const st_syn_expr *value = syntax->value;
    st_name name = first_name(syntax);
    st_statement let = {.span = syntax->keyword, .is_typed = syntax->type != NULL};
    const st_type *type;
    if (let.is_typed) {
        bool is_empty =
            (value->kind == ST_SYN_LIST || value->kind == ST_SYN_MAP) && value->as.items.count == 0;
        type = st_resolve(checker, syntax->type);
        let.value = is_empty ? check_empty(checker, value, type) : st_check_expr(checker, value);
        st_assign(checker, let.value->type,
                  (st_slot){name.text.length > 0 ? "the value of" : "the value", name.text, type},
                  let.span);
    } else {
        let.value = st_check_expr(checker, value);
        type = is_decided(checker, let.value->type, let.span) ? let.value->type
                                                              : st_error_type(checker);
    }
    unpack(checker, syntax, append_let(checker, out, let, name, type), out);
}

/* NULL if the statement names nothing that can be set. */
static st_variable *find_settable(st_checker *checker, st_name name, sl_span keyword) {
    static const char *const fixed[] = {
        [ST_VARIABLE_PARAMETER] = "is a parameter; copy it with `let` first",
        [ST_VARIABLE_ITEM] = "is the item of a `for`; copy it with `let` first",
        [ST_VARIABLE_MATCHED] = "is bound by a `match`; copy it with `let` first"};
    bool is_outer = false;
    st_variable *variable = st_peek_variable(checker, name.text, &is_outer);
    if (!variable) {
        sl_nearest nearest = {.wanted = name.text};
        st_offer_variables(checker, &nearest);
        st_report(checker, &E100, name.span, "there is no variable `%.*s` to set%s",
                  SL_STR_ARG(name.text),
                  st_peek(checker, ST_CONSTANTS, name.text) ? "; that is a constant"
                                                            : st_suggest(checker, &nearest));
        return NULL;
    }
    const char *reason = is_outer ? "is outside this function value, which has only a copy of it"
                                  : fixed[variable->kind];
    if (!reason && (variable->type->holds & (ST_HOLDS_CAPABILITY | ST_HOLDS_PROOF)))
        reason = "holds a capability or proof of an action; bind the new one with `let`";
    if (reason)
        st_report(checker, &E101, keyword, "`%.*s` cannot be set, since it %s",
                  SL_STR_ARG(name.text), reason);
    return reason ? NULL : variable;
}

static void check_set(st_checker *checker, const st_syn_statement *syntax, st_statement *out) {
    st_name name = syntax->names.items[0];
    out->variable = find_settable(checker, name, out->span);
    if (!out->variable) {
        out->kind = ST_STATEMENT_EXPR;
        return;
    }
    out->variable->is_set = true;
    st_assign(checker, out->value->type, (st_slot){"the value of", name.text, out->variable->type},
              out->span);
}

static void check_return(st_checker *checker, const st_statement *statement) {
    const st_type *result = checker->frame->function->result;
    if (statement->value && result->kind == ST_TYPE_UNIT && statement->value->type != result &&
        statement->value->type->kind != ST_TYPE_PROPOSED && !st_is_error(statement->value->type))
        st_report(checker, &E101, statement->span,
                  "this function returns nothing; to return this, put `-> %s` after its parameters",
                  st_spell(checker, statement->value->type));
    else if (statement->value)
        st_assign(checker, statement->value->type, (st_slot){"the result", SL_STR(""), result},
                  statement->span);
    else if (result->kind != ST_TYPE_UNIT && !st_is_error(result))
        st_report(checker, &E101, statement->span, "this `return` needs a value of type %s",
                  st_spell(checker, result));
}

static void check_fail(st_checker *checker, const st_expr *value) {
    const st_type *fails = checker->frame->function->fails, *type = value->type;
    bool is_misplaced = !fails && type->kind == ST_TYPE_PROPOSED;
    if (!is_misplaced && !st_is_wholly_validated(checker, type, value->span, "a failure"))
        return;
    if (fails)
        st_assign(checker, type,
                  (st_slot){"by the function's `fails`, a failure", SL_STR(""), fails},
                  value->span);
    else if (type->kind != ST_TYPE_TEXT)
        st_report(checker, &E101, value->span,
                  "`fail` takes Text in a function that declares no `fails`, but this is %s",
                  st_spell(checker, type));
}

static void check_loop_body(st_checker *checker, const st_syn_statement *syntax,
                            st_statement *out) {
    checker->frame->loops++;
    st_check_block(checker, &syntax->body, &out->body);
    checker->frame->loops--;
}

static void check_for(st_checker *checker, const st_syn_statement *syntax, st_statement *out) {
    uint32_t in_sight = checker->in_sight.count;
    out->variable = st_declare_variable(checker, ST_VARIABLE_ITEM, first_name(syntax),
                                        st_item_of(checker, out->value, "the list of a `for`"));
    unpack(checker, syntax, out->variable, &out->body);
    check_loop_body(checker, syntax, out);
    st_leave_scope(checker, in_sight);
}

/* For all but `let`, whose value may depend on its type. False if the statement is to be dropped.
 */
static bool check_statement(st_checker *checker, const st_syn_statement *syntax,
                            st_statement *out) {
    switch (out->kind) {
    case ST_STATEMENT_SET:
        check_set(checker, syntax, out);
        break;
    case ST_STATEMENT_RETURN:
        check_return(checker, out);
        break;
    case ST_STATEMENT_FAIL:
        check_fail(checker, out->value);
        break;
    case ST_STATEMENT_BREAK:
    case ST_STATEMENT_CONTINUE:
        return checker->frame->loops > 0 ||
               st_report(checker, &E103, out->span,
                         "`%s` must be inside a `for`, `repeat` or `loop`%s",
                         out->kind == ST_STATEMENT_BREAK ? "break" : "continue",
                         checker->frame->outer ? " of the same function value" : "");
    case ST_STATEMENT_IF:
        st_assign(checker, out->value->type,
                  (st_slot){"a condition", SL_STR(""), checker->plain[ST_TYPE_BOOL]},
                  out->value->span);
        st_check_block(checker, &syntax->body, &out->body);
        st_check_block(checker, &syntax->otherwise, &out->otherwise);
        break;
    case ST_STATEMENT_MATCH:
        st_check_match(checker, syntax, out);
        break;
    case ST_STATEMENT_FOR:
        check_for(checker, syntax, out);
        break;
    case ST_STATEMENT_REPEAT:
    case ST_STATEMENT_LOOP:
        check_loop_body(checker, syntax, out);
        break;
    default:
        break;
    }
    return true;
}

void st_check_block(st_checker *checker, const st_syn_block *block, st_block *out) {
    static const st_statement_kind kinds[] = {
        [ST_SYN_SET] = ST_STATEMENT_SET,           [ST_SYN_RETURN] = ST_STATEMENT_RETURN,
        [ST_SYN_FAIL] = ST_STATEMENT_FAIL,         [ST_SYN_BREAK] = ST_STATEMENT_BREAK,
        [ST_SYN_CONTINUE] = ST_STATEMENT_CONTINUE, [ST_SYN_IF] = ST_STATEMENT_IF,
        [ST_SYN_MATCH] = ST_STATEMENT_MATCH,       [ST_SYN_FOR] = ST_STATEMENT_FOR,
        [ST_SYN_REPEAT] = ST_STATEMENT_REPEAT,     [ST_SYN_LOOP] = ST_STATEMENT_LOOP,
        [ST_SYN_EXPR] = ST_STATEMENT_EXPR};
    uint32_t in_sight = checker->in_sight.count;
    for (uint32_t i = 0; i < block->statements.count && !checker->arena->failed; i++) {
        const st_syn_statement *syntax = block->statements.items[i];
        if (syntax->kind == ST_SYN_LET) {
            check_let(checker, syntax, out);
            continue;
        }
        st_statement statement = {.kind = kinds[syntax->kind],
                                  .span = syntax->keyword,
                                  .count = syntax->count,
                                  .value =
                                      syntax->value ? st_check_expr(checker, syntax->value) : NULL};
        if (check_statement(checker, syntax, &statement))
            append(checker, out, statement);
    }
    st_leave_scope(checker, in_sight);
}

void st_check_body(st_checker *checker, st_frame *frame, st_function *function,
                   const st_syn_block *body) {
    st_open_frame(checker, frame, function);
    st_check_block(checker, body, &function->body);
    st_close_frame(checker);
    if (function->result->kind != ST_TYPE_UNIT && !st_is_error(function->result) &&
        !st_block_returns(&function->body))
        st_report(checker, &E105, function->span,
                  "this function can reach its end without returning its %s; end every path with "
                  "`return` or `fail`",
                  st_spell(checker, function->result));
}
