#include "host/staal/plan.h"

#include <unistr.h>

#include "host/document.h"

typedef struct members {
    sl_str entry;
    sl_value sections[ST_SECTIONS], servers;
    sl_value setting; /* each of those in turn; settings.c reads them */
    bool lacks_inputs;
} members;

#define SETTING(key)                                                                               \
    { key, SL_FIELD_OBJECT, offsetof(members, setting) }
#define TEST_FIELDS SETTING("model"), SETTING("adapters"), SETTING("limits")

static const sl_field run_fields[] = {
    {"entry", SL_FIELD_STRING, offsetof(members, entry), .is_required = true},
    {"inputs", SL_FIELD_OBJECT, offsetof(members, sections[ST_SECTION_INPUTS])},
    {"grants", SL_FIELD_OBJECT, offsetof(members, sections[ST_SECTION_GRANTS])},
    {"secrets", SL_FIELD_OBJECT, offsetof(members, sections[ST_SECTION_SECRETS])},
    {"mcpServers", SL_FIELD_OBJECT, offsetof(members, servers)},
    TEST_FIELDS,
    SETTING("net"),
    SETTING("fs"),
    {0}};

static const sl_field test_fields[] = {TEST_FIELDS, {0}};

static members no_members(void) {
    sl_value none = sl_empty_object();
    return (members){.sections = {none, none, none}, .servers = none};
}

static bool read_arguments(const sl_reader *reader, const members *found, st_plan *plan) {
    if (!st_arguments_init(reader->error, &reader->cx->arena, plan->entry, &plan->arguments))
        return false;
    plan->arguments.lacks_inputs = found->lacks_inputs;
    return st_arguments_read(reader, &plan->program->core, plan->entry, found->sections,
                             &plan->arguments);
}

/* ---- From a file. ---- */

static bool read_document(sl_error *error, sl_config *config, sl_value *out) {
    return sl_document_read(error, &config->cx, config->path, SL_JSON_UNIQUE_KEYS, out);
}

/* No run may hand out receipts for actions that never happened, unless its config asks for that. */
static bool check_performers(const sl_reader *reader, const st_plan *plan) {
    sl_path grants = {NULL, SL_STR("grants")};
    for (size_t i = 0; !plan->settings.has_simulated && i < plan->entry->parameters.count; i++) {
        const st_variable *parameter = plan->entry->parameters.items[i];
        if (st_is_adapter_capability(parameter) && !plan->arguments.tool_names[i].length)
            return sl_refuse_at(reader, &(sl_path){&grants, parameter->name},
                                "nothing performs %.*s; give the grant a \"tool\" of one of the "
                                "\"mcpServers\", or add \"adapters\": {\"simulated\": {}} to only "
                                "pretend",
                                SL_STR_ARG(parameter->type->name));
    }
    return true;
}

static bool read_members(sl_reader reader, sl_config *config, members found, st_plan *plan) {
    sl_error *error = reader.error;
    sl_value document = plan->document;
    if (!sl_read_fields(&reader, NULL, document, run_fields, &found))
        return false;
    if (!st_entry_find(error, plan->program, found.entry, &plan->entry))
        return sl_refuse_at(&reader, &(sl_path){NULL, SL_STR("entry")}, "%s", error->message);
    return read_arguments(&reader, &found, plan) &&
           st_settings_read(&reader, document, &plan->arguments.secrets, &plan->settings) &&
           sl_launches_read_own(&reader, config->path, found.servers, &config->servers) &&
           check_performers(&reader, plan);
}

bool st_plan_read(sl_error *error, st_program *program, sl_config *config, st_plan *out) {
    *out = (st_plan){program, .settings = st_default_settings};
    return st_check_runnable(error, program) && read_document(error, config, &out->document) &&
           (read_members((sl_reader){&config->cx, error}, config, no_members(), out) ||
            sl_config_blame(error, config));
}

bool st_plan_of_tool(sl_error *error, st_program *program, sl_config *config, sl_value document,
                     bool has_inputs, st_plan *out) {
    members found = no_members();
    found.lacks_inputs = !has_inputs;
    *out = (st_plan){program, .settings = st_default_settings, .document = document};
    return st_check_runnable(error, program) &&
           read_members((sl_reader){&config->cx, error, .file = config->path}, config, found, out);
}

/* ---- From a command line. ---- */

