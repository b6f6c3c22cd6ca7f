#include "host/staal/grants.h"

#include "host/allowance.h"
#include "host/staal/access.h"
#include "host/staal/terms.h"
#include "staal/builtins/data.h"
#include "staal/core/actions.h"
#include "value/money.h"

/* NULL, with an error, if there is no memory. */
static const char *spell(const sl_reader *reader, const sl_path *path) {
    sl_buf text = {0};
    sl_path_write(&text, path);
    const char *spelt = sl_arena_copy(&reader->cx->arena, sl_buf_str(&text));
    sl_buf_free(&text);
    if (!spelt)
        sl_error_no_memory(reader->error);
    return spelt;
}

static bool read_data(const sl_reader *reader, const sl_path *path, const st_type *type,
                      sl_value json, sl_value *out) {
    const char *root = spell(reader, path);
    return root && (st_from_json(reader->cx, type, json, root, false, out) ||
                    sl_error_set(reader->error, SL_FAULT_USAGE, "%s", reader->cx->error.message));
}

/* ---- Which keys a grant has. ---- */

typedef struct grant_members {
    sl_str cap, tool, library, sha256;
    int64_t uses;
    sl_value max, each, only, needs, databases;
    bool idempotency_key, repeatable;
} grant_members;

#define GRANT(name, kind) #name, kind, offsetof(grant_members, name)
static const sl_field grant_fields[] = {{GRANT(cap, SL_FIELD_STRING), .is_required = true},
                                        {GRANT(uses, SL_FIELD_INTEGER), .max = INT64_MAX},
                                        {GRANT(max, SL_FIELD_ANY)},
                                        {GRANT(each, SL_FIELD_ANY)},
                                        {GRANT(only, SL_FIELD_LIST)},
                                        {GRANT(tool, SL_FIELD_STRING)},
                                        {GRANT(idempotency_key, SL_FIELD_BOOLEAN)},
                                        {GRANT(needs, SL_FIELD_OBJECT)},
                                        {GRANT(databases, SL_FIELD_OBJECT)},
                                        {GRANT(library, SL_FIELD_STRING)},
                                        {GRANT(sha256, SL_FIELD_STRING)},
                                        {GRANT(repeatable, SL_FIELD_BOOLEAN)},
                                        {0}};

static bool takes_key(const st_action_row *own) {
    return own && (own->form == ST_OWN_EXECUTE ||
                   (own->form == ST_OWN_HTTP && own->effect == SL_EFFECT_UNSAFE));
}

static bool check_keys(const sl_reader *reader, const sl_path *path, const st_type *type,
                       const grant_members *found) {
    const st_action_row *own = type->own;
    bool is_c = type->performer == ST_BY_FOREIGN,
         is_postgres = st_path_is_under(type->name, "db.postgres");
    const char *spenders = "capabilities that can spend money", *c_functions = "C functions";
    const struct {
        const char *key;
        bool is_given, fits;
        const char *meant_for;
        bool is_required; /* where it fits */
    } keys[] = {
        {"max", found->max.head, !own, spenders},
        {"each", found->each.head, !own, spenders},
        {"only", found->only.head, !own || own->target != SL_TARGET_NONE,
         "capabilities with a target"},
        {"tool", found->tool.bytes, type->performer == ST_BY_ADAPTER,
         "capabilities that nothing else performs"},
        {"idempotency_key", found->idempotency_key, takes_key(own), "HTTP and database writes"},
        {"needs", found->needs.head, type->performer == ST_BY_LIBRARY,
         "capabilities that libraries declare"},
        {"databases", found->databases.head, is_postgres, "db.postgres", true},
        {"library", found->library.bytes, is_c, c_functions, true},
        {"sha256", found->sha256.bytes, is_c, c_functions, true},
        {"repeatable", found->repeatable, is_c, c_functions}};
    for (size_t i = 0; i < SL_COUNT(keys); i++) {
        sl_path member = {path, sl_str_of(keys[i].key)};
        if (keys[i].is_given && !keys[i].fits)
            return sl_refuse_at(reader, &member, "is only for %s, not for %.*s", keys[i].meant_for,
                                SL_STR_ARG(type->name));
        if (!keys[i].is_given && keys[i].fits && keys[i].is_required)
            return sl_refuse_at(reader, &member, "is required");
    }
    return true;
}

/* ---- Limits. ---- */

/* `declared` is the same limit on the parameter's type. */
static bool read_amount(const sl_reader *reader, const sl_path *path, sl_value json,
                        const sl_amount *declared, sl_amount *out) {
    static const st_type money_type = {ST_TYPE_MONEY};
    sl_value money;
    if (!json.head)
        return true;
    if (!read_data(reader, path, &money_type, json, &money))
        return false;
    *out = (sl_amount){true, money.as.integer, sl_currency_of(money)};
    if (!declared->is_set || declared->currency == out->currency)
        return true;
    return sl_refuse_at(reader, path, "is in %s, but the parameter's type has this limit in %s",
                        out->currency->code, declared->currency->code);
}

