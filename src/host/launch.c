#include "host/launch.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/document.h"
#include "host/env_file.h"

typedef struct entry {
    sl_str command, directory, env_file, url;
    sl_value arguments, variables, headers;
    int transport;
    bool disabled;
} entry;

enum {
    UNSTATED = -1,
    STDIO
};

static const char *const transports[] = {"stdio", "http", "streamable-http", "sse", NULL};

static const sl_field entry_fields[] = {
    {"disabled", SL_FIELD_BOOLEAN, offsetof(entry, disabled)},
    {"type", SL_FIELD_CHOICE, offsetof(entry, transport), .choices = transports},
    {"command", SL_FIELD_STRING, offsetof(entry, command)},
    {"args", SL_FIELD_LIST, offsetof(entry, arguments)},
    {"env", SL_FIELD_OBJECT, offsetof(entry, variables)},
    {"envFile", SL_FIELD_STRING, offsetof(entry, env_file)},
    {"cwd", SL_FIELD_STRING, offsetof(entry, directory)},
    {"url", SL_FIELD_STRING, offsetof(entry, url)},
    {"headers", SL_FIELD_OBJECT, offsetof(entry, headers)},
    {0}};

typedef struct reading {
    sl_expansion expansion;
    const sl_reader *reader;
    sl_arena *arena;
    const char *file;
    sl_launches *launches;
    sl_launch *launch;  /* the one being read */
    sl_table variables; /* its variables' places, counted from 1 */
} reading;

/* ---- One entry. ---- */

static bool make_absolute(const reading *r, const char **path) {
    if (**path != '/')
        *path = sl_arena_printf(r->arena, "%s/%s", r->expansion.folder, *path);
    return *path || sl_error_no_memory(r->reader->error);
}

static bool read_command(const reading *r, const sl_path *parent, const entry *found) {
    sl_path path = {parent, SL_STR("command")};
    const char **command = &r->launch->command;
    if (!sl_expand(&r->expansion, &path, found->command, command))
        return false;
    if (!**command)
        return sl_refuse_at(r->reader, &path, "must not be empty");
    return !strchr(*command, '/') || make_absolute(r, command);
}

static bool read_arguments(const reading *r, const sl_path *parent, sl_value arguments) {
    sl_path list = {parent, SL_STR("args")};
    for (size_t i = 0; i < sl_length(arguments); i++) {
        sl_path path = {&list, .index = i};
        const sl_value *item = &sl_list_items(arguments)[i];
        const char *argument;
        if (!sl_is_string(*item))
            return sl_refuse_kind(r->reader, &path, "a string", *item);
        if (!sl_expand(&r->expansion, &path, sl_string_of(item), &argument))
            return false;
        if (!SL_PUSH(r->arena, &r->launch->arguments, argument))
            return sl_error_no_memory(r->reader->error);
    }
    return true;
}

/* Replaces an earlier value, which is how `env` overrides `envFile`. */
static bool set_variable(void *data, sl_str name, const char *value) {
    reading *r = data;
    sl_launch *launch = r->launch;
    sl_mcp_variable variable = {sl_arena_copy(r->arena, name), value};
    void **slot =
        variable.name ? sl_table_slot(r->arena, &r->variables, sl_str_of(variable.name)) : NULL;
    if (!slot || (!*slot && !SL_PUSH(r->arena, &launch->variables, variable)))
        return sl_error_no_memory(r->reader->error);
    if (*slot)
        launch->variables.items[(uintptr_t)*slot - 1].value = value;
    else
        *slot = (void *)(uintptr_t)launch->variables.count;
    return true;
}

static bool read_variable(void *data, const sl_path *path, const sl_value *value) {
    const reading *r = data;
    sl_str name = path->key;
    if (name.length == 0 || memchr(name.bytes, '=', name.length) ||
        memchr(name.bytes, '\0', name.length))
        return sl_refuse_at(r->reader, path, "cannot be the name of a variable");
    if (sl_is_null(*value))
        return set_variable(data, name, NULL);
    sl_value text = *value;
    if (sl_is_numeric(*value) && !sl_json_encode(r->reader->cx, *value, &text))
        return sl_error_no_memory(r->reader->error);
    if (!sl_is_string(text))
        return sl_refuse_kind(r->reader, path, "a string, a number or null", *value);
    const char *expanded;
    return sl_expand(&r->expansion, path, sl_string_of(&text), &expanded) &&
           set_variable(data, name, expanded);
}

static bool read_location(const reading *r, const sl_path *path, sl_str text, const char **out) {
    return sl_expand(&r->expansion, path, text, out) && make_absolute(r, out);
}

