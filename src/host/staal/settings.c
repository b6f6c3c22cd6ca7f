#include "host/staal/settings.h"

#include "host/rules.h"
#include "os/file.h"

enum {
    DEPTH_MAX = 2000
};

const st_settings st_default_settings = {.limits = {.max_steps = 1000000,
                                                    .max_depth = 256,
                                                    .max_memory_bytes = (int64_t)1 << 30,
                                                    .default_max_tokens = 1024},
                                         .simulated.is_idempotent = true};

typedef struct reading {
    const sl_reader *reader;
    st_settings *settings;
    SL_VEC(sl_simulated_failure) failures;
} reading;

bool st_read_name(const sl_reader *reader, const sl_path *path, sl_str name, const char **out) {
    if (name.length == 0 || memchr(name.bytes, '\0', name.length))
        return sl_refuse_at(reader, path, "must not be empty, or hold a NUL");
    *out = sl_arena_copy(&reader->cx->arena, name);
    return *out || sl_error_no_memory(reader->error);
}

/* An absent member is no mistake. */
static bool read_member(reading *r, const sl_path *path, sl_value object, const char *key,
                        sl_entry_reader *read) {
    const sl_value *value = sl_object_get(object, sl_str_of(key));
    return !value || read(r, &(sl_path){path, sl_str_of(key)}, value);
}

/* ---- limits ---- */

