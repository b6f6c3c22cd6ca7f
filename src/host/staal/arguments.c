#include "host/staal/arguments.h"

#include "base/nearest.h"
#include "base/table.h"
#include "host/allowance.h"
#include "host/staal/settings.h"
#include "staal/builtins/data.h"
#include "value/money.h"

typedef struct reading {
    const sl_reader *reader;
    const st_function *entry;
    st_arguments *arguments;
    sl_table parameters; /* by name */
    st_section section;
    const st_variable *parameter;
} reading;

static st_argument *argument_of(const reading *r) {
    return &r->arguments->items[r->parameter->index];
}

/* `member` follows the parameter's own path, and is "" or starts with a dot. */
static bool read_data(const reading *r, const char *member, const st_type *type, sl_value json,
                      sl_value *out) {
    sl_ctx *cx = r->reader->cx;
    const char *root = sl_arena_printf(&cx->arena, "%s.%.*s%s", st_section_keys[r->section],
                                       SL_STR_ARG(r->parameter->name), member);
    if (!root)
        return sl_error_no_memory(r->reader->error);
    return st_from_json(cx, type, json, root, false, out) ||
           sl_error_set(r->reader->error, SL_FAULT_USAGE, "%s", cx->error.message);
}

static bool read_input(void *data, const sl_path *path, const sl_value *value) {
    (void)path;
    reading *r = data;
    return read_data(r, "", r->parameter->type, *value, &argument_of(r)->value);
}

/* ---- Grants. ---- */

typedef struct grant_members {
    sl_str cap, tool;
    int64_t uses;
    sl_value max, each, only;
    bool idempotency_key;
} grant_members;

#define GRANT(name, kind) #name, kind, offsetof(grant_members, name)
static const sl_field grant_fields[] = {{GRANT(cap, SL_FIELD_STRING), .is_required = true},
                                        {GRANT(uses, SL_FIELD_INTEGER), .max = INT64_MAX},
                                        {GRANT(max, SL_FIELD_ANY)},
                                        {GRANT(each, SL_FIELD_ANY)},
                                        {GRANT(only, SL_FIELD_LIST)},
                                        {GRANT(tool, SL_FIELD_STRING)},
                                        {GRANT(idempotency_key, SL_FIELD_BOOLEAN)},
                                        {0}};

/* `member` is ".max" or ".each", and `declared` the same limit on the parameter's type. */
static bool read_amount(const reading *r, const sl_path *grant, const char *member, sl_value json,
                        const sl_amount *declared, sl_amount *out) {
    static const st_type money_type = {ST_TYPE_MONEY};
    sl_value money;
    if (!json.head)
        return true;
    if (!read_data(r, member, &money_type, json, &money))
        return false;
    *out = (sl_amount){true, money.as.integer, sl_currency_of(money)};
    if (!declared->is_set || declared->currency == out->currency)
        return true;
    return sl_refuse_at(r->reader, &(sl_path){grant, sl_str_of(member + 1)},
                        "is in %s, but the parameter's type has this limit in %s",
                        out->currency->code, declared->currency->code);
}

static bool read_limits(const reading *r, const sl_path *path, const grant_members *found) {
    const sl_grant *declared = &r->parameter->type->limits;
    sl_grant *grant = &argument_of(r)->grant;
    grant->has_uses = found->uses >= 0;
    grant->uses = grant->has_uses ? (uint64_t)found->uses : 0;
    if (!read_amount(r, path, ".max", found->max, &declared->max, &grant->max) ||
        !read_amount(r, path, ".each", found->each, &declared->each, &grant->each))
        return false;
    if (grant->max.is_set && grant->each.is_set && grant->max.currency != grant->each.currency)
        return sl_refuse_at(r->reader, &(sl_path){path, SL_STR("each")},
                            "is in %s, but \"max\" is in %s", grant->each.currency->code,
                            grant->max.currency->code);
    return sl_read_only(r->reader, path, found->only, grant);
}

static bool read_grant(void *data, const sl_path *path, const sl_value *value) {
    static const char *const families[] = {[ST_BY_RUNTIME] = "net, fs or db capabilities",
                                           [ST_BY_LIBRARY] = "capabilities that libraries declare",
                                           [ST_BY_FOREIGN] = "calls of C functions"};
    reading *r = data;
    const st_type *type = r->parameter->type;
    if (type->performer != ST_BY_ADAPTER)
        return sl_refuse_at(r->reader, path, "nothing performs %.*s: this version has no %s",
                            SL_STR_ARG(type->name), families[type->performer]);
    grant_members found = {.uses = -1};
    if (!sl_read_fields(r->reader, path, *value, grant_fields, &found))
        return false;
    if (!sl_str_equal(found.cap, type->name))
        return sl_refuse_at(r->reader, &(sl_path){path, SL_STR("cap")},
                            "must be \"%.*s\", as in the parameter's type", SL_STR_ARG(type->name));
    if (found.idempotency_key)
        return sl_refuse_at(r->reader, &(sl_path){path, SL_STR("idempotency_key")},
                            "may be true only for HTTP and database writes, not for %.*s",
                            SL_STR_ARG(type->name));
    if (found.tool.bytes && !memchr(found.tool.bytes, '.', found.tool.length))
        return sl_refuse_at(r->reader, &(sl_path){path, SL_STR("tool")}, "write \"SERVER.TOOL\"");
    r->arguments->tool_names[r->parameter->index] = found.tool;
    return read_limits(r, path, &found);
}