static bool read_env_file(reading *r, const sl_path *parent, sl_str text) {
    sl_path path = {parent, SL_STR("envFile")};
    const char *file;
    if (!read_location(r, &path, text, &file))
        return false;
    if (sl_env_file_read(r->reader->error, r->arena, file, set_variable, r))
        return true;
    sl_buf why = {0};
    sl_unexpand(&why, r->expansion.made, sl_str_of(r->reader->error->message));
    sl_refuse_at(r->reader, &path, "%s", sl_buf_cstr(&why));
    sl_buf_free(&why);
    return false;
}

static bool read_local(reading *r, const sl_path *path, const entry *found) {
    r->launch->directory = r->expansion.folder;
    return read_command(r, path, found) && read_arguments(r, path, found->arguments) &&
           (!found->directory.bytes || read_location(r, &(sl_path){path, SL_STR("cwd")},
                                                     found->directory, &r->launch->directory)) &&
           (!found->env_file.bytes || read_env_file(r, path, found->env_file)) &&
           sl_read_entries(r->reader, &(sl_path){path, SL_STR("env")}, found->variables,
                           read_variable, r);
}

static bool read_launch(reading *r, const sl_path *path, sl_value value) {
    entry found = {
        .arguments = sl_empty_list(), .variables = sl_empty_object(), .transport = UNSTATED};
    if (!sl_read_fields(r->reader, path, value, entry_fields, &found))
        return false;
    if (found.disabled) {
        r->launch->obstacle = "it is disabled in its config";
        return true;
    }
    if (!found.command.bytes == !found.url.bytes)
        return sl_refuse_at(r->reader, path, "must have either \"command\" or \"url\"");
    if (found.transport != UNSTATED && (found.transport == STDIO) != !found.url.bytes)
        return sl_refuse_at(r->reader, path, "a server of type \"%s\" must have \"%s\"",
                            transports[found.transport], found.url.bytes ? "command" : "url");
    if (found.command.bytes)
        return read_local(r, path, &found);
    r->launch->obstacle = "it has a \"url\", and only servers with a \"command\" are supported";
    return true;
}

/* `runlet mcp`, directly or behind a wrapper such as env. Starting it would never end. */
static bool launches_gateway(const sl_launch *launch) {
    const char *previous = launch->command;
    for (size_t i = 0; i < launch->arguments.count; i++) {
        const char *slash = strrchr(previous, '/'), *argument = launch->arguments.items[i];
        if (strcmp(slash ? slash + 1 : previous, "runlet") == 0 && strcmp(argument, "mcp") == 0)
            return true;
        previous = argument;
    }
    return false;
}

static bool add_launch(const reading *r, sl_launch *launch) {
    void **slot = sl_table_slot(r->arena, &r->launches->by_name, launch->name);
    if (!slot || !SL_PUSH(r->arena, &r->launches->list, launch))
        return sl_error_no_memory(r->reader->error);
    *slot = launch;
    return true;
}

static bool read_entry(void *data, const sl_path *path, const sl_value *value) {
    reading *r = data;
    sl_error *error = r->reader->error;
    if (sl_table_get(&r->launches->by_name, path->key))
        return true;
    sl_launch *launch = r->launch = SL_NEW(r->arena, sl_launch);
    if (!launch)
        return sl_error_no_memory(error);
    launch->name = (sl_str){sl_arena_copy(r->arena, path->key), path->key.length};
    launch->entry = *value;
    launch->prompts = r->expansion.prompts;
    launch->folder = r->expansion.folder;
    r->expansion.made = &launch->substitutions;
    r->variables = (sl_table){0};
    if (!read_launch(r, path, *value)) {
        if (!r->reader->is_lenient)
            return false;
        launch->obstacle = sl_arena_printf(r->arena, "%s: %s", r->file, error->message);
    }
    if (r->arena->failed)
        return sl_error_no_memory(error);
    return launches_gateway(launch) || add_launch(r, launch);
}

static bool read_manifest(void *data, const sl_path *path, const sl_value *value) {
    const reading *r = data;
    sl_launch *launch = SL_NEW(r->arena, sl_launch);
    if (sl_table_get(&r->launches->by_name, path->key))
        return sl_refuse_at(r->reader, path, "one of the \"mcpServers\" has this name too");
    if (!sl_is_string(*value))
        return sl_refuse_kind(r->reader, path, "the name of a manifest's file", *value);
    if (!launch ||
        !(launch->name = (sl_str){sl_arena_copy(r->arena, path->key), path->key.length}).bytes)
        return sl_error_no_memory(r->reader->error);
    return sl_read_file_name(r->reader, path, sl_string_of(value), &launch->manifest) &&
           add_launch(r, launch);
}

