#include "host/staal/settings.h"

#include "host/staal/access.h"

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
    sl_secrets *secrets;
    st_settings *settings;
    SL_VEC(sl_simulated_failure) failures;
} reading;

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

static bool read_model(void *data, const sl_path *path, const sl_value *value) {
    reading *r = data;
    r->settings->has_model = true;
    return st_model_read(r->reader, path, *value, r->secrets, &r->settings->model);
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
    return !found.world.bytes || sl_read_file_name(r->reader, &(sl_path){path, SL_STR("world")},
                                                   found.world, &simulated->world);
}

static bool read_adapters(void *data, const sl_path *path, const sl_value *value) {
    static const sl_field fields[] = {{"simulated", SL_FIELD_ANY}, {0}};
    reading *r = data;
    return sl_read_fields(r->reader, path, *value, fields, &(sl_value){0}) &&
           read_member(r, path, *value, "simulated", read_simulated);
}

bool st_settings_read(const sl_reader *reader, sl_value document, sl_secrets *secrets,
                      st_settings *settings) {
    reading r = {reader, secrets, settings};
    return read_member(&r, NULL, document, "limits", read_limits) &&
           read_member(&r, NULL, document, "model", read_model) &&
           read_member(&r, NULL, document, "adapters", read_adapters) &&
           st_access_read(reader, document, &settings->access);
}
