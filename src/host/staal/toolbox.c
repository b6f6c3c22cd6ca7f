#include "host/staal/toolbox.h"

#include <unistd.h>

#include "host/document.h"
#include "host/staal/describe.h"
#include "host/staal/quota.h"
#include "host/staal/services.h"
#include "host/staal/tool_run.h"
#include "value/json_raw.h"

enum {
    NAME_BYTES_MAX = 128
};

typedef struct manifest_members {
    struct {
        sl_str name, journals;
    } server;
    sl_value tools, model;
} manifest_members;

#define MANIFEST(name) offsetof(manifest_members, name)
static const sl_field server_fields[] = {
    {"name", SL_FIELD_STRING, MANIFEST(server.name), .is_required = true},
    {"journals", SL_FIELD_STRING, MANIFEST(server.journals), .is_required = true},
    {0}};
static const sl_field manifest_fields[] = {
    {"server", SL_FIELD_GROUP, .fields = server_fields, .is_required = true},
    {"tools", SL_FIELD_LIST, MANIFEST(tools), .is_required = true},
    {"model", SL_FIELD_OBJECT, MANIFEST(model)},
    {0}};

typedef struct tool_members {
    sl_str name, description, program;
    sl_value quota, once;
    sl_value setting; /* each of the run config's in turn */
} tool_members;

#define TOOL(name, kind) #name, kind, offsetof(tool_members, name)
#define SETTING(key)                                                                               \
    { key, SL_FIELD_ANY, offsetof(tool_members, setting) }
static const sl_field tool_fields[] = {{TOOL(name, SL_FIELD_STRING), .is_required = true},
                                       {TOOL(description, SL_FIELD_STRING)},
                                       {TOOL(program, SL_FIELD_STRING), .is_required = true},
                                       {TOOL(quota, SL_FIELD_OBJECT)},
                                       {TOOL(once, SL_FIELD_OBJECT)},
                                       SETTING("entry"),
                                       SETTING("grants"),
                                       SETTING("secrets"),
                                       SETTING("mcpServers"),
                                       SETTING("model"),
                                       SETTING("adapters"),
                                       SETTING("limits"),
                                       SETTING("net"),
                                       SETTING("fs"),
                                       {0}};

typedef struct reading {
    const sl_reader *reader;
    const sl_host_events *events;
    st_toolbox *box;
    sl_value model;
} reading;

/* ---- One tool. ---- */

/* It also names a folder. */
static bool read_tool_name(const reading *r, const sl_path *path, sl_str name, st_tool *tool) {
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
    if (!sl_read_name(r->reader, path, name, &tool->name))
        return false;
    if (name.length > NAME_BYTES_MAX || strspn(tool->name, allowed) < name.length ||
        name.bytes[0] == '.')
        return sl_refuse_at(r->reader, path,
                            "must be at most %d of A-Z a-z 0-9 _ - and ., with no . first",
                            NAME_BYTES_MAX);
    for (const st_tool *other = r->box->tools; other < tool; other++)
        if (strcmp(other->name, tool->name) == 0)
            return sl_refuse_at(r->reader, path, "an earlier tool has this name too");
    return true;
}

static bool load_program(const sl_reader *reader, const sl_path *path, sl_str name, st_tool *tool) {
    const char *file = "";
    if (!sl_read_file_name(reader, path, name, &file))
        return false;
    if (!st_program_load(reader->error, file, &tool->program))
        return sl_refuse_at(reader, path, "%s", reader->error->message);
    if (tool->program->diags.error_count == 0)
        return true;
    sl_buf errors = {0};
    st_program_report(tool->program, &errors, false);
    errors.length -= errors.length > 0;
    sl_refuse_at(reader, path, "it has errors:\n%s", sl_buf_cstr(&errors));
    sl_buf_free(&errors);
    return false;
}

/* Takes the text. */
static bool keep(sl_error *error, st_tool *tool, sl_buf *text, sl_str *out) {
    *out = (sl_str){text->failed ? NULL : sl_arena_copy(&tool->config.cx.arena, sl_buf_str(text)),
                    text->length};
    sl_buf_free(text);
    return out->bytes || sl_error_no_memory(error);
}

static bool write_open_config(const reading *r, sl_value entry, st_tool *tool) {
    sl_buf text = {0};
    sl_buf_add_char(&text, '{');
    for (const sl_field *field = tool_fields; field->key; field++) {
        sl_value value = sl_member_value(entry, field->key);
        value = !value.head && strcmp(field->key, "model") == 0 ? r->model : value;
        if (field->offset != offsetof(tool_members, setting) || !value.head)
            continue;
        sl_buf_printf(&text, "\"%s\":", field->key);
        text.failed |= !sl_json_write(r->reader->cx, &text, value);
        sl_buf_add_char(&text, ',');
    }
    sl_buf_add_cstr(&text, "\"inputs\":");
    return keep(r->reader->error, tool, &text, &tool->open_config);
}

static bool describe(sl_error *error, st_tool *tool) {
    const sl_str keys[] = {SL_STR("input"), SL_STR("output")};
    sl_str interface, found[SL_COUNT(keys)];
    sl_buf text = {0};
    text.failed = !st_write_interface(&tool->config.cx, tool->program, tool->plan.entry, &text);
    if (!keep(error, tool, &text, &interface) ||
        !sl_json_split(interface, keys, SL_COUNT(keys), found))
        return sl_error_set(error, SL_FAULT_USAGE, "its types are too large for a schema");
    tool->input_schema = found[0];
    tool->output_schema = found[1];
    return true;
}

