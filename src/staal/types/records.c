/* Gives records and enums their fields and variants, and finds those by name. */
#include "staal/types/checker.h"

static st_symbol *declare_built_in(st_checker *checker, const char *name) {
    st_symbol *symbol = st_symbol_new(checker, ST_SYMBOL_TYPE, (st_name){sl_str_of(name)});
    bool is_declared = symbol && SL_PUSH(checker->arena, &checker->built_in_list, symbol) &&
                       st_enter(checker, &checker->built_in_types, symbol->name, symbol, "type");
    return is_declared ? symbol : NULL;
}

static bool reserve(st_checker *checker, st_fields *fields, uint32_t count) {
    *fields = (st_fields){SL_NEW_ARRAY(checker->arena, st_field, count), 0, count};
    return fields->items;
}

/* There is room for it, so that the table's pointers stay valid. */
static void add_field(st_checker *checker, st_fields *fields, sl_table *members, st_name name,
                      const st_type *type) {
    if (st_enter(checker, members, name, &fields->items[fields->count], "field"))
        fields->items[fields->count++] = (st_field){name.text, type};
}

typedef struct built_in {
    const char *name;
    st_type_kind kind;
} built_in;

static const st_type *define_reply(st_checker *checker, const char *name, const built_in *fields,
                                   uint32_t count) {
    st_symbol *symbol = declare_built_in(checker, name);
    if (symbol)
        st_nominal_type(checker, ST_TYPE_RECORD, symbol);
    st_type *type = symbol ? symbol->nominal : NULL;
    if (!type || !reserve(checker, &type->fields, count))
        return st_error_type(checker);
    type->is_built_in = true;
    type->holds = ST_HOLDS_REPLY;
    for (uint32_t i = 0; i < count; i++)
        add_field(checker, &type->fields, &symbol->members, (st_name){sl_str_of(fields[i].name)},
                  checker->plain[fields[i].kind]);
    return type;
}

void st_define_built_in_types(st_checker *checker) {
    static const built_in plain[] = {{"Text", ST_TYPE_TEXT},       {"Int", ST_TYPE_INT},
                                     {"Bool", ST_TYPE_BOOL},       {"Money", ST_TYPE_MONEY},
                                     {"Unit", ST_TYPE_UNIT},       {"Receipt", ST_TYPE_RECEIPT},
                                     {"Outcome", ST_TYPE_OUTCOME}, {"Done", ST_TYPE_DONE},
                                     {"Secret", ST_TYPE_SECRET},   {"Header", ST_TYPE_HEADER}};
    static const built_in response[] = {
        {"status", ST_TYPE_INT}, {"body", ST_TYPE_TEXT}, {"complete", ST_TYPE_BOOL}};
    static const built_in incoming[] = {{"connection", ST_TYPE_TEXT}, {"data", ST_TYPE_TEXT}};
    for (size_t i = 0; i < SL_COUNT(plain); i++) {
        st_symbol *symbol = declare_built_in(checker, plain[i].name);
        if (symbol)
            symbol->type = checker->plain[plain[i].kind];
    }
    checker->response = define_reply(checker, "Response", response, SL_COUNT(response));
    checker->incoming = define_reply(checker, "Incoming", incoming, SL_COUNT(incoming));
}

static void define_fields(st_checker *checker, st_type *owner, const st_syn_fields *written,
                          st_fields *fields, sl_table *members) {
    if (!reserve(checker, fields, written->count))
        return;
    for (uint32_t i = 0; i < written->count; i++) {
        const st_syn_field *field = &written->items[i];
        const st_type *type = st_resolve(checker, field->type);
        if (!st_may_hold(checker, ST_IN_FIELD, type, field->name.span))
            type = st_error_type(checker);
        if (owner->kind == ST_TYPE_ENUM && sl_str_equal(field->name.text, SL_STR("kind")))
            st_report(checker, &E101, field->name.span,
                      "a variant cannot have a field `kind`, which names the variant in JSON");
        add_field(checker, fields, members, field->name, type);
    }
}

