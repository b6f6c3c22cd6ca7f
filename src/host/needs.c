#include "host/needs.h"

#include "effect/tool_limits.h"
#include "value/json.h"

enum {
    VALUE_SHOWN_BYTES = 40
};

/* ---- Hashes. ---- */

static bool is_among(sl_str key, const char *const *names) {
    while (*names && !sl_str_equal(key, sl_str_of(*names)))
        names++;
    return *names;
}

/* Of a List of names, whose order a server may not keep from one start to the next. */
static bool digest_set(sl_ctx *cx, sl_digest *digest, sl_value list) {
    const sl_value *names = sl_list_items(list);
    sl_value set = list;
    size_t count = 0;
    while (count < sl_length(list) && sl_is_string(names[count]))
        count++;
    return (count < sl_length(list) || sl_object_take(cx, names, names, count, &set)) &&
           sl_digest_value(cx, digest, set);
}

static bool digest_schema(sl_ctx *cx, sl_digest *digest, sl_value schema, bool keys_are_names);

static bool digest_keyword(sl_ctx *cx, sl_digest *digest, sl_str keyword, sl_value value) {
    static const char *const prose[] = {"description", "title", "examples", "$comment", NULL};
    static const char *const data[] = {"const", "default", "enum", NULL};
    static const char *const named[] = {"properties", "patternProperties", "$defs", "definitions",
                                        NULL};
    if (is_among(keyword, prose))
        return true;
    sl_digest_text(digest, keyword);
    if (sl_str_equal(keyword, SL_STR("required")) && sl_is_list(value))
        return digest_set(cx, digest, value);
    return is_among(keyword, data) ? sl_digest_value(cx, digest, value)
                                   : digest_schema(cx, digest, value, is_among(keyword, named));
}

/* Leaves out what is there only for a reader. The depth is bounded by SL_JSON_READ_DEPTH. */
static bool digest_schema(sl_ctx *cx, sl_digest *digest, sl_value schema, bool keys_are_names) {
    if (!sl_is_list(schema) && !sl_is_object(schema))
        return sl_digest_value(cx, digest, schema);
    sl_digest_integer(digest, -(int64_t)sl_kind_of(schema));
    sl_entries entries = {0};
    bool ok = sl_is_list(schema) || sl_entries_open(cx, schema, &entries);
    for (size_t i = 0; ok && sl_is_list(schema) && i < sl_length(schema); i++)
        ok = digest_schema(cx, digest, sl_list_items(schema)[i], false);
    for (size_t i = 0; ok && i < entries.count; i++) {
        sl_str key = sl_string_of(&entries.keys[i]);
        if (keys_are_names)
            sl_digest_text(digest, key);
        ok = keys_are_names ? digest_schema(cx, digest, entries.values[i], false)
                            : digest_keyword(cx, digest, key, entries.values[i]);
    }
    sl_entries_close(cx, &entries);
    sl_digest_integer(digest, -1);
    return ok;
}

/* A schema that is absent or cannot be read stands for Any. */
static bool digest_schema_text(sl_ctx *cx, sl_digest *digest, sl_str json) {
    sl_value schema = sl_null();
    if (json.length > 0 && !sl_json_read(cx, json, 0, &schema) && cx->error.fault != SL_FAULT_JSON)
        return false;
    return digest_schema(cx, digest, schema, false);
}

static void digest_amount(sl_digest *digest, sl_str path, const sl_amount *amount) {
    sl_digest_text(digest, path);
    sl_digest_integer(digest, amount->is_set ? amount->units : -1);
    sl_digest_integer(digest, amount->is_set ? amount->decimals : 0);
}

/* The names count, since they say which tools share counters, and refusals quote them. */
static void digest_limits(sl_digest *digest, const sl_tool_limits *limits) {
    for (size_t i = 0; limits && i < limits->entries.count; i++) {
        const sl_tool_limit *limit = limits->entries.items[i];
        const sl_grant *grant = &limit->grant;
        sl_digest_text(digest, limit->name);
        sl_digest_integer(digest, grant->has_uses ? (int64_t)grant->uses : -1);
        digest_amount(digest, limit->amount, &grant->each);
        digest_amount(digest, limit->amount, &grant->max);
        sl_digest_text(digest, limit->target);
        sl_digest_integer(digest, grant->has_only ? (int64_t)grant->only_count : -1);
        for (size_t j = 0; j < grant->only_count; j++)
            sl_digest_text(digest, grant->only[j]);
    }
}