static bool add_input(sl_ctx *cx, const st_function *entry, const char *word, sl_value *inputs) {
    sl_str name = {word, strcspn(word, "=")};
    if (u8_check((const uint8_t *)word, strlen(word)))
        return sl_fail(cx, SL_FAULT_USAGE, "it is not UTF-8");
    if (!word[name.length])
        return sl_fail(cx, SL_FAULT_USAGE, "write NAME=VALUE");
    if (sl_object_get(*inputs, name))
        return sl_fail(cx, SL_FAULT_USAGE, "it is given twice");
    /* A name that is no parameter's is refused later, as one in a file is. */
    const st_variable *parameter = st_entry_parameter(entry, name);
    bool is_json = parameter && parameter->type->kind != ST_TYPE_TEXT;
    sl_str text = sl_str_of(word + name.length + 1);
    sl_value key, value;
    if (is_json && !sl_json_read(cx, text, SL_JSON_UNIQUE_KEYS, &value))
        return sl_fail(cx, SL_FAULT_USAGE, "%s; any input but a Text is written as JSON",
                       cx->error.message);
    return (is_json || sl_string_new(cx, text, &value)) && sl_string_new(cx, name, &key) &&
           sl_object_put(cx, inputs, key, value);
}

static bool check_only_inputs(sl_error *error, const st_function *entry) {
    const st_variable *grant = st_entry_needs(entry, ST_SECTION_GRANTS);
    const st_variable *needed = grant ? grant : st_entry_needs(entry, ST_SECTION_SECRETS);
    return !needed ||
           sl_error_set(error, SL_FAULT_USAGE,
                        "%.*s takes the %s `%.*s`, which only a config file can give; print one "
                        "with `staalc config`, and pass it with --config",
                        SL_STR_ARG(entry->name), grant ? "capability" : "secret",
                        SL_STR_ARG(needed->name));
}

/* The config that a file would give the same run with. */
static bool make_document(sl_ctx *cx, const char *entry, sl_value inputs, sl_value *out) {
    sl_value keys[] = {sl_short(SL_STR("entry")), sl_short(SL_STR("inputs"))};
    sl_value values[] = {sl_null(), inputs};
    return sl_string_new(cx, sl_str_of(entry), &values[0]) &&
           sl_object_take(cx, keys, values, SL_COUNT(keys), out);
}

bool st_plan_from_words(sl_error *error, st_program *program, sl_config *config, const char *entry,
                        const char *const *inputs, size_t input_count, st_plan *out) {
    *out = (st_plan){program, .settings = st_default_settings};
    if (!st_check_runnable(error, program) ||
        !st_entry_find(error, program, sl_str_of(entry), &out->entry) ||
        !check_only_inputs(error, out->entry))
        return false;
    members found = no_members();
    for (size_t i = 0; i < input_count; i++)
        if (!add_input(&config->cx, out->entry, inputs[i], &found.sections[ST_SECTION_INPUTS]))
            return sl_error_set(error, SL_FAULT_USAGE, "--input %.*s: %s",
                                (int)strcspn(inputs[i], "="), inputs[i], config->cx.error.message);
    if (!make_document(&config->cx, entry, found.sections[ST_SECTION_INPUTS], &out->document))
        return sl_error_no_memory(error);
    return read_arguments(&(sl_reader){&config->cx, error}, &found, out);
}

/* ---- For tests. ---- */

bool st_test_settings_read(sl_error *error, sl_config *config, st_settings *out) {
    *out = st_default_settings;
    out->has_model = out->has_simulated = true;
    sl_reader reader = {&config->cx, error};
    sl_value document;
    if (!config->path)
        return true;
    return read_document(error, config, &document) &&
           ((sl_read_fields(&reader, NULL, document, test_fields, &(members){0}) &&
             st_settings_read(&reader, document, NULL, out)) ||
            sl_config_blame(error, config));
}

bool st_plan_test(sl_error *error, st_program *program, sl_config *config, const st_function *test,
                  const st_settings *settings, st_plan *out) {
    *out = (st_plan){program, test, .settings = *settings};
    if (test->is_template || test->result->kind != ST_TYPE_UNIT)
        return sl_error_set(error, SL_FAULT_USAGE, "a test has no %s",
                            test->is_template ? "type parameters" : "result");
    for (size_t i = 0; i < test->parameters.count; i++) {
        const st_variable *parameter = test->parameters.items[i];
        if (!st_is_adapter_capability(parameter))
            return sl_error_set(error, SL_FAULT_USAGE,
                                "a test takes only capabilities that can be simulated, and `%.*s` "
                                "is not one",
                                SL_STR_ARG(parameter->name));
    }
    return st_check_runnable(error, program) &&
           st_arguments_init(error, &config->cx.arena, test, &out->arguments);
}

void st_plan_free(st_plan *plan) {
    sl_secrets_free(&plan->arguments.secrets);
}
