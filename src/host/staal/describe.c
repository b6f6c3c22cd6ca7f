#include "host/staal/describe.h"

#include <inttypes.h>

#include "host/staal/entry.h"
#include "staal/builtins/data.h"
#include "value/json.h"
#include "value/money.h"

/* Comes before each member of an object, or item of a list. */
static void separate(sl_buf *out) {
    if (out->length > 0 && !strchr("{[", out->bytes[out->length - 1]))
        sl_buf_add_char(out, ',');
}

static void add_item(sl_buf *out, sl_str text) {
    separate(out);
    sl_json_write_string(out, text);
}

static void add_key(sl_buf *out, sl_str key) {
    add_item(out, key);
    sl_buf_add_char(out, ':');
}

static void add_member(sl_buf *out, sl_str key, sl_str text) {
    add_key(out, key);
    sl_json_write_string(out, text);
}

/* ---- The skeleton. ---- */

static void add_capitals(sl_buf *out, sl_str name) {
    for (size_t i = 0; i < name.length; i++) {
        char byte = name.bytes[i] == '.' ? '_' : name.bytes[i];
        sl_buf_add_char(out, byte >= 'a' && byte <= 'z' ? byte - 'a' + 'A' : byte);
    }
}

/* `prefix` is empty, or ends in a dot. */
static void add_secret(sl_buf *out, sl_str prefix, sl_str name) {
    sl_buf_add_cstr(out, "{\"env\":\"");
    add_capitals(out, prefix);
    add_capitals(out, name);
    sl_buf_add_cstr(out, "\"}");
}

static void add_amount(sl_buf *out, const char *key, const sl_amount *amount) {
    if (!amount->is_set)
        return;
    char room[SL_MONEY_TEXT_SIZE];
    sl_str digits = sl_money_amount(sl_money(amount->units, amount->currency), room);
    sl_buf_printf(out, ",\"%s\":{\"amount\":\"%.*s\",\"currency\":\"%s\"}", key, SL_STR_ARG(digits),
                  amount->currency->code);
}

static void add_limits(sl_buf *out, const sl_grant *limits) {
    add_amount(out, "max", &limits->max);
    add_amount(out, "each", &limits->each);
    if (limits->has_uses)
        sl_buf_printf(out, ",\"uses\":%" PRIu64, limits->uses);
    if (!limits->has_only)
        return;
    sl_buf_add_cstr(out, ",\"only\":[");
    for (size_t i = 0; i < limits->only_count; i++)
        add_item(out, limits->only[i]);
    sl_buf_add_char(out, ']');
}

static void add_grant(sl_buf *out, const st_program *program, const st_type *type);

/* No need is a library's capability, so this goes one level deep. */
static void add_needs(sl_buf *out, const st_program *program, const st_type *type) {
    st_variables needs = st_granted_parameters(st_core_action(&program->core, type));
    sl_str library = type->name;
    while (library.bytes[library.length - 1] != '.')
        library.length--;
    sl_buf_add_cstr(out, ",\"needs\":{");
    for (size_t i = 0; i < needs.count; i++) {
        const st_variable *need = needs.items[i];
        add_key(out, need->name);
        if (st_section_of(need) == ST_SECTION_GRANTS)
            add_grant(out, program, need->type);
        else if (st_section_of(need) == ST_SECTION_SECRETS)
            add_secret(out, library, need->name);
        else
            sl_buf_add_cstr(out, "\"\"");
    }
    sl_buf_add_char(out, '}');
}

static void add_grant(sl_buf *out, const st_program *program, const st_type *type) {
    sl_buf_add_char(out, '{');
    add_member(out, SL_STR("cap"), type->name);
    add_limits(out, &type->limits);
    if (type->performer == ST_BY_LIBRARY)
        add_needs(out, program, type);
    else if (type->performer == ST_BY_FOREIGN)
        sl_buf_add_cstr(out, ",\"library\":\"\",\"sha256\":\"\"");
    else if (sl_str_starts_with(type->name, SL_STR("db.postgres.")))
        sl_buf_add_cstr(out,
                        ",\"databases\":{\"database\":{\"host\":\"\",\"port\":5432,\"dbname\":\"\","
                        "\"user\":\"\",\"password\":{\"env\":\"DATABASE_PASSWORD\"}}}");
    sl_buf_add_char(out, '}');
}