/* ---- Writing. ---- */

static void add_key(sl_buf *out, sl_str key) {
    if (!out->failed && out->bytes[out->length - 1] != '{')
        sl_buf_add_char(out, ',');
    sl_json_write_string(out, key);
    sl_buf_add_char(out, ':');
}

/* Leaves the digest ready for the next. */
static void add_hash(sl_buf *out, sl_str key, sl_digest *digest) {
    char hex[SL_SHA256_HEX_SIZE];
    sl_digest_end_in_hex(digest, hex);
    sl_digest_begin(digest);
    add_key(out, key);
    sl_buf_printf(out, "\"%s\"", hex);
}

static void add_fields(sl_buf *out, const sl_field *fields, const void *group) {
    char room[SL_NUMBER_TEXT_SIZE];
    for (const sl_field *field = fields; field->key; field++) {
        const void *place = (const char *)group + field->offset;
        add_key(out, sl_str_of(field->key));
        sl_buf_add(out, field->kind == SL_FIELD_NUMBER
                            ? sl_number_text(*(const double *)place, room)
                            : sl_integer_text(*(const int64_t *)place, room));
    }
}

static bool add_inputs(sl_ctx *cx, const rl_tree *tree, const sl_bound_inputs *inputs,
                       sl_buf *out) {
    sl_digest digest;
    sl_digest_begin(&digest);
    for (size_t i = 0; i < tree->inputs.count; i++) {
        if (!tree->inputs.items[i] || tree->inputs.items[i]->reference_count == 0)
            continue;
        if (!sl_digest_value(cx, &digest, inputs->values[i]))
            return false;
        add_hash(out, inputs->declarations[i].name, &digest);
    }
    return true;
}

/* A host's catalog holds only the tools of servers. */
static bool add_tool(sl_ctx *cx, sl_tool *tool, sl_buf *out) {
    const sl_mcp_tool *listed = SL_CONTAINER_OF(tool, sl_mcp_tool, tool);
    sl_digest digest;
    sl_digest_begin(&digest);
    add_key(out, tool->name);
    sl_buf_printf(out, "{\"class\":\"%s\"", sl_effect_name(tool->effect));
    digest_limits(&digest, tool->limits);
    if (tool->needs_approval)
        sl_digest_text(&digest, SL_STR("approve"));
    add_hash(out, SL_STR("limits"), &digest);
    bool ok = digest_schema_text(cx, &digest, listed->input_schema);
    add_hash(out, SL_STR("input_schema"), &digest);
    ok = ok && digest_schema_text(cx, &digest, listed->output_schema);
    add_hash(out, SL_STR("output_schema"), &digest);
    sl_buf_add_char(out, '}');
    return ok;
}

static bool add_tools(sl_ctx *cx, const rl_exprs *calls, sl_buf *out) {
    sl_table added = {0};
    for (size_t i = 0; i < calls->count; i++) {
        sl_tool *tool = calls->items[i]->as.call.tool;
        if (!tool || sl_table_get(&added, tool->name))
            continue;
        void **slot = sl_table_slot(&cx->arena, &added, tool->name);
        if (!slot)
            return sl_error_no_memory(&cx->error);
        *slot = tool;
        if (!add_tool(cx, tool, out))
            return false;
    }
    return true;
}

bool sl_needs_write(sl_ctx *cx, const sl_execution *execution, const sl_bound_inputs *inputs,
                    sl_buf *out) {
    const sl_settings *settings = &execution->host->config->settings;
    const rl_tree *tree = execution->program->tree;
    sl_buf_add_cstr(out, "{\"limits\":{");
    add_fields(out, sl_limit_fields, &settings->limits);
    sl_buf_printf(out, "},\"written_order\":%s,\"retry\":{",
                  settings->written_order ? "true" : "false");
    add_fields(out, sl_retry_fields, &settings->retry);
    sl_buf_add_cstr(out, "},\"inputs\":{");
    bool ok = add_inputs(cx, tree, inputs, out);
    sl_buf_add_cstr(out, "},\"tools\":{");
    ok = ok && add_tools(cx, &tree->calls, out);
    sl_buf_add_cstr(out, "}}");
    return ok && (!out->failed || sl_error_no_memory(&cx->error));
}

