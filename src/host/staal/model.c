#include "host/staal/model.h"

#include "effect/target.h"
#include "host/staal/access.h"
#include "staal/core/type.h"

typedef struct reading {
    const sl_reader *reader;
    st_model *model;
} reading;

/* ---- A script. ---- */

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
    return SL_PUSH(&r->reader->cx->arena, &r->model->responses, found.response) ||
           sl_error_no_memory(r->reader->error);
}

static bool read_script(reading *r, const sl_path *path, sl_value value) {
    static const sl_field fields[] = {
        {"provider", SL_FIELD_ANY}, {"responses", SL_FIELD_LIST, .is_required = true}, {0}};
    sl_value responses;
    return sl_read_fields(r->reader, path, value, fields, &responses) &&
           sl_read_items(&(sl_path){path, SL_STR("responses")}, responses, read_response, r);
}

/* ---- An API. ---- */

enum {
    DEFAULT_TIMEOUT_MS = 600000,
    DEFAULT_CONNECT_TIMEOUT_MS = 10000,
    DEFAULT_RETRIES = 2,
    DEFAULT_RETRY_DELAY_MS = 1000,
    RETRIES_MAX = 10
};

typedef struct api {
    const sl_dialect *dialect;
    const char *base_url; /* NULL if the config must give one */
    bool needs_key;
} api;

typedef struct api_members {
    st_net_members net;
    sl_provider_options options;
    sl_value provider, api_key;
} api_members;

#define API(name) offsetof(api_members, name)
static const sl_field api_fields[] = {
    {"provider", SL_FIELD_ANY, API(provider)},
    {"model", SL_FIELD_STRING, API(options.model), .is_required = true},
    {"api_key", SL_FIELD_ANY, API(api_key)},
    {"base_url", SL_FIELD_STRING, API(options.base_url)},
    {"retries", SL_FIELD_INTEGER, API(options.retries), .max = RETRIES_MAX},
    {"retry_delay_ms", SL_FIELD_INTEGER, API(options.retry_delay_ms),
     .max = SL_PROVIDER_DELAY_MAX_MS},
    ST_NET_FIELDS,
    {0}};

static bool read_base_url(const sl_reader *reader, const sl_path *path, sl_str *url) {
    sl_buf canonical = {0};
    if (!url->bytes)
        return sl_refuse_at(reader, path, "is required, such as \"http://127.0.0.1:8080/v1\"");
    bool ok = sl_target_write(reader->error, SL_TARGET_URL, *url, &canonical);
    while (sl_str_ends_with(sl_buf_str(&canonical), SL_STR("/")))
        canonical.length--;
    *url = (sl_str){sl_arena_copy(&reader->cx->arena, sl_buf_str(&canonical)), canonical.length};
    sl_buf_free(&canonical);
    if (!ok)
        return sl_refuse_at(reader, path, "%s", reader->error->message);
    if (!url->bytes)
        return sl_error_no_memory(reader->error);
    return !strchr(url->bytes, '?') || sl_refuse_at(reader, path, "must have no query");
}

static bool is_key(const char *text) {
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at <= ' ' || *at > '~')
            return false;
    return *text;
}

static bool read_key(const sl_reader *reader, const sl_path *path, sl_value value,
                     sl_secrets *secrets, sl_str *out) {
    const char *variable = "";
    if (!value.head)
        return sl_refuse_at(reader, path, "is required");
    if (!st_read_variable(reader, path, value, &variable))
        return false;
    const char *key = getenv(variable);
    if (!key || !is_key(key))
        return sl_refuse_at(
            reader, &(sl_path){path, SL_STR("env")}, "the environment variable %s %s", variable,
            key && *key ? "must hold only printable ASCII, with no space" : "is not set");
    *out = (sl_str){sl_arena_copy(&reader->cx->arena, sl_str_of(key)), strlen(key)};
    return out->bytes ? sl_secrets_add(reader->error, secrets, sl_str_of(variable), *out)
                      : sl_error_no_memory(reader->error);
}

static bool read_api(const sl_reader *reader, const sl_path *path, sl_value value, const api *kind,
                     sl_secrets *secrets, sl_provider_options *out) {
    api_members found = {{{DEFAULT_TIMEOUT_MS, DEFAULT_CONNECT_TIMEOUT_MS, ST_TEXT_MAX}},
                         {kind->dialect, .key = SL_STR(""),
                          .base_url = kind->base_url ? sl_str_of(kind->base_url) : (sl_str){0},
                          .retries = DEFAULT_RETRIES, .retry_delay_ms = DEFAULT_RETRY_DELAY_MS}};
    if (!sl_read_fields(reader, path, value, api_fields, &found))
        return false;
    *out = found.options;
    if (out->model.length == 0)
        return sl_refuse_at(reader, &(sl_path){path, SL_STR("model")}, "must not be empty");
    return read_base_url(reader, &(sl_path){path, SL_STR("base_url")}, &out->base_url) &&
           (!(found.api_key.head || kind->needs_key) ||
            read_key(reader, &(sl_path){path, SL_STR("api_key")}, found.api_key, secrets,
                     &out->key)) &&
           st_net_options_of(reader, path, &found.net, &out->net);
}

bool st_model_read(const sl_reader *reader, const sl_path *path, sl_value value,
                   sl_secrets *secrets, st_model *out) {
    static const char *const providers[] = {"script", "anthropic", "openai", NULL};
    static const api apis[] = {
        {0}, {&sl_anthropic_dialect, "https://api.anthropic.com", true}, {&sl_openai_dialect}};
    static const sl_field fields[] = {
        {"provider", SL_FIELD_CHOICE, .choices = providers, .is_required = true}, {0}};
    int provider = 0;
    if (!sl_read_fields(&(sl_reader){reader->cx, reader->error, .is_lenient = true}, path, value,
                        fields, &provider))
        return false;
    if (!apis[provider].dialect)
        return read_script(&(reading){reader, out}, path, value);
    return secrets ? read_api(reader, path, value, &apis[provider], secrets, &out->provider)
                   : sl_refuse_at(reader, &(sl_path){path, SL_STR("provider")},
                                  "must be \"script\" in a test");
}