/* Opening the services finds a missing library, and a C library that has changed. */
static bool check_config(const reading *r, st_tool *tool) {
    sl_error *error = r->reader->error;
    st_services services = {0};
    bool ok = st_tool_plan(error, tool, (sl_str){0}, &tool->config, &tool->plan) &&
              (!tool->plan.entry->reads_console ||
               sl_error_set(error, SL_FAULT_USAGE,
                            "it can reach read_line(), and a tool has no console")) &&
              st_services_open(error, r->box->loop, &tool->plan, &services) &&
              sl_secrets_add_servers(error, &tool->plan.arguments.secrets, &tool->config.servers) &&
              describe(error, tool);
    st_services_close(&services);
    tool->has_host = ok;
    return ok && sl_host_open(error, r->box->loop, &tool->config, r->events, &tool->host);
}

static bool read_tool(void *data, const sl_path *path, const sl_value *value) {
    const reading *r = data;
    const sl_reader *reader = r->reader;
    st_tool *tool = &r->box->tools[r->box->tool_count++];
    tool_members found = {.description = SL_STR("")};
    tool->box = r->box;
    sl_config_init(&tool->config, r->box->manifest.path, &sl_default_settings);
    if (!sl_read_fields(reader, path, *value, tool_fields, &found) ||
        !read_tool_name(r, &(sl_path){path, SL_STR("name")}, found.name, tool) ||
        !load_program(reader, &(sl_path){path, SL_STR("program")}, found.program, tool) ||
        !write_open_config(r, *value, tool))
        return false;
    tool->description = found.description;
    return (check_config(r, tool) || sl_refuse_at(reader, path, "%s", reader->error->message)) &&
           (!found.quota.head ||
            st_quota_read(reader, &(sl_path){path, SL_STR("quota")}, found.quota, tool)) &&
           (!found.once.head ||
            st_once_read(reader, &(sl_path){path, SL_STR("once")}, found.once, tool));
}

bool st_tool_gives_object(const st_tool *tool) {
    st_type_kind kind = tool->plan.entry->result->kind;
    return kind == ST_TYPE_RECORD || kind == ST_TYPE_ENUM || kind == ST_TYPE_MONEY ||
           kind == ST_TYPE_MAP || kind == ST_TYPE_RECEIPT || kind == ST_TYPE_OUTCOME ||
           kind == ST_TYPE_DONE;
}

void st_tool_write_declaration(const st_tool *tool, bool needs_object, sl_buf *out) {
    sl_str schema = tool->output_schema, type;
    sl_buf_printf(out, "\"inputSchema\":%.*s", SL_STR_ARG(tool->input_schema));
    if (needs_object && !st_tool_gives_object(tool))
        return;
    /* Clients want to see the word, even beside a `$ref` or an `anyOf`. */
    bool lacks_type =
        needs_object && sl_json_split(schema, &SL_STR("type"), 1, &type) && !type.bytes;
    sl_buf_printf(out, ",\"outputSchema\":{%s%.*s", lacks_type ? "\"type\":\"object\"," : "",
                  (int)schema.length - 1, schema.bytes + 1);
}

/* ---- The manifest. ---- */

static bool read_manifest(sl_error *error, const sl_host_events *events, sl_value document,
                          st_toolbox *box) {
    sl_reader reader = {&box->manifest.cx, error, .file = box->manifest.path};
    sl_path server = {NULL, SL_STR("server")};
    manifest_members found = {0};
    if (!sl_read_fields(&reader, NULL, document, manifest_fields, &found) ||
        !sl_read_file_name(&reader, &(sl_path){&server, SL_STR("journals")}, found.server.journals,
                           &box->state.folder))
        return false;
    box->name = found.server.name;
    if (!(box->tools = calloc(sl_length(found.tools) + 1, sizeof *box->tools)))
        return sl_error_no_memory(error);
    return sl_read_items(&(sl_path){NULL, SL_STR("tools")}, found.tools, read_tool,
                         &(reading){&reader, events, box, found.model});
}

bool st_toolbox_open(sl_error *error, sl_loop *loop, const sl_host_events *events, const char *path,
                     st_toolbox **out) {
    st_toolbox *box = calloc(1, sizeof *box);
    sl_value document;
    if (!box)
        return sl_error_no_memory(error);
    box->loop = loop;
    sl_link_init(&box->runs);
    sl_config_init(&box->manifest, path, &sl_default_settings);
    if (sl_document_read(error, &box->manifest.cx, path, SL_JSON_UNIQUE_KEYS, &document) &&
        (read_manifest(error, events, document, box) || sl_config_blame(error, &box->manifest)) &&
        sl_terminal_open(error, loop, STDERR_FILENO, &box->terminal)) {
        *out = box;
        return true;
    }
    st_toolbox_close(box);
    return false;
}

void st_toolbox_close(st_toolbox *box) {
    if (!box)
        return;
    st_tool_runs_give_up(box);
    for (st_tool *tool = box->tools; tool && tool < box->tools + box->tool_count; tool++) {
        if (tool->has_host)
            sl_host_close(&tool->host);
        st_plan_free(&tool->plan);
        sl_config_free(&tool->config);
        sl_workspace_free(&tool->config.workspace);
        if (tool->program)
            st_program_free(tool->program);
    }
    sl_terminal_close(box->terminal);
    sl_state_close(&box->state);
    sl_config_free(&box->manifest);
    sl_workspace_free(&box->manifest.workspace);
    free(box->tools);
    free(box);
}
