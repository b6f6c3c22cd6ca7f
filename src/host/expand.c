#include "host/expand.h"

#include "adapter/mcp/launch.h"
#include "adapter/mcp/quote.h"

static sl_str slice(const char *start, const char *end) {
    return (sl_str){start, (size_t)(end - start)};
}

static bool take_prefix(sl_str *text, sl_str prefix) {
    if (!sl_str_starts_with(*text, prefix))
        return false;
    *text = slice(text->bytes + prefix.length, text->bytes + text->length);
    return true;
}

/* An editor would ask its user. Here only the prompt's default can answer. */
static bool add_prompt(const sl_expansion *expansion, const sl_path *path, sl_str id, sl_buf *out) {
    for (size_t i = 0; i < sl_length(expansion->prompts); i++) {
        sl_value prompt = sl_list_items(expansion->prompts)[i];
        const sl_value *name = sl_object_get(prompt, SL_STR("id"));
        const sl_value *answer = sl_object_get(prompt, SL_STR("default"));
        if (name && answer && sl_is_string(*name) && sl_is_string(*answer) &&
            sl_str_equal(sl_string_of(name), id)) {
            sl_buf_add(out, sl_string_of(answer));
            return true;
        }
    }
    return sl_refuse_at(expansion->reader, path,
                        "${input:%.*s} is a prompt that only the editor can show; write "
                        "${env:NAME} and set that variable",
                        SL_STR_ARG(id));
}

static bool add_variable(const sl_expansion *expansion, const sl_path *path, sl_str reference,
                         sl_buf *out) {
    sl_arena *arena = &expansion->reader->cx->arena;
    const char *end = reference.bytes + reference.length;
    const char *fallback = memmem(reference.bytes, reference.length, ":-", 2);
    const char *name = sl_arena_copy(arena, slice(reference.bytes, fallback ? fallback : end));
    if (!name)
        return sl_error_no_memory(expansion->reader->error);
    const char *value = getenv(name);
    if (fallback && (!value || !*value)) {
        sl_buf_add(out, slice(fallback + 2, end));
        return true;
    }
    if (!value)
        return sl_refuse_at(expansion->reader, path, "the environment variable %s is not set",
                            name);
    sl_buf_add_cstr(out, value);
    sl_mcp_variable made = {name, sl_arena_copy(arena, sl_str_of(value))};
    return sl_mcp_is_inherited(name) || (made.value && SL_PUSH(arena, expansion->made, made)) ||
           sl_error_no_memory(expansion->reader->error);
}

static bool add_reference(const sl_expansion *expansion, const sl_path *path, sl_str reference,
                          sl_buf *out) {
    if (sl_str_equal(reference, SL_STR("workspaceFolder")))
        sl_buf_add_cstr(out, expansion->folder);
    else if (sl_str_equal(reference, SL_STR("workspaceFolderBasename")))
        sl_buf_add_cstr(out, strrchr(expansion->folder, '/') + 1);
    else if (sl_str_equal(reference, SL_STR("pathSeparator")) ||
             sl_str_equal(reference, SL_STR("/")))
        sl_buf_add_char(out, '/');
    else if (sl_str_equal(reference, SL_STR("userHome")))
        return add_variable(expansion, path, SL_STR("HOME"), out);
    else if (take_prefix(&reference, SL_STR("input:")))
        return add_prompt(expansion, path, reference, out);
    else {
        take_prefix(&reference, SL_STR("env:"));
        return add_variable(expansion, path, reference, out);
    }
    return true;
}

static bool add_expanded(const sl_expansion *expansion, const sl_path *path, sl_str text,
                         sl_buf *out) {
    for (const char *end = text.bytes + text.length;;) {
        const char *open = memmem(text.bytes, text.length, "${", 2);
        const char *close = open ? memchr(open, '}', (size_t)(end - open)) : NULL;
        if (!close) {
            sl_buf_add(out, text);
            return true;
        }
        sl_buf_add(out, slice(text.bytes, open));
        if (!add_reference(expansion, path, slice(open + 2, close), out))
            return false;
        text = slice(close + 1, end);
    }
}

bool sl_expand(const sl_expansion *expansion, const sl_path *path, sl_str text, const char **out) {
    const sl_reader *reader = expansion->reader;
    if (memchr(text.bytes, '\0', text.length))
        return sl_refuse_at(reader, path, "must not hold a NUL character");
    sl_buf expanded = {0};
    bool ok = add_expanded(expansion, path, text, &expanded);
    if (ok) {
        *out = sl_arena_copy(&reader->cx->arena, sl_buf_str(&expanded));
        ok = (*out && !expanded.failed) || sl_error_no_memory(reader->error);
    }
    sl_buf_free(&expanded);
    return ok;
}

void sl_unexpand(sl_buf *out, const sl_substitutions *made, sl_str text) {
    sl_mcp_settings settings = {.references = made->items, .reference_count = made->count};
    sl_mcp_redact(out, &settings, text);
}
