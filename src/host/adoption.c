#include "host/adoption.h"

#include <limits.h>
#include <unistd.h>

#include "host/document.h"
#include "host/printable.h"
#include "value/members.h"

typedef struct work {
    sl_error *error;
    sl_config own; /* has no servers; its context holds all that is read here */
    const char *path;
    sl_value existing; /* the config's `mcpServers` */
    sl_buf entries, variables;
} work;

/* ---- An entry. ---- */

/* What only the client's file gives a meaning is spelt out. Variables stay references. */
static void write_pinned(work *w, const sl_launch *launch, sl_str json, sl_buf *out) {
    sl_reader reader = {&w->own.cx, w->error};
    sl_expansion expansion = {&reader, launch->folder, launch->prompts, &(sl_substitutions){0}};
    const char *at = json.bytes, *end = at + json.length, *open, *close, *value;
    for (; (open = memmem(at, (size_t)(end - at), "${", 2)) &&
           (close = memchr(open, '}', (size_t)(end - open)));
         at = close + 1) {
        sl_str reference = {open, (size_t)(close + 1 - open)};
        sl_buf quoted = {0};
        sl_buf_add(out, (sl_str){at, (size_t)(open - at)});
        if ((sl_str_starts_with(reference, SL_STR("${workspaceFolder")) ||
             sl_str_starts_with(reference, SL_STR("${input:"))) &&
            sl_expand(&expansion, NULL, reference, &value))
            sl_write_json_text(&quoted, sl_str_of(value));
        sl_buf_add(out,
                   quoted.length > 0 ? (sl_str){quoted.bytes + 1, quoted.length - 2} : reference);
        sl_buf_free(&quoted);
    }
    sl_buf_add(out, (sl_str){at, (size_t)(end - at)});
}

static bool is_relative(const char *key, sl_str text) {
    return text.length > 0 && !strchr("/$", text.bytes[0]) &&
           (strcmp(key, "command") != 0 || memchr(text.bytes, '/', text.length));
}

static void write_entry(work *w, const sl_launch *launch) {
    static const char *const keys[] = {"command", "args", "env", "envFile", "cwd"};
    sl_buf *out = &w->entries, json = {0}, path = {0};
    sl_buf_add_cstr(out, out->length > 0 ? ",\n    " : "\n    ");
    sl_json_write_string(out, launch->name);
    for (size_t i = 0; i < SL_COUNT(keys); i++) {
        sl_value value = sl_member_value(launch->entry, keys[i]);
        sl_str text = sl_member_text(launch->entry, keys[i]);
        bool is_given = value.head && !sl_is_null(value);
        json.length = path.length = 0;
        if (is_relative(keys[i], text))
            sl_buf_printf(&path, "%s/%.*s", launch->folder, SL_STR_ARG(text));
        else if (!is_given && strcmp(keys[i], "cwd") == 0)
            sl_buf_add_cstr(&path, launch->folder);
        else if (!is_given)
            continue;
        if (path.length > 0)
            sl_write_json_text(&json, sl_buf_str(&path));
        else
            json.failed |= !sl_json_write(&w->own.cx, &json, value);
        sl_buf_printf(out, "%s\n      \"%s\": ", i == 0 ? ": {" : ",", keys[i]);
        write_pinned(w, launch, sl_buf_str(&json), out);
    }
    sl_buf_add_cstr(out, "\n    }");
    out->failed |= json.failed || path.failed;
    sl_buf_free(&json);
    sl_buf_free(&path);
}

/* Clients pass on few variables unasked. Each is asked for as the client's own file spelt it. */
static void pass_variables_on(work *w, const sl_launch *launch) {
    sl_buf json = {0}, key = {0};
    (void)sl_json_write(&w->own.cx, &json, launch->entry);
    const char *prefix = strstr(sl_buf_cstr(&json), "${env:") ? "env:" : "";
    for (size_t i = 0; i < launch->substitutions.count; i++) {
        key.length = 0;
        sl_write_json_text(&key, sl_str_of(launch->substitutions.items[i].name));
        if (!key.failed && !strstr(sl_buf_cstr(&w->variables), sl_buf_cstr(&key)))
            sl_buf_printf(&w->variables, "%s%s: \"${%s%.*s}\"", w->variables.length > 0 ? ", " : "",
                          key.bytes, prefix, (int)key.length - 2, key.bytes + 1);
    }
    sl_buf_free(&json);
    sl_buf_free(&key);
}

static void adopt(work *w, const sl_launch *launch, sl_buf *notes) {
    bool is_there = sl_object_get(w->existing, launch->name);
    sl_write_printable(notes, launch->name);
    if (launch->obstacle && !is_there) {
        sl_buf_add_cstr(notes, ": NOT copied: ");
        sl_write_printable(notes, sl_str_of(launch->obstacle));
    } else {
        sl_buf_add_cstr(notes,
                        is_there ? ": the config has a server of this name already" : ": copied");
        if (!is_there)
            write_entry(w, launch);
        pass_variables_on(w, launch);
    }
    sl_buf_add_char(notes, '\n');
}

/* ---- The config's text. ---- */

static bool is_empty_object(const char *brace) {
    return brace[1 + strspn(brace + 1, " \t\r\n")] == '}';
}

