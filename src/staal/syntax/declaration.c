/* declaration.c: what stands at the top of a file. */
#include "staal/syntax/parser.h"

st_syn_import st_parse_import(st_parser *p) {
    st_syn_import import = {st_here(p)};
    st_advance(p);
    import.path = st_parse_path(p, "a module's path, such as `billing.tax` for billing/tax.staal");
    import.has_as = st_accept_word(p, "as");
    if (import.has_as)
        import.alias = st_parse_name(p, "a name for the module");
    else if (!p->failed)
        import.alias = import.path.steps.items[import.path.steps.count - 1];
    if (st_at(p, ST_TOKEN_OPEN_BRACE)) {
        for (st_brackets b = st_open_brackets(p, ST_TOKEN_OPEN_BRACE, ST_COMMAS_TRAILING, 1);
             st_more_items(p, &b);) {
            st_name name = st_parse_name(p, "a name to import");
            ST_ADD(p, &import.listed, name);
        }
    }
    import.span = st_since(p, import.span);
    return import;
}

static void parse_field_type(st_parser *p, st_name name, st_syn_fields *fields) {
    st_expect_token(p, ST_TOKEN_COLON, "a type");
    st_syn_field field = {name, st_parse_type(p)};
    ST_ADD(p, fields, field);
}

static st_syn_fields parse_fields(st_parser *p) {
    st_syn_fields fields = {0};
    for (st_brackets b = st_open_brackets(p, ST_TOKEN_OPEN_BRACE, ST_COMMAS_OPTIONAL, 0);
         st_more_items(p, &b);) {
        /* A keyword is a label, but not the one that starts the next declaration. */
        if (st_outdents_declaration(p, &p->token))
            st_expected(p, "`}`");
        parse_field_type(p, st_parse_label(p, "a field's name"), &fields);
    }
    return fields;
}

static void parse_type_declaration(st_parser *p, st_syn_declaration *declaration) {
    declaration->name = st_parse_name(p, "the type's name");
    if (st_accept(p, ST_TOKEN_ASSIGN)) {
        declaration->kind = ST_SYN_ALIAS;
        if (st_at(p, ST_TOKEN_OPEN_BRACE))
            st_unexpected(p, "a record is declared without the `=`, as in `type Point { x: Int }`");
        declaration->type = st_parse_type(p);
    } else if (st_at(p, ST_TOKEN_LESS)) {
        st_unexpected(p, "a type cannot have type parameters; only functions and methods can");
    } else {
        declaration->fields = parse_fields(p);
    }
}

static void parse_enum(st_parser *p, st_syn_declaration *declaration) {
    declaration->name = st_parse_name(p, "the enum's name");
    for (st_brackets b = st_open_brackets(p, ST_TOKEN_OPEN_BRACE, ST_COMMAS_OPTIONAL, 1);
         st_more_items(p, &b);) {
        st_syn_variant variant = {st_parse_name(p, "a variant's name")};
        if (st_at(p, ST_TOKEN_OPEN_BRACE))
            variant.fields = parse_fields(p);
        else if (st_at(p, ST_TOKEN_OPEN_PAREN))
            st_unexpected(p, "a variant's fields have names, as in `Paid { amount: Money }`");
        ST_ADD(p, &declaration->variants, variant);
    }
}

static void parse_signatures(st_parser *p, st_syn_declaration *declaration, st_function_form form) {
    for (st_brackets b = st_open_brackets(p, ST_TOKEN_OPEN_BRACE, ST_COMMAS_NONE, 0);
         st_more_items(p, &b);) {
        if (!st_at(p, ST_TOKEN_FN))
            st_expected(p, "`}`, or `fn` and a signature with no body");
        st_syn_function *function = st_parse_function(p, form);
        ST_ADD(p, &declaration->functions, function);
    }
}

static void parse_interface(st_parser *p, st_syn_declaration *declaration) {
    declaration->name = st_parse_name(p, "the interface's name");
    parse_signatures(p, declaration, ST_FORM_INTERFACE);
}

static void parse_foreign(st_parser *p, st_syn_declaration *declaration) {
    declaration->path = st_parse_path(p, "a path such as `ffi.zlib`");
    parse_signatures(p, declaration, ST_FORM_FOREIGN);
}