#define POSITIVE(type, name, most)                                                                 \
    { #name, SL_FIELD_INTEGER, offsetof(type, name), 1, most }

static bool read_limits(void *data, const sl_path *path, const sl_value *value) {
    static const sl_field fields[] = {POSITIVE(st_limits, max_steps, INT64_MAX),
                                      POSITIVE(st_limits, max_depth, DEPTH_MAX),
                                      POSITIVE(st_limits, max_memory_bytes, SL_MEMORY_LIMIT_MAX),
                                      POSITIVE(st_limits, default_max_tokens, INT64_MAX),
                                      POSITIVE(st_limits, deadline_ms, SL_DURATION_MAX_MS),
                                      {0}};
    reading *r = data;
    return sl_read_fields(r->reader, path, *value, fields, &r->settings->limits);
}

/* ---- model ---- */

typedef struct response_members {
    sl_value output;
    sl_str error, unavailable;
    sl_script_response response;
} response_members;

#define RESPONSE(name) offsetof(response_members, name)
/* The first rows are in the order of sl_script_answer. */
static const sl_field response_fields[] = {
    {"output", SL_FIELD_ANY, RESPONSE(output)},
    {"error", SL_FIELD_STRING, RESPONSE(error)},
    {"unavailable", SL_FIELD_STRING, RESPONSE(unavailable)},
    {"when", SL_FIELD_STRING, RESPONSE(response.when)},
    {"output_tokens", SL_FIELD_INTEGER, RESPONSE(response.output_tokens), .max = INT64_MAX},
    {"input_tokens", SL_FIELD_INTEGER, RESPONSE(response.input_tokens), .max = INT64_MAX},
    {0}};

static bool read_response(void *data, const sl_path *path, const sl_value *value) {
    reading *r = data;
    response_members found = {.response = {.when = SL_STR(""), .output_tokens = 1}};
    if (!sl_read_fields(r->reader, path, *value, response_fields, &found))
        return false;
    size_t answer_count = 0;
    for (sl_script_answer answer = 0; answer <= SL_SCRIPT_UNAVAILABLE; answer++) {
        const sl_value *given = sl_object_get(*value, sl_str_of(response_fields[answer].key));
        if (given) {
            found.response.answer = answer;
            found.response.value = *given;
            answer_count++;
        }
    }
    if (answer_count != 1)
        return sl_refuse_at(r->reader, path,
                            "must have exactly one of \"output\", \"error\" and \"unavailable\"");
    found.response.has_input_tokens = sl_object_get(*value, SL_STR("input_tokens"));
    return SL_PUSH(&r->reader->cx->arena, &r->settings->responses, found.response) ||
           sl_error_no_memory(r->reader->error);
}

typedef struct model_members {
    int provider;
    sl_value responses;
} model_members;

static bool read_model(void *data, const sl_path *path, const sl_value *value) {
    static const char *const providers[] = {"script", NULL};
    static const sl_field fields[] = {
        {"provider", SL_FIELD_CHOICE, offsetof(model_members, provider), .choices = providers,
         .is_required = true},
        {"responses", SL_FIELD_LIST, offsetof(model_members, responses), .is_required = true},
        {0}};
    reading *r = data;
    const sl_value *provider = sl_object_get(*value, SL_STR("provider"));
    if (provider && sl_string_equal(*provider, sl_short(SL_STR("anthropic"))))
        return sl_refuse_at(r->reader, &(sl_path){path, SL_STR("provider")},
                            "nothing performs calls to \"anthropic\" in this version; the one "
                            "provider is \"script\"");
    model_members found;
    r->settings->has_model = true;
    return sl_read_fields(r->reader, path, *value, fields, &found) &&
           sl_read_items(&(sl_path){path, SL_STR("responses")}, found.responses, read_response, r);
}

/* ---- adapters ---- */

static bool read_failure(void *data, const sl_path *path, const sl_value *value) {
    static const sl_field fields[] = {
        {"cap", SL_FIELD_STRING, offsetof(sl_simulated_failure, capability), .is_required = true},
        {"when_arg", SL_FIELD_STRING, offsetof(sl_simulated_failure, when_arg),
         .is_required = true},
        {0}};
    reading *r = data;
    sl_simulated_failure failure;
    return sl_read_fields(r->reader, path, *value, fields, &failure) &&
           (SL_PUSH(&r->reader->cx->arena, &r->failures, failure) ||
            sl_error_no_memory(r->reader->error));
}

typedef struct simulated_members {
    sl_value fail;
    sl_str world;
    bool idempotent;
} simulated_members;

static bool read_simulated(void *data, const sl_path *path, const sl_value *value) {
    static const sl_field fields[] = {
        {"fail", SL_FIELD_LIST, offsetof(simulated_members, fail)},
        {"world", SL_FIELD_STRING, offsetof(simulated_members, world)},
        {"idempotent", SL_FIELD_BOOLEAN, offsetof(simulated_members, idempotent)},
        {0}};
    reading *r = data;
    sl_simulated_options *simulated = &r->settings->simulated;
    simulated_members found = {sl_empty_list(), .idempotent = simulated->is_idempotent};
    if (!sl_read_fields(r->reader, path, *value, fields, &found) ||
        !sl_read_items(&(sl_path){path, SL_STR("fail")}, found.fail, read_failure, r))
        return false;
    r->settings->has_simulated = true;
    *simulated = (sl_simulated_options){r->failures.items, r->failures.count,
                                        .is_idempotent = found.idempotent};
    return !found.world.bytes || st_read_name(r->reader, &(sl_path){path, SL_STR("world")},
                                              found.world, &simulated->world);
}

static bool read_adapters(void *data, const sl_path *path, const sl_value *value) {
    static const sl_field fields[] = {{"simulated", SL_FIELD_ANY}, {0}};
    reading *r = data;
    return sl_read_fields(r->reader, path, *value, fields, &(sl_value){0}) &&
           read_member(r, path, *value, "simulated", read_simulated);
}

bool st_settings_read(const sl_reader *reader, sl_value document, st_settings *settings) {
    reading r = {reader, settings};
    return read_member(&r, NULL, document, "limits", read_limits) &&
           read_member(&r, NULL, document, "model", read_model) &&
           read_member(&r, NULL, document, "adapters", read_adapters);
}

/* ---- net and fs ---- */

static bool holds(sl_str text, const char *part) {
    return memmem(text.bytes, text.length, part, strlen(part));
}

static bool check_certificates(void *data, const sl_path *path, const sl_value *value) {
    const sl_reader *reader = ((reading *)data)->reader;
    const char *name = NULL;
    sl_file file;
    if (!sl_is_string(*value))
        return sl_refuse_kind(reader, path, "a file's name", *value);
    if (!st_read_name(reader, path, sl_string_of(value), &name))
        return false;
    if (!sl_file_read(reader->error, name, &file))
        return sl_refuse_at(reader, path, "%s", reader->error->message);
    bool has_key = holds(file.text, "PRIVATE KEY-----");
    bool has_certificate = holds(file.text, "-----BEGIN CERTIFICATE-----");
    sl_file_free(&file);
    if (has_key)
        return sl_refuse_at(reader, path, "%s holds a private key; give only certificates", name);
    return has_certificate || sl_refuse_at(reader, path, "%s holds no PEM certificate", name);
}

typedef struct access_members {
    int64_t timeout_ms, connect_timeout_ms, max_response_bytes, max_read_bytes;
    int proxy;
    sl_value certificates;
} access_members;

static bool check_net(void *data, const sl_path *path, const sl_value *value) {
    static const char *const proxies[] = {"none", "environment", NULL};
    static const sl_field fields[] = {
        POSITIVE(access_members, timeout_ms, SL_DURATION_MAX_MS),
        POSITIVE(access_members, connect_timeout_ms, SL_DURATION_MAX_MS),
        POSITIVE(access_members, max_response_bytes, ST_TEXT_MAX),
        {"proxy", SL_FIELD_CHOICE, offsetof(access_members, proxy), .choices = proxies},
        {"extra_root_certificates", SL_FIELD_LIST, offsetof(access_members, certificates)},
        {0}};
    reading *r = data;
    access_members found = {.certificates = sl_empty_list()};
    return sl_read_fields(r->reader, path, *value, fields, &found) &&
           sl_read_items(&(sl_path){path, SL_STR("extra_root_certificates")}, found.certificates,
                         check_certificates, r);
}

static bool check_fs(void *data, const sl_path *path, const sl_value *value) {
    static const sl_field fields[] = {POSITIVE(access_members, max_read_bytes, ST_TEXT_MAX), {0}};
    return sl_read_fields(((reading *)data)->reader, path, *value, fields, &(access_members){0});
}

bool st_settings_check_access(const sl_reader *reader, sl_value document) {
    reading r = {reader};
    return read_member(&r, NULL, document, "net", check_net) &&
           read_member(&r, NULL, document, "fs", check_fs);
}
