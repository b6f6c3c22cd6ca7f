#include "host/config.h"

#include <errno.h>
#include <sys/stat.h>

#include "host/document.h"

const char *const sl_format_names[] = {[SL_FORMAT_JSON] = "json", [SL_FORMAT_TOON] = "toon", NULL};

const sl_settings sl_default_settings = {.limits = {.loop_concurrency = 16,
                                                    .max_in_flight = 64,
                                                    .max_steps = 1000000000,
                                                    .max_calls = 1000000,
                                                    .max_memory_bytes = (int64_t)1 << 30},
                                         .retry = {.factor = 2, .cap_ms = 2000},
                                         .result_format = SL_FORMAT_JSON,
                                         .reply_within_ms = 50000};

#define LIMIT(name) #name, SL_FIELD_INTEGER, offsetof(sl_limits, name)
const sl_field sl_limit_fields[] = {
    {LIMIT(loop_concurrency), .min = 1, .max = INT32_MAX},
    {LIMIT(max_in_flight), .min = 1, .max = INT32_MAX},
    {LIMIT(max_steps), .min = 1, .max = INT64_MAX},
    {LIMIT(max_memory_bytes), .min = 1, .max = SL_MEMORY_LIMIT_MAX},
    {LIMIT(max_calls), .min = 0, .max = INT64_MAX},
    {LIMIT(deadline_ms), .min = 1, .max = SL_DURATION_MAX_MS, .is_nullable = true},
    {0}};

const sl_field sl_retry_fields[] = {
    {"reads", SL_FIELD_INTEGER, offsetof(sl_retry, reads), .max = 1000},
    {"base_ms", SL_FIELD_INTEGER, offsetof(sl_retry, base_ms), .max = SL_DURATION_MAX_MS},
    {"factor", SL_FIELD_NUMBER, offsetof(sl_retry, factor), .min = 1, .max = 1000},
    {"cap_ms", SL_FIELD_INTEGER, offsetof(sl_retry, cap_ms), .max = SL_DURATION_MAX_MS},
    {0}};

typedef struct sections {
    sl_value servers, manifests, inputs, tools;
    sl_settings settings;
    sl_str journals;
} sections;

static const sl_field section_fields[] = {
    {"mcpServers", SL_FIELD_OBJECT, offsetof(sections, servers)},
    {"staal", SL_FIELD_OBJECT, offsetof(sections, manifests)},
    {"inputs", SL_FIELD_OBJECT, offsetof(sections, inputs)},
    {"tools", SL_FIELD_OBJECT, offsetof(sections, tools)},
    {"limits", SL_FIELD_GROUP, offsetof(sections, settings.limits), .fields = sl_limit_fields},
    {"retry", SL_FIELD_GROUP, offsetof(sections, settings.retry), .fields = sl_retry_fields},
    {"result_format", SL_FIELD_CHOICE, offsetof(sections, settings.result_format),
     .choices = sl_format_names},
    {"written_order", SL_FIELD_BOOLEAN, offsetof(sections, settings.written_order)},
    {"journals", SL_FIELD_STRING, offsetof(sections, journals)},
    {"reply_within_ms", SL_FIELD_INTEGER, offsetof(sections, settings.reply_within_ms), 1,
     SL_DURATION_MAX_MS},
    {0}};

typedef struct input_reading {
    sl_reader reader;
    sl_inputs *inputs;
} input_reading;

static bool add_input(void *data, const sl_path *path, const sl_value *value) {
    input_reading *reading = data;
    sl_arena *arena = &reading->reader.cx->arena;
    sl_input input = {{sl_arena_copy(arena, path->key), path->key.length}, *value};
    return (input.name.bytes && SL_PUSH(arena, reading->inputs, input)) ||
           sl_error_no_memory(reading->reader.error);
}

bool sl_inputs_add(sl_error *error, sl_ctx *cx, sl_value object, sl_inputs *inputs) {
    input_reading reading = {{cx, error}, inputs};
    return sl_read_entries(&reading.reader, NULL, object, add_input, &reading);
}

static bool read_journals(const sl_reader *reader, sl_str folder, sl_config *config) {
    sl_path path = {NULL, SL_STR("journals")};
    return memmem(folder.bytes, folder.length, "://", 3)
               ? sl_refuse_at(reader, &path, "must be a folder, not a URL")
               : sl_read_file_name(reader, &path, folder, &config->journals);
}