/* The entries go in at the start of an object, where no comment or comma can be in the way. */
static void write_config(work *w, sl_str text, sl_buf *out) {
    static const sl_json_member member = SL_JSON_MEMBER(SL_JSON_TOP, "mcpServers");
    char *plain = sl_arena_copy(&w->own.cx.arena, text);
    sl_str servers;
    out->failed |= !plain;
    if (!plain)
        return;
    (void)sl_json_blank_extensions(plain, text.length);
    (void)sl_json_locate((sl_str){plain, text.length}, &member, 1, &servers);
    const char *brace = servers.bytes ? servers.bytes : strchr(plain, '{');
    size_t before = (size_t)(brace + 1 - plain);
    sl_buf_add(out, (sl_str){text.bytes, before});
    sl_buf_printf(out, servers.bytes ? "%s" : "\n  \"mcpServers\": {%s\n  }",
                  sl_buf_cstr(&w->entries));
    sl_buf_add_cstr(out, is_empty_object(brace) ? "\n" : ",");
    sl_buf_add(out, (sl_str){text.bytes + before, text.length - before});
}

/* A new one names its folder of journals, which would otherwise depend on who starts a command. */
static bool save(work *w, bool exists) {
    sl_file file = {0};
    sl_buf fresh = {0}, text = {0};
    char real[PATH_MAX];
    const char *slash = strrchr(w->path, '/');
    const char *folder =
        slash ? sl_arena_printf(&w->own.cx.arena, "%.*s/", (int)(slash - w->path), w->path) : ".";
    sl_buf_add_cstr(&fresh, "{\n  \"journals\": ");
    sl_write_json_text(&fresh, sl_str_of(w->own.journals ? w->own.journals : "runs"));
    sl_buf_add_cstr(&fresh, ",\n  \"tools\": {}\n}\n");
    bool ok = exists                      ? sl_text_file_read(w->error, w->path, &file)
              : (folder && !fresh.failed) ? sl_make_folder(w->error, folder)
                                          : sl_error_no_memory(w->error);
    if (ok)
        write_config(w, exists ? file.text : sl_buf_str(&fresh), &text);
    ok = ok && (!(text.failed || w->entries.failed) || sl_error_no_memory(w->error)) &&
         sl_file_replace(w->error, realpath(w->path, real) ? real : w->path, sl_buf_str(&text));
    sl_file_free(&file);
    sl_buf_free(&fresh);
    sl_buf_free(&text);
    return ok;
}

static void write_gateway_entry(const work *w, const sl_adoption *adoption, bool is_for_editor,
                                sl_buf *out) {
    char real[PATH_MAX];
    sl_buf_printf(out, "{\n  \"%s\": {\n    \"sluice\": {\n      \"command\": ",
                  is_for_editor ? "servers" : "mcpServers");
    sl_write_json_text(out, sl_str_of(adoption->executable));
    sl_buf_add_cstr(out, ",\n      \"args\": [\"mcp\", \"--config\", ");
    sl_write_json_text(out, sl_str_of(realpath(w->path, real) ? real : w->path));
    sl_buf_add_char(out, ']');
    if (w->variables.length > 0)
        sl_buf_printf(out, ",\n      \"env\": { %.*s }", SL_STR_ARG(sl_buf_str(&w->variables)));
    sl_buf_add_cstr(out, "\n    }\n  }\n}\n");
}

static bool adopt_all(work *w, const sl_adoption *adoption, bool exists, sl_buf *notes,
                      sl_buf *entry) {
    sl_ctx *cx = &w->own.cx;
    sl_launches found = {0};
    sl_value client, own = sl_empty_object();
    if ((exists && !sl_document_read(w->error, cx, w->path, 0, &own)) ||
        !sl_document_read(w->error, cx, adoption->client_path, 0, &client))
        return false;
    if (!sl_launches_read_foreign(&(sl_reader){cx, w->error, .is_lenient = true},
                                  adoption->client_path, client, &found))
        return sl_error_set(w->error, SL_FAULT_USAGE, "%s: %s", adoption->client_path,
                            w->error->message);
    w->existing = sl_member_value(own, "mcpServers");
    for (size_t i = 0; i < found.list.count; i++)
        adopt(w, found.list.items[i], notes);
    if ((w->entries.length > 0 || !exists) && !save(w, exists))
        return false;
    sl_buf_add_cstr(notes, "The config is ");
    sl_write_printable(notes, sl_str_of(w->path));
    sl_buf_add_cstr(notes, ".\n");
    write_gateway_entry(w, adoption, sl_member_value(client, "servers").head, entry);
    return true;
}

bool sl_adopt(sl_error *error, const sl_adoption *adoption, sl_buf *notes, sl_buf *entry) {
    sl_arena arena = {0};
    work w = {error, .path = adoption->config_path ? adoption->config_path
                                                   : sl_default_config_path(&arena)};
    bool exists = w.path && access(w.path, F_OK) == 0;
    sl_config_init(&w.own, NULL, &sl_default_settings);
    bool ok =
        (w.path || sl_error_set(error, SL_FAULT_USAGE, "there is no home; name a --config")) &&
        (!exists || sl_config_read(error, &(sl_setup){w.path, .leaves_out_servers = true},
                                   &sl_default_settings, &w.own));
    w.own.journals = sl_default_journals_path(&arena);
    ok = ok && adopt_all(&w, adoption, exists, notes, entry);
    sl_buf_free(&w.entries);
    sl_buf_free(&w.variables);
    sl_config_free(&w.own);
    sl_workspace_free(&w.own.workspace);
    sl_arena_free(&arena);
    return ok;
}