static bool add_section(sl_ctx *cx, const st_program *program, const st_function *entry,
                        st_section section, sl_buf *out) {
    sl_buf_printf(out, ",\"%s\":{", st_section_keys[section]);
    for (size_t i = 0; i < entry->parameters.count; i++) {
        const st_variable *parameter = entry->parameters.items[i];
        sl_value placeholder;
        if (st_section_of(parameter) != section || parameter->default_value)
            continue;
        add_key(out, parameter->name);
        if (section == ST_SECTION_GRANTS)
            add_grant(out, program, parameter->type);
        else if (section == ST_SECTION_SECRETS)
            add_secret(out, SL_STR(""), parameter->name);
        else if (!st_placeholder(cx, parameter->type, &placeholder) ||
                 !sl_json_write(cx, out, placeholder))
            return false;
    }
    sl_buf_add_char(out, '}');
    return true;
}

static bool needs_adapter(const st_function *entry) {
    for (size_t i = 0; i < entry->parameters.count; i++) {
        const st_type *type = entry->parameters.items[i]->type;
        if (type->kind == ST_TYPE_CAPABILITY && type->performer == ST_BY_ADAPTER)
            return true;
    }
    return false;
}

bool st_write_skeleton(sl_ctx *cx, const st_program *program, const st_function *entry,
                       sl_buf *out) {
    if (!st_check_runnable(&cx->error, program))
        return false;
    sl_buf_add_char(out, '{');
    add_member(out, SL_STR("entry"), entry->name);
    for (st_section section = 0; section < ST_SECTIONS; section++)
        if ((section == ST_SECTION_INPUTS || st_entry_needs(entry, section)) &&
            !add_section(cx, program, entry, section, out))
            return false;
    if (entry->reaches_model)
        sl_buf_add_cstr(out,
                        ",\"model\":{\"provider\":\"anthropic\",\"model\":\"claude-sonnet-5-5\","
                        "\"api_key\":{\"env\":\"ANTHROPIC_API_KEY\"}}");
    if (needs_adapter(entry))
        sl_buf_add_cstr(out, ",\"adapters\":{\"simulated\":{}}");
    sl_buf_add_char(out, '}');
    return true;
}

/* ---- The interface. ---- */

/* Parameters with defaults come last. */
static bool inputs_schema(sl_ctx *cx, const st_function *entry, sl_value *out) {
    st_fields inputs = {0};
    size_t required_count = 0;
    for (size_t i = 0; i < entry->parameters.count; i++) {
        const st_variable *parameter = entry->parameters.items[i];
        if (st_section_of(parameter) != ST_SECTION_INPUTS)
            continue;
        if (!SL_PUSH(&cx->arena, &inputs, (st_field){parameter->name, parameter->type}))
            return sl_error_no_memory(&cx->error);
        required_count += !parameter->default_value;
    }
    return st_inputs_schema(cx, inputs.items, inputs.count, required_count, out);
}

static void add_names(sl_buf *out, const st_function *entry, st_section section) {
    sl_buf_printf(out, ",\"%s\":[", st_section_keys[section]);
    for (size_t i = 0; i < entry->parameters.count; i++) {
        const st_variable *parameter = entry->parameters.items[i];
        if (st_section_of(parameter) != section)
            continue;
        if (section == ST_SECTION_SECRETS) {
            add_item(out, parameter->name);
            continue;
        }
        separate(out);
        sl_buf_add_char(out, '{');
        add_member(out, SL_STR("name"), parameter->name);
        add_member(out, SL_STR("cap"), parameter->type->name);
        sl_buf_add_char(out, '}');
    }
    sl_buf_add_char(out, ']');
}

bool st_write_interface(sl_ctx *cx, const st_program *program, const st_function *entry,
                        sl_buf *out) {
    (void)program;
    sl_value input, output;
    if (!inputs_schema(cx, entry, &input) || !st_public_schema(cx, entry->result, &output))
        return false;
    sl_buf_add_char(out, '{');
    add_member(out, SL_STR("entry"), entry->name);
    add_key(out, SL_STR("input"));
    if (!sl_json_write(cx, out, input))
        return false;
    add_key(out, SL_STR("output"));
    if (!sl_json_write(cx, out, output))
        return false;
    add_names(out, entry, ST_SECTION_GRANTS);
    add_names(out, entry, ST_SECTION_SECRETS);
    sl_buf_printf(out, ",\"reads_console\":%s}", entry->reads_console ? "true" : "false");
    return true;
}