static bool read_sections(sl_error *error, const sl_setup *setup, sl_value document,
                          sl_config *config) {
    sl_reader reader = {&config->cx, error, .file = config->path};
    sections found = {sl_empty_object(), sl_empty_object(), sl_empty_object(), sl_empty_object(),
                      config->settings};
    if (!sl_read_fields(&reader, NULL, document, section_fields, &found))
        return false;
    config->settings = found.settings;
    return sl_inputs_add(error, &config->cx, found.inputs, &config->inputs) &&
           sl_rules_read(&reader, found.tools, &config->rules) &&
           (setup->leaves_out_servers ||
            sl_launches_read_own(&reader, config->path, found.servers, &config->servers)) &&
           sl_launches_read_manifests(&reader, found.manifests, &config->servers) &&
           (!found.journals.bytes || read_journals(&reader, found.journals, config));
}

static bool fail_in(sl_error *error, const char *path) {
    return sl_error_set(error, SL_FAULT_USAGE, "%s: %s", path, error->message);
}

static bool read_own(sl_error *error, const sl_setup *setup, sl_config *config) {
    sl_value document;
    return sl_document_read(error, &config->cx, config->path, SL_JSON_UNIQUE_KEYS, &document) &&
           (read_sections(error, setup, document, config) || fail_in(error, config->path));
}

static bool read_foreign(sl_error *error, const char *path, sl_config *config) {
    sl_reader reader = {&config->cx, error, .is_lenient = true};
    sl_value document;
    return sl_document_read(error, &config->cx, path, 0, &document) &&
           (sl_launches_read_foreign(&reader, path, document, &config->servers) ||
            fail_in(error, path));
}

static const char *absolute_variable(const char *name) {
    const char *value = getenv(name);
    return value && value[0] == '/' ? value : NULL;
}

static const char *users_own(sl_arena *arena, const char *variable, const char *in_home,
                             const char *name) {
    const char *chosen = absolute_variable(variable), *home = absolute_variable("HOME");
    return chosen || home ? sl_arena_printf(arena, "%s%s/sluice/%s", chosen ? chosen : home,
                                            chosen ? "" : in_home, name)
                          : NULL;
}

const char *sl_default_config_path(sl_arena *arena) {
    return users_own(arena, "XDG_CONFIG_HOME", "/.config", "config.json");
}

const char *sl_default_journals_path(sl_arena *arena) {
    return users_own(arena, "XDG_STATE_HOME", "/.local/state", "runs");
}

const char *sl_default_cache_path(sl_arena *arena) {
    return users_own(arena, "XDG_CACHE_HOME", "/.cache", "native");
}

/* Never a file in the working directory, where a cloned repository could put one. A file that is
 * there but cannot be read is an error, or its limits would vanish. */
static bool find_default(sl_error *error, sl_config *config) {
    const char *path = sl_default_config_path(&config->cx.arena);
    if (!path)
        return !config->cx.arena.failed || sl_error_no_memory(error);
    if (lstat(path, &(struct stat){0}) == 0 || (errno != ENOENT && errno != ENOTDIR))
        config->path = path;
    return true;
}

void sl_config_init(sl_config *config, const char *path, const sl_settings *defaults) {
    *config = (sl_config){.settings = *defaults, .path = path};
    sl_ctx_init_frozen(&config->cx, &config->workspace);
}

bool sl_config_blame(sl_error *error, const sl_config *config) {
    return config->path && fail_in(error, config->path);
}

bool sl_config_read(sl_error *error, const sl_setup *setup, const sl_settings *defaults,
                    sl_config *config) {
    sl_config_init(config, setup->config_path, defaults);
    config->journals = sl_default_journals_path(&config->cx.arena);
    bool ok = (config->path || find_default(error, config)) &&
              (!config->path || read_own(error, setup, config));
    for (size_t i = 0; ok && i < setup->server_path_count; i++)
        ok = read_foreign(error, setup->server_paths[i], config);
    /* The parser's buffers are as large as the file, and a run can use that memory. */
    sl_workspace_free(&config->workspace);
    config->workspace = (sl_workspace){0};
    return ok;
}

void sl_config_free(sl_config *config) {
    sl_ctx_destroy(&config->cx);
}
