/* function.c: functions, and all that is written like one. */
#include "staal/syntax/parser.h"

static const char *const c_types[] = {"i8",  "i16", "i32",  "i64",  "u8",   "u16",
                                      "u32", "u64", "bool", "text", "void", NULL};

static bool is_complete(st_function_form form) {
    return form == ST_FORM_DECLARED || form == ST_FORM_LIBRARY;
}

static st_syn_type *parse_type_for(st_parser *p, st_function_form form) {
    if (form != ST_FORM_FOREIGN)
        return st_parse_type(p);
    st_syn_type type = {ST_SYN_TYPE_NAMED, st_here(p), .name.name = {p->token.text, st_here(p)}};
    unsigned seen = 0;
    st_parse_key(p, "C type", c_types, &seen);
    return ST_KEEP(p, type);
}

static void check_distinct(st_parser *p, st_name name, const char *list) {
    void **slot = p->failed ? NULL : sl_table_slot(p->arena, &p->type_parameters, name.text);
    if (!slot)
        st_stop_parsing(p);
    else if (*slot == list)
        st_syntax_error(p, name.span, "the type parameter `%.*s` is declared twice",
                        SL_STR_ARG(st_excerpt(name.text)));
    else
        *slot = (void *)list;
}

static void parse_type_parameters(st_parser *p, st_syn_function *function) {
    const char *list = p->token.text.bytes;
    for (st_brackets b = st_open_brackets(p, ST_TOKEN_LESS, ST_COMMAS_BETWEEN, 1);
         st_more_items(p, &b);) {
        st_syn_type_parameter parameter = {st_parse_name(p, "a type parameter's name")};
        check_distinct(p, parameter.name, list);
        for (st_token_kind before = ST_TOKEN_COLON; st_accept(p, before); before = ST_TOKEN_PLUS) {
            st_qualified bound = st_parse_qualified(p, "an interface's name");
            ST_ADD(p, &parameter.bounds, bound);
        }
        ST_ADD(p, &function->type_parameters, parameter);
    }
}

static void parse_blind_paths(st_parser *p, st_syn_parameter *parameter) {
    for (st_brackets b = st_open_brackets(p, ST_TOKEN_OPEN_PAREN, ST_COMMAS_BETWEEN, 1);
         st_more_items(p, &b);) {
        st_dotted path = {0};
        do {
            st_name steps[2];
            int count = st_parse_steps(p, steps);
            for (int i = 0; i < count; i++)
                ST_ADD(p, &path.steps, steps[i]);
        } while (st_accept(p, ST_TOKEN_DOT));
        st_join_steps(p, &path);
        ST_ADD(p, &parameter->blind_paths, path);
    }
}

static void parse_marks(st_parser *p, st_syn_parameter *parameter, bool is_self) {
    enum {
        BLIND,
        TRUSTED,
        TARGET,
        AMOUNT
    };
    static const char *const marks[] = {"blind", "trusted", "target", "amount", NULL};
    static const char *const marks_of_self[] = {"blind", NULL};
    unsigned seen = 0;
    while (st_accept(p, ST_TOKEN_AT))
        if (st_parse_key(p, "mark", is_self ? marks_of_self : marks, &seen) == BLIND &&
            st_at(p, ST_TOKEN_OPEN_PAREN))
            parse_blind_paths(p, parameter);
    parameter->is_blind = seen & 1U << BLIND;
    parameter->is_trusted = seen & 1U << TRUSTED;
    parameter->is_target = seen & 1U << TARGET;
    parameter->is_amount = seen & 1U << AMOUNT;
}

static st_syn_parameter parse_self(st_parser *p, st_function_form form) {
    st_syn_parameter self = {{p->token.text, st_here(p)}};
    if (!st_accept_word(p, "self"))
        st_expected(p, "`self`, the first parameter of a method");
    if (st_at(p, ST_TOKEN_COLON))
        st_unexpected(p, "`self` is written without a type");
    if (is_complete(form))
        parse_marks(p, &self, true);
    return self;
}