static void parse_constant(st_parser *p, st_syn_declaration *declaration) {
    declaration->name = st_parse_name(p, "the constant's name");
    if (st_accept(p, ST_TOKEN_COLON))
        declaration->type = st_parse_type(p);
    st_expect_token(p, ST_TOKEN_ASSIGN, "the constant's value");
    declaration->value = st_parse_expression(p);
}

static void parse_library(st_parser *p, st_syn_declaration *declaration) {
    declaration->path = st_parse_path(p, "a name in the capability's path");
    bool has_canonical = false;
    for (st_brackets b = st_open_brackets(p, ST_TOKEN_OPEN_BRACE, ST_COMMAS_NONE, 0);
         st_more_items(p, &b);) {
        if (declaration->functions.count == 0 && st_accept_word(p, "needs")) {
            parse_field_type(p, st_parse_name(p, "the need's name"), &declaration->fields);
            continue;
        }
        bool is_canonical = st_at_word(p, "canonical");
        if (is_canonical && has_canonical)
            st_unexpected(p, "a capability has at most one `canonical`");
        else if (!is_canonical && !st_at_word(p, "action"))
            st_expected(p, "`action`, `canonical` or `}`, with every `needs` before them");
        has_canonical |= is_canonical;
        st_syn_function *function = st_parse_function(p, ST_FORM_LIBRARY);
        ST_ADD(p, &declaration->functions, function);
    }
}

static void parse_function(st_parser *p, st_syn_declaration *declaration) {
    declaration->function = st_parse_function(p, ST_FORM_DECLARED);
    if (declaration->function)
        declaration->name = declaration->function->name;
}

typedef struct declaration_form {
    const char *word;
    void (*parse)(st_parser *p, st_syn_declaration *declaration);
    st_syn_declaration_kind kind;
    bool is_global;
} declaration_form;

static const declaration_form forms[] = {
    {"fn", parse_function, ST_SYN_FUNCTION},
    {"type", parse_type_declaration, ST_SYN_RECORD_TYPE},
    {"enum", parse_enum, ST_SYN_ENUM},
    {"interface", parse_interface, ST_SYN_INTERFACE},
    {"const", parse_constant, ST_SYN_CONSTANT},
    {"capability", parse_library, ST_SYN_LIBRARY, true},
    {"foreign", parse_foreign, ST_SYN_FOREIGN, true},
};

static const declaration_form *form_of(const st_token *token) {
    for (size_t i = 0; i < SL_COUNT(forms) && token->kind >= ST_TOKEN_NAME; i++)
        if (sl_str_equal(token->text, sl_str_of(forms[i].word)))
            return &forms[i];
    return NULL;
}

bool st_starts_declaration(const st_parser *p, const st_token *token) {
    return (form_of(token) || token->kind == ST_TOKEN_PUB || token->kind == ST_TOKEN_IMPORT) &&
           st_token_after(p, token).kind >= ST_TOKEN_NAME;
}

static void refuse_declaration(st_parser *p) {
    p->suspect = p->token;
    if (st_at(p, ST_TOKEN_IMPORT))
        st_unexpected(p, "an `import` stands before every declaration, and has no `pub`");
    else if (st_at(p, ST_TOKEN_LET))
        st_unexpected(p, "`let` stands only inside a function; here, write `const NAME = value`");
    else if (st_at(p, ST_TOKEN_CLOSE_BRACE))
        st_unexpected(p, "this `}` closes nothing");
    else
        st_expected(p, "a declaration: `fn`, `type`, `enum`, `interface`, `const`, `capability` or "
                       "`foreign`; statements stand inside a function");
}

st_syn_declaration *st_parse_declaration(st_parser *p) {
    st_syn_declaration declaration = {.span = st_here(p)};
    declaration.is_public = st_accept(p, ST_TOKEN_PUB);
    declaration.keyword = st_here(p);
    const declaration_form *form = form_of(&p->token);
    if (!form) {
        refuse_declaration(p);
        return NULL;
    }
    if (form->is_global && declaration.is_public)
        st_syntax_error(p, declaration.span, "a `%s` block is seen by every file; delete the `pub`",
                        form->word);
    declaration.kind = form->kind;
    if (form->kind != ST_SYN_FUNCTION)
        st_advance(p);
    form->parse(p, &declaration);
    declaration.span = st_since(p, declaration.span);
    return ST_KEEP(p, declaration);
}