/* ---- Files. ---- */

/* Relative paths start from the file's folder. An editor's file is one level below its project,
 * and a pipe has no folder, so there they start from the project and the working directory. */
static bool find_folder(reading *r) {
    struct stat status;
    const char *slash = strrchr(r->file, '/');
    bool has_folder = slash && stat(r->file, &status) == 0 && S_ISREG(status.st_mode);
    const char *given =
        has_folder ? sl_arena_copy(r->arena, (sl_str){r->file, (size_t)(slash - r->file) + 1})
                   : ".";
    char folder[PATH_MAX];
    if (!given)
        return sl_error_no_memory(r->reader->error);
    if (!realpath(given, folder))
        return sl_refuse_at(r->reader, NULL, "cannot find its folder: %s", strerror(errno));
    char *last = strrchr(folder, '/');
    if (r->reader->is_lenient && (strcmp(last, "/.vscode") == 0 || strcmp(last, "/.cursor") == 0))
        last[last == folder ? 1 : 0] = '\0';
    r->expansion.folder = sl_arena_copy(r->arena, sl_str_of(folder));
    return r->expansion.folder || sl_error_no_memory(r->reader->error);
}

static reading begin(const sl_reader *reader, const char *file, sl_launches *launches) {
    return (reading){
        {reader, .prompts = sl_empty_list()}, reader, &reader->cx->arena, file, launches};
}

static bool read_section(reading *r, const sl_path *path, sl_value entries) {
    return !sl_is_object(entries) || sl_object_count(entries) == 0 ||
           ((r->expansion.folder || find_folder(r)) &&
            sl_read_entries(r->reader, path, entries, read_entry, r));
}

bool sl_launches_read_own(const sl_reader *reader, const char *file, sl_value entries,
                          sl_launches *launches) {
    reading r = begin(reader, file, launches);
    return read_section(&r, &(sl_path){NULL, SL_STR("mcpServers")}, entries);
}

bool sl_launches_read_manifests(const sl_reader *reader, sl_value entries, sl_launches *launches) {
    reading r = begin(reader, reader->file, launches);
    return sl_read_entries(reader, &(sl_path){NULL, SL_STR("staal")}, entries, read_manifest, &r);
}

/* Claude Code keeps servers for each project by its folder: those of the one that we are in. */
static bool read_project(reading r, sl_value projects) {
    char folder[PATH_MAX];
    if (!sl_is_object(projects) || !getcwd(folder, sizeof folder))
        return true;
    for (char *slash; (slash = strrchr(folder, '/')); *slash = '\0') {
        const sl_value *project = sl_object_get(projects, sl_str_of(folder));
        const sl_value *entries = project ? sl_object_get(*project, SL_STR("mcpServers")) : NULL;
        if (entries) {
            sl_path top = {NULL, SL_STR("projects")}, path = {&top, sl_str_of(folder)};
            r.expansion.folder = sl_arena_copy(r.arena, path.key);
            return read_section(&r, &(sl_path){&path, SL_STR("mcpServers")}, *entries);
        }
    }
    return true;
}

typedef struct client_file {
    sl_value mcp_servers, servers, projects;
} client_file;

static const sl_field client_fields[] = {
    {"mcpServers", SL_FIELD_OBJECT, offsetof(client_file, mcp_servers)},
    {"servers", SL_FIELD_OBJECT, offsetof(client_file, servers)},
    {"projects", SL_FIELD_OBJECT, offsetof(client_file, projects)},
    {0}};

bool sl_launches_read_foreign(const sl_reader *reader, const char *file, sl_value document,
                              sl_launches *launches) {
    client_file found = {0};
    if (!sl_read_fields(reader, NULL, document, client_fields, &found))
        return false;
    if (!sl_is_object(found.mcp_servers) && !sl_is_object(found.servers) &&
        !sl_is_object(found.projects))
        return sl_refuse_at(reader, NULL, "has neither \"mcpServers\" nor \"servers\"");
    reading r = begin(reader, file, launches);
    const sl_value *prompts = sl_object_get(document, SL_STR("inputs"));
    if (prompts && sl_is_list(*prompts))
        r.expansion.prompts = *prompts;
    return read_project(r, found.projects) &&
           read_section(&r, &(sl_path){NULL, SL_STR("mcpServers")}, found.mcp_servers) &&
           read_section(&r, &(sl_path){NULL, SL_STR("servers")}, found.servers);
}