/* ---- Comparing. ---- */

/* One Object of the needs, as it is now. */
typedef struct comparison {
    const sl_reader *reader;
    const sl_host *host;
    sl_value now;
} comparison;

#define REFUSE(c, ...) sl_error_set((c)->reader->error, SL_FAULT_USAGE, __VA_ARGS__)

static bool is_in(const sl_path *path, const char *section) {
    return path->parent && !path->parent->parent &&
           sl_str_equal(path->parent->key, sl_str_of(section));
}

static bool refuse_lost_tool(const comparison *c, sl_str name) {
    const sl_server *server = sl_host_find_server(c->host, name);
    if (server && server->state == SL_MCP_FAILED)
        return REFUSE(c, "it calls %.*s, but %.*s", SL_STR_ARG(name),
                      SL_STR_ARG(sl_buf_str(&server->failure)));
    return REFUSE(c, "it calls %.*s, %s", SL_STR_ARG(name),
                  server ? "which is now denied, or is no longer a tool of its server"
                         : "whose server is in none of the files of --config and --servers");
}

static bool refuse_change(const comparison *c, const sl_path *path, sl_value then, sl_value now) {
    sl_str key = path->key, owner = path->parent ? path->parent->key : SL_STR("needs");
    bool is_of_tool = path->parent && is_in(path->parent, "tools");
    if (is_in(path, "inputs"))
        return REFUSE(c, "the input `%.*s` has changed; give the value that the run began with",
                      SL_STR_ARG(key));
    if (is_of_tool && sl_str_equal(key, SL_STR("limits")))
        return REFUSE(c, "the limits that the config's `tools` put on %.*s have changed",
                      SL_STR_ARG(owner));
    if (is_of_tool && !sl_str_equal(key, SL_STR("class")))
        return REFUSE(c, "the %s schema of %.*s has changed",
                      sl_str_equal(key, SL_STR("input_schema")) ? "input" : "output",
                      SL_STR_ARG(owner));
    sl_buf change = {0};
    sl_json_preview(&change, then, VALUE_SHOWN_BYTES);
    sl_buf_add_cstr(&change, " to ");
    sl_json_preview(&change, now, VALUE_SHOWN_BYTES);
    if (is_of_tool)
        REFUSE(c, "the class of %.*s has changed from %s", SL_STR_ARG(owner), sl_buf_cstr(&change));
    else if (!path->parent)
        REFUSE(c, "%.*s has changed from %s", SL_STR_ARG(key), sl_buf_cstr(&change));
    else
        REFUSE(c, "%.*s.%.*s has changed from %s", SL_STR_ARG(owner), SL_STR_ARG(key),
               sl_buf_cstr(&change));
    sl_buf_free(&change);
    return false;
}

static bool compare_entry(void *data, const sl_path *path, const sl_value *then) {
    const comparison *c = data;
    const sl_value *now = sl_object_get(c->now, path->key);
    if (!now && is_in(path, "tools"))
        return refuse_lost_tool(c, path->key);
    if (!now)
        return REFUSE(c, "it began with %s`%.*s`, which is missing now",
                      is_in(path, "inputs") ? "the input " : "", SL_STR_ARG(path->key));
    if (sl_is_object(*then) && sl_is_object(*now))
        return sl_read_entries(c->reader, path, *then, compare_entry,
                               &(comparison){c->reader, c->host, *now});
    bool is_equal;
    if (!sl_equal(c->reader->cx, *then, *now, &is_equal))
        return sl_error_no_memory(c->reader->error);
    return is_equal || refuse_change(c, path, *then, *now);
}

bool sl_needs_compare(const sl_reader *reader, const sl_host *host, sl_value then, sl_value now) {
    return sl_read_entries(reader, NULL, then, compare_entry, &(comparison){reader, host, now});
}