static bool read_limits(const sl_reader *reader, const sl_path *path, const st_type *type,
                        const grant_members *found, sl_grant *grant) {
    sl_path max = {path, SL_STR("max")}, each = {path, SL_STR("each")},
            only = {path, SL_STR("only")};
    grant->has_uses = found->uses >= 0;
    grant->uses = grant->has_uses ? (uint64_t)found->uses : 0;
    if (!read_amount(reader, &max, found->max, &type->limits.max, &grant->max) ||
        !read_amount(reader, &each, found->each, &type->limits.each, &grant->each) ||
        !sl_read_only(reader, path, found->only, grant))
        return false;
    if (grant->max.is_set && grant->each.is_set && grant->max.currency != grant->each.currency)
        return sl_refuse_at(reader, &each, "is in %s, but \"max\" is in %s",
                            grant->each.currency->code, grant->max.currency->code);
    for (size_t i = 0; type->own && i < grant->only_count; i++)
        if (!sl_target_check_pattern(reader->error, type->own->target, grant->only[i]))
            return sl_refuse_at(reader, &(sl_path){&only, .index = i}, "%s",
                                reader->error->message);
    return true;
}

/* ---- Each kind of grant. ---- */

/* A table made for this action gives its needs the messages of any other key. */
static bool read_needs(const st_giving *g, const sl_path *path, const st_type *type, sl_value given,
                       st_argument *out) {
    sl_arena *arena = &g->reader->cx->arena;
    out->action = st_core_action(g->core, type);
    st_variables needs = st_granted_parameters(out->action);
    sl_field *fields = SL_NEW_ARRAY(arena, sl_field, needs.count + 1);
    sl_value *values = SL_NEW_ARRAY(arena, sl_value, needs.count);
    st_argument *arguments = SL_NEW_ARRAY(arena, st_argument, needs.count);
    for (size_t i = 0; !arena->failed && i < needs.count; i++)
        fields[i] = (sl_field){sl_arena_copy(arena, needs.items[i]->name), SL_FIELD_ANY,
                               i * sizeof *values, .is_required = true};
    if (arena->failed)
        return sl_error_no_memory(g->reader->error);
    out->needs = arguments;
    bool ok =
        sl_read_fields(g->reader, path, given.head ? given : sl_empty_object(), fields, values);
    for (size_t i = 0; ok && i < needs.count; i++)
        ok = st_argument_read(g, &(sl_path){path, needs.items[i]->name}, needs.items[i]->type,
                              values[i], &arguments[i]);
    return ok;
}

static bool read_own(const st_giving *g, const sl_path *path, const st_type *type,
                     const grant_members *found, st_argument *out) {
    st_own_grant own = {spell(g->reader, path),
                        type,
                        out,
                        found->idempotency_key || found->repeatable,
                        {.signature = type->c_signature}};
    out->databases = found->databases;
    out->library = found->library;
    out->library_sha256 = found->sha256;
    return own.place &&
           (!found->databases.head ||
            st_databases_read(g->reader, &(sl_path){path, SL_STR("databases")}, found->databases,
                              &g->arguments->secrets, &own.terms)) &&
           (!found->library.bytes ||
            st_pin_read(g->reader, path, found->library, found->sha256, &own.terms)) &&
           (SL_PUSH(&g->reader->cx->arena, &g->arguments->own_grants, own) ||
            sl_error_no_memory(g->reader->error));
}

static bool read_grant(const st_giving *g, const sl_path *path, const st_type *type, sl_value value,
                       st_argument *out) {
    grant_members found = {.uses = -1};
    if (!sl_read_fields(g->reader, path, value, grant_fields, &found))
        return false;
    if (!sl_str_equal(found.cap, type->name))
        return sl_refuse_at(g->reader, &(sl_path){path, SL_STR("cap")},
                            "must be \"%.*s\", as in the parameter's type", SL_STR_ARG(type->name));
    if (!check_keys(g->reader, path, type, &found) ||
        !read_limits(g->reader, path, type, &found, &out->grant))
        return false;
    if (type->own)
        return read_own(g, path, type, &found, out);
    if (type->performer == ST_BY_LIBRARY)
        return read_needs(g, &(sl_path){path, SL_STR("needs")}, type, found.needs, out);
    *g->tool_name = found.tool;
    return !found.tool.bytes || memchr(found.tool.bytes, '.', found.tool.length) ||
           sl_refuse_at(g->reader, &(sl_path){path, SL_STR("tool")}, "write \"SERVER.TOOL\"");
}

bool st_argument_read(const st_giving *g, const sl_path *path, const st_type *type, sl_value value,
                      st_argument *out) {
    if (type->kind == ST_TYPE_CAPABILITY)
        return read_grant(g, path, type, value, out);
    if (type->kind == ST_TYPE_SECRET)
        return st_read_secret(g->reader, path, value, &g->arguments->secrets, &out->variable);
    return read_data(g->reader, path, type, value, &out->value);
}