static void define_variants(st_checker *checker, st_symbol *symbol) {
    st_type *type = symbol->nominal;
    uint32_t count = symbol->declaration->variants.count;
    type->variants.items = SL_NEW_ARRAY(checker->arena, st_variant, count);
    symbol->variant_members = SL_NEW_ARRAY(checker->arena, sl_table, count);
    for (uint32_t i = 0; i < count && !checker->arena->failed; i++) {
        const st_syn_variant *written = &symbol->declaration->variants.items[i];
        st_variant *variant = &type->variants.items[type->variants.count];
        if (!st_enter(checker, &symbol->members, written->name, variant, "variant"))
            continue;
        variant->name = written->name.text;
        define_fields(checker, type, &written->fields, &variant->fields,
                      &symbol->variant_members[type->variants.count++]);
    }
}

void st_define_records(st_checker *checker) {
    for (uint32_t i = 0; i < checker->symbols.count; i++) {
        st_symbol *symbol = checker->symbols.items[i];
        checker->site = (st_site){symbol->home};
        if (symbol->declaration->kind == ST_SYN_RECORD_TYPE)
            define_fields(checker, symbol->nominal, &symbol->declaration->fields,
                          &symbol->nominal->fields, &symbol->members);
        else if (symbol->declaration->kind == ST_SYN_ENUM)
            define_variants(checker, symbol);
    }
}

sl_str st_step_name(sl_str written) {
    while (written.length > 1 && written.bytes[0] == '0')
        written = (sl_str){written.bytes + 1, written.length - 1};
    return written;
}

static const st_type *peek_position(const st_type *tuple, sl_str digits, uint32_t *index) {
    uint64_t position = 0;
    for (size_t i = 0; i < digits.length; i++) {
        position = position * 10 + (uint64_t)(digits.bytes[i] - '0');
        if (digits.bytes[i] < '0' || digits.bytes[i] > '9' || position >= tuple->fields.count)
            return NULL;
    }
    *index = (uint32_t)position;
    return tuple->fields.items[position].type;
}

const st_type *st_peek_field(const st_checker *checker, const st_type *type, sl_str name,
                             uint32_t *index) {
    if (type->kind == ST_TYPE_TUPLE)
        return peek_position(type, name, index);
    if (type->kind == ST_TYPE_OUTCOME) {
        bool is_ok = sl_str_equal(name, SL_STR("ok"));
        *index = is_ok ? ST_OUTCOME_OK : ST_OUTCOME_ERROR;
        if (is_ok || sl_str_equal(name, SL_STR("error")))
            return checker->plain[is_ok ? ST_TYPE_BOOL : ST_TYPE_TEXT];
    }
    const st_field *field =
        type->kind == ST_TYPE_RECORD ? sl_table_get(&type->symbol->members, name) : NULL;
    if (!field)
        return NULL;
    *index = (uint32_t)(field - type->fields.items);
    return field->type;
}

const st_variant *st_find_variant(st_checker *checker, const st_type *type, st_name name) {
    const st_variant *variant = sl_table_get(&type->symbol->members, name.text);
    if (variant)
        return variant;
    sl_nearest nearest = {.wanted = name.text};
    for (uint32_t i = 0; i < type->variants.count && st_wants_suggestions(checker); i++)
        sl_nearest_offer(&nearest, type->variants.items[i].name);
    st_report(checker, &E104, name.span, "%s has no variant `%.*s`%s", st_spell(checker, type),
              SL_STR_ARG(name.text), st_suggest(checker, &nearest));
    return NULL;
}

const st_field *st_find_field(st_checker *checker, const st_type *type, const st_variant *variant,
                              st_name name) {
    const st_symbol *symbol = type->symbol;
    const st_field *field = sl_table_get(
        variant ? &symbol->variant_members[variant - type->variants.items] : &symbol->members,
        name.text);
    if (field)
        return field;
    const st_fields *fields = variant ? &variant->fields : &type->fields;
    sl_nearest nearest = {.wanted = name.text};
    for (uint32_t i = 0; i < fields->count && st_wants_suggestions(checker); i++)
        sl_nearest_offer(&nearest, fields->items[i].name);
    sl_str variant_name = variant ? variant->name : SL_STR("");
    st_report(checker, &E104, name.span, "%s%s%.*s has no field `%.*s`%s", st_spell(checker, type),
              variant ? "." : "", SL_STR_ARG(variant_name), SL_STR_ARG(name.text),
              st_peek_method(type, name.text) ? "; that is a method, which can only be called"
                                              : st_suggest(checker, &nearest));
    return NULL;
}
