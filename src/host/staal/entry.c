#include "host/staal/entry.h"

#include "base/nearest.h"

enum {
    NAME_SHOWN_BYTES = 200
};

const char *const st_section_keys[ST_SECTIONS] = {[ST_SECTION_INPUTS] = "inputs",
                                                  [ST_SECTION_GRANTS] = "grants",
                                                  [ST_SECTION_SECRETS] = "secrets"};

st_section st_section_of(const st_variable *parameter) {
    if (parameter->type->kind == ST_TYPE_CAPABILITY)
        return ST_SECTION_GRANTS;
    return parameter->type->kind == ST_TYPE_SECRET ? ST_SECTION_SECRETS : ST_SECTION_INPUTS;
}

const st_variable *st_entry_needs(const st_function *entry, st_section section) {
    for (size_t i = 0; i < entry->parameters.count; i++)
        if (st_section_of(entry->parameters.items[i]) == section)
            return entry->parameters.items[i];
    return NULL;
}

const st_variable *st_entry_parameter(const st_function *entry, sl_str name) {
    for (size_t i = 0; i < entry->parameters.count; i++)
        if (sl_str_equal(entry->parameters.items[i]->name, name))
            return entry->parameters.items[i];
    return NULL;
}

/* ---- Finding it. ---- */

static const char *why_no_entry(const st_function *function) {
    if (function->is_template)
        return "it is generic";
    if (function->kind == ST_FUNCTION_ACTION || function->kind == ST_FUNCTION_CANONICAL)
        return "it belongs to a capability";
    return "it is neither a plain function of the first file nor a `pub` function of a module";
}

static bool refuse_name(sl_error *error, const st_program *program, sl_str name) {
    sl_nearest nearest = {.wanted = sl_str_clip(name, NAME_SHOWN_BYTES)};
    for (size_t i = 0; i < program->core.functions.count; i++) {
        const st_function *function = program->core.functions.items[i];
        if (sl_str_equal(function->name, name))
            return sl_error_set(error, SL_FAULT_USAGE, "a run cannot start from `%.*s`: %s",
                                SL_STR_ARG(name), why_no_entry(function));
        if (function->may_be_entry)
            sl_nearest_offer(&nearest, function->name);
    }
    if (nearest.count == 0)
        return sl_error_set(
            error, SL_FAULT_USAGE,
            "the program has no function `%.*s`, nor any other that a run can start from",
            SL_STR_ARG(nearest.wanted));
    return sl_error_set(error, SL_FAULT_USAGE,
                        "the program has no function `%.*s`; the nearest is `%.*s`",
                        SL_STR_ARG(nearest.wanted), SL_STR_ARG(nearest.names[0]));
}

static bool has_json(const st_type *type) {
    while (type->kind == ST_TYPE_LIST || type->kind == ST_TYPE_OPTIONAL)
        type = type->item;
    return type->kind != ST_TYPE_FUNCTION && type->kind != ST_TYPE_CAPABILITY &&
           type->kind != ST_TYPE_SECRET && type->kind != ST_TYPE_HEADER;
}

static bool can_be_given(const st_variable *parameter) {
    st_type_kind kind = parameter->type->kind;
    return st_section_of(parameter) != ST_SECTION_INPUTS ||
           (has_json(parameter->type) && kind != ST_TYPE_PROPOSED && kind != ST_TYPE_RECEIPT &&
            kind != ST_TYPE_OUTCOME && kind != ST_TYPE_DONE);
}

/* `parameter` is NULL for the result. */
static bool refuse_signature(sl_error *error, const st_function *entry,
                             const st_variable *parameter) {
    sl_buf why = {0};
    if (parameter)
        sl_buf_printf(&why, "no config can give its parameter %.*s: ", SL_STR_ARG(parameter->name));
    else
        sl_buf_add_cstr(&why, "there is no JSON for its result, ");
    st_type_write(&why, parameter ? parameter->type : entry->result);
    sl_error_set(error, SL_FAULT_USAGE, "a run cannot start from `%.*s`: %s",
                 SL_STR_ARG(entry->name), sl_buf_cstr(&why));
    sl_buf_free(&why);
    return false;
}

bool st_entry_find(sl_error *error, const st_program *program, sl_str name,
                   const st_function **out) {
    const st_function *entry = *out = st_program_find(program, name);
    if (!entry)
        return refuse_name(error, program, name);
    for (size_t i = 0; i < entry->parameters.count; i++)
        if (!can_be_given(entry->parameters.items[i]))
            return refuse_signature(error, entry, entry->parameters.items[i]);
    return has_json(entry->result) || refuse_signature(error, entry, NULL);
}

bool st_check_runnable(sl_error *error, const st_program *program) {
    if (program->core.bare_money_limits.count == 0)
        return true;
    sl_buf place = {0};
    st_program_locate(program, program->core.bare_money_limits.items[0], &place);
    sl_error_set(error, SL_FAULT_USAGE,
                 "%s: this money limit has no currency, so nothing can run; write one after the "
                 "amount, as in `40 USD`",
                 sl_buf_cstr(&place));
    sl_buf_free(&place);
    return false;
}