static st_syn_parameter parse_parameter(st_parser *p, st_function_form form) {
    if (form == ST_FORM_DECLARED && st_at_word(p, "self") && st_peek(p) != ST_TOKEN_COLON)
        st_unexpected(p, "only a method starts with `self`; declare it as `fn Type.name(self)`");
    st_syn_parameter parameter = {st_parse_name(p, "a parameter's name")};
    st_expect_token(p, ST_TOKEN_COLON, "the parameter's type");
    parameter.type = parse_type_for(p, form);
    if (is_complete(form)) {
        parse_marks(p, &parameter, false);
        if (st_accept(p, ST_TOKEN_ASSIGN))
            parameter.default_value = st_parse_expression(p);
    }
    return parameter;
}

static void parse_parameters(st_parser *p, st_syn_function *function, st_function_form form) {
    st_brackets brackets = st_open_brackets(p, ST_TOKEN_OPEN_PAREN, ST_COMMAS_TRAILING, 0);
    if (form == ST_FORM_INTERFACE || function->owner.text.length > 0) {
        st_syn_parameter self = parse_self(p, form);
        ST_ADD(p, &function->parameters, self);
        /* After a declared method's `self`, the comma may be left out. */
        if (form == ST_FORM_INTERFACE)
            brackets.count = 1;
        else
            st_accept(p, ST_TOKEN_COMMA);
    }
    while (st_more_items(p, &brackets)) {
        st_syn_parameter parameter = parse_parameter(p, form);
        ST_ADD(p, &function->parameters, parameter);
    }
}

static void parse_result(st_parser *p, st_syn_function *function, st_function_form form) {
    static const char *const marks[] = {"trusted", NULL};
    if (st_at(p, ST_TOKEN_COLON))
        st_unexpected(p, "a result's type follows `->`, and a body is in braces");
    if (st_accept(p, ST_TOKEN_ARROW))
        function->result = parse_type_for(p, form);
    if (form == ST_FORM_LAMBDA || form == ST_FORM_FOREIGN)
        return;
    unsigned seen = 0;
    while (function->result && st_accept(p, ST_TOKEN_AT))
        st_parse_key(p, "mark", marks, &seen);
    function->result_is_trusted = seen != 0;
    if (st_accept_word(p, "fails"))
        function->fails = st_parse_type(p);
}

static st_budget parse_budget(st_parser *p) {
    enum {
        CALLS,
        TOKENS
    };
    static const char *const keys[] = {"calls", "tokens", NULL};
    st_budget budget = {.is_declared = true, .span = st_here(p)};
    st_advance(p);
    unsigned seen = 0;
    for (st_brackets b = st_open_brackets(p, ST_TOKEN_OPEN_PAREN, ST_COMMAS_BETWEEN, 1);
         st_more_items(p, &b);) {
        int key = st_parse_key(p, "budget key", keys, &seen);
        st_expect_token(p, ST_TOKEN_COLON, NULL);
        *(key == CALLS ? &budget.calls : &budget.tokens) = st_parse_natural(p, "the most allowed");
    }
    budget.has_calls = seen & 1U << CALLS;
    budget.has_tokens = seen & 1U << TOKENS;
    return budget;
}

static void parse_heading(st_parser *p, st_syn_function *function, st_function_form form) {
    function->is_canonical = form == ST_FORM_LIBRARY && st_at_word(p, "canonical");
    if (!function->is_canonical)
        st_advance(p);
    if (form != ST_FORM_LAMBDA)
        function->name = st_parse_name(p, "the function's name");
    if (form == ST_FORM_DECLARED && st_accept(p, ST_TOKEN_DOT)) {
        function->owner = function->name;
        function->name = st_parse_name(p, "the method's name");
    }
    if (is_complete(form) && st_at(p, ST_TOKEN_LESS))
        parse_type_parameters(p, function);
}

st_syn_function *st_parse_function(st_parser *p, st_function_form form) {
    st_syn_function function = {.keyword = st_here(p)};
    parse_heading(p, &function, form);
    parse_parameters(p, &function, form);
    parse_result(p, &function, form);
    if (is_complete(form) && st_at(p, ST_TOKEN_BUDGET))
        function.budget = parse_budget(p);
    if (form != ST_FORM_INTERFACE && form != ST_FORM_FOREIGN) {
        /* Nesting is counted from inside a declaration's body. */
        int outer_nesting = p->nesting;
        if (is_complete(form))
            p->nesting = -1;
        function.body = st_parse_block(p);
        p->nesting = outer_nesting;
    }
    function.span = st_since(p, function.keyword);
    return ST_KEEP(p, function);
}