/* ---- Secrets. ---- */

static bool read_secret(void *data, const sl_path *path, const sl_value *value) {
    static const sl_field fields[] = {
        {"env", SL_FIELD_STRING, offsetof(st_argument, variable), .is_required = true}, {0}};
    reading *r = data;
    sl_error *error = r->reader->error;
    sl_path env = {path, SL_STR("env")};
    const char *variable = NULL;
    if (!sl_is_object(*value))
        return sl_refuse_kind(r->reader, path, "{\"env\": \"VARIABLE\"}", *value);
    return sl_read_fields(r->reader, path, *value, fields, argument_of(r)) &&
           st_read_name(r->reader, &env, argument_of(r)->variable, &variable) &&
           (sl_secrets_read(error, &r->arguments->secrets, variable) ||
            sl_refuse_at(r->reader, &env, "%s", error->message));
}

/* ---- Matching members with parameters. ---- */

static bool refuse_unknown(const reading *r, const sl_path *path) {
    sl_nearest nearest = {.wanted = path->key};
    for (size_t i = 0; i < r->entry->parameters.count; i++)
        if (st_section_of(r->entry->parameters.items[i]) == r->section)
            sl_nearest_offer(&nearest, r->entry->parameters.items[i]->name);
    if (nearest.count == 0)
        return sl_refuse_at(r->reader, path, "%.*s takes no %s", SL_STR_ARG(r->entry->name),
                            st_section_keys[r->section]);
    return sl_refuse_at(r->reader, path, "%.*s has no such parameter; the nearest is \"%.*s\"",
                        SL_STR_ARG(r->entry->name), SL_STR_ARG(nearest.names[0]));
}

static bool refuse_with_type(const reading *r, const sl_path *path, const char *what) {
    sl_buf type = {0};
    st_type_write(&type, r->parameter->type);
    sl_refuse_at(r->reader, path, "%s, since %.*s takes %.*s: %s", what, SL_STR_ARG(r->entry->name),
                 SL_STR_ARG(r->parameter->name), sl_buf_cstr(&type));
    sl_buf_free(&type);
    return false;
}

static bool check_name(void *data, const sl_path *path, const sl_value *value) {
    static const char *const homes[] = {[ST_SECTION_INPUTS] = "belongs in \"inputs\"",
                                        [ST_SECTION_GRANTS] = "belongs in \"grants\"",
                                        [ST_SECTION_SECRETS] = "belongs in \"secrets\""};
    (void)value;
    reading *r = data;
    r->parameter = sl_table_get(&r->parameters, path->key);
    if (!r->parameter)
        return refuse_unknown(r, path);
    st_section home = st_section_of(r->parameter);
    return home == r->section || refuse_with_type(r, path, homes[home]);
}

static bool read_parameter(reading *r, const sl_value sections[ST_SECTIONS]) {
    static sl_entry_reader *const readers[] = {[ST_SECTION_INPUTS] = read_input,
                                               [ST_SECTION_GRANTS] = read_grant,
                                               [ST_SECTION_SECRETS] = read_secret};
    r->section = st_section_of(r->parameter);
    sl_path section = {NULL, sl_str_of(st_section_keys[r->section])};
    sl_path path = {&section, r->parameter->name};
    const sl_value *value = sl_object_get(sections[r->section], path.key);
    if (value)
        return readers[r->section](r, &path, value);
    return r->parameter->default_value || refuse_with_type(r, &path, "is required");
}

bool st_arguments_init(sl_error *error, sl_arena *arena, const st_function *entry,
                       st_arguments *out) {
    size_t count = entry->parameters.count;
    *out =
        (st_arguments){SL_NEW_ARRAY(arena, st_argument, count), SL_NEW_ARRAY(arena, sl_str, count)};
    return !arena->failed || sl_error_no_memory(error);
}

bool st_arguments_read(const sl_reader *reader, const st_function *entry,
                       const sl_value sections[ST_SECTIONS], st_arguments *arguments) {
    reading r = {reader, entry, arguments};
    for (size_t i = 0; i < entry->parameters.count; i++) {
        st_variable *parameter = entry->parameters.items[i];
        void **slot = sl_table_slot(&reader->cx->arena, &r.parameters, parameter->name);
        if (!slot)
            return sl_error_no_memory(reader->error);
        *slot = parameter;
    }
    /* Names first: a misspelt one says more than the parameter that it leaves without a value. */
    for (r.section = 0; r.section < ST_SECTIONS; r.section++)
        if (!sl_read_entries(reader, &(sl_path){NULL, sl_str_of(st_section_keys[r.section])},
                             sections[r.section], check_name, &r))
            return false;
    for (size_t i = 0; i < entry->parameters.count; i++) {
        r.parameter = entry->parameters.items[i];
        if (!read_parameter(&r, sections))
            return false;
    }
    return true;
}
