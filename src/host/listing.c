#include "host/listing.h"

#include <inttypes.h>

#include "effect/broker.h"
#include "effect/tool_limits.h"
#include "host/inputs.h"
#include "host/printable.h"
#include "host/shapes.h"

enum {
    PARAMETER_BYTES = 1600,
    RESULT_BYTES = 800,
    BRIEF_SCHEMA_BYTES = 400,
    DESCRIPTION_BYTES = 600,
    SENTENCE_BYTES = 100,
    FAILURE_BYTES = 500,
    INDEX_BYTES = 5000,
    INDEX_DESCRIBED_TOOLS = 50, /* with more than these, the index has names alone */
    INDEX_ABSENT_SERVERS = 10,
    INDEX_INPUTS = 20
};

static void write_signature(sl_buf *out, sl_tool *tool, bool described) {
    const sl_signature *signature = sl_tool_signature(tool);
    sl_buf text = {0};
    sl_buf_add(&text, tool->name);
    sl_buf_add_char(&text, '(');
    for (size_t i = 0; i < signature->parameter_count; i++) {
        if (i > 0)
            sl_buf_add_cstr(&text, ", ");
        sl_schema_write(&text, signature->parameters[i], PARAMETER_BYTES, described);
    }
    sl_buf_add_cstr(&text, ") -> ");
    sl_schema_write(&text, signature->result, RESULT_BYTES, described);
    sl_write_printable(out, sl_buf_str(&text));
    sl_buf_add_char(out, '\n');
    sl_buf_free(&text);
}

static void write_first_sentence(sl_buf *out, const char *before, sl_str text) {
    const char *stop = text.length > 0 ? memmem(text.bytes, text.length, ". ", 2) : NULL;
    if (stop)
        text.length = (size_t)(stop - text.bytes) + 1;
    if (text.length > 0)
        sl_buf_add_cstr(out, before);
    sl_write_summary(out, text, SENTENCE_BYTES);
}

static void write_limit(sl_buf *out, const char *indent, const sl_tool_limit *limit) {
    const sl_grant *grant = &limit->grant;
    char room[SL_MONEY_TEXT_SIZE];
    sl_buf text = {0};
    sl_buf_printf(&text, "limited by \"%.*s\":", SL_STR_ARG(limit->name));
    if (grant->has_uses)
        sl_buf_printf(&text, " %" PRIu64 " use%s;", grant->uses, grant->uses == 1 ? "" : "s");
    if (grant->each.is_set)
        sl_buf_printf(&text, " `%.*s` at most %s each;", SL_STR_ARG(limit->amount),
                      sl_amount_text(grant->each, room));
    if (grant->max.is_set)
        sl_buf_printf(&text, " `%.*s` at most %s in all;", SL_STR_ARG(limit->amount),
                      sl_amount_text(grant->max, room));
    if (limit->window_ms > 0) {
        sl_buf_add_cstr(&text, " the gateway counts over ");
        sl_write_duration(&text, limit->window_ms);
        sl_buf_add_char(&text, ';');
    }
    if (grant->has_only) {
        sl_buf_printf(&text, " `%.*s` only [", SL_STR_ARG(limit->target));
        for (size_t i = 0; i < grant->only_count; i++)
            sl_buf_printf(&text, "%s\"%.*s\"", i > 0 ? ", " : "", SL_STR_ARG(grant->only[i]));
        sl_buf_add_cstr(&text, "];");
    }
    sl_buf_add_cstr(out, indent);
    if (!text.failed)
        sl_write_printable(out, (sl_str){text.bytes, text.length - 1});
    sl_buf_add_char(out, '\n');
    sl_buf_free(&text);
}

static void write_limits(sl_buf *out, const char *indent, const sl_tool *tool) {
    for (size_t i = 0; tool->limits && i < tool->limits->entries.count; i++)
        write_limit(out, indent, tool->limits->entries.items[i]);
}

void sl_write_tool(sl_buf *out, const sl_host *host, sl_tool *tool) {
    static const char *const classes[] = {[SL_EFFECT_PURE] = "read",
                                          [SL_EFFECT_IDEMPOTENT] = "write, safe to repeat",
                                          [SL_EFFECT_RECOVERABLE] = "write",
                                          [SL_EFFECT_UNSAFE] = "write"};
    write_signature(out, tool, true);
    sl_buf_printf(out, "  [%s%s]%s", classes[tool->effect],
                  tool->needs_approval ? ", needs the owner's approval" : "",
                  tool->description.length > 0 ? " " : "");
    sl_write_summary(out, tool->description, DESCRIPTION_BYTES);
    sl_str shape = sl_shape_recall(host, tool);
    sl_buf_add_cstr(out, shape.length > 0 ? "\n  It last gave: " : "");
    sl_write_summary(out, shape, RESULT_BYTES);
    sl_buf_add_char(out, '\n');
    write_limits(out, "  ", tool);
}

void sl_write_intrinsic(sl_buf *out, const sl_native *intrinsic) {
    sl_buf_printf(out, "%s(", intrinsic->name);
    for (size_t i = 0; i < intrinsic->parameter_count; i++) {
        sl_buf_printf(out, "%s%s%s: ", i > 0 ? ", " : "", intrinsic->parameter_names[i],
                      i < intrinsic->required_count ? "" : "?");
        sl_schema_write(out, intrinsic->parameters[i], BRIEF_SCHEMA_BYTES, false);
    }
    sl_buf_add_cstr(out, ") -> ");
    sl_schema_write(out, intrinsic->result, BRIEF_SCHEMA_BYTES, false);
}

/* ---- The index. ---- */

void sl_write_absent_servers(sl_buf *out, const sl_host *host) {
    size_t count = 0;
    for (size_t i = 0; i < host->server_count; i++) {
        const sl_server *server = &host->servers[i];
        if (server->state == SL_MCP_READY || count++ >= INDEX_ABSENT_SERVERS)
            continue;
        if (server->state == SL_MCP_FAILED)
            sl_write_summary(out, sl_buf_str(&server->failure), FAILURE_BYTES);
        else
            sl_buf_printf(out, "server `%.*s` is still starting; ask again for its tools",
                          SL_STR_ARG(server->name));
        sl_buf_add_char(out, '\n');
    }
    if (count > INDEX_ABSENT_SERVERS)
        sl_buf_printf(out, "… and %zu more servers are not ready\n", count - INDEX_ABSENT_SERVERS);
}

static void write_described_names(sl_buf *out, const sl_server *server) {
    for (size_t i = 0; i < server->tools.count; i++) {
        const sl_tool *tool = &server->tools.items[i]->tool;
        sl_write_printable(out, tool->name);
        write_first_sentence(out, ": ", tool->description);
        sl_buf_add_char(out, '\n');
    }
}

static void write_names(sl_buf *out, const sl_server *server, size_t limit) {
    size_t end = out->length + limit, shown = 0;
    sl_buf_printf(out, "%.*s.* (%" PRIu32 "):", SL_STR_ARG(server->name), server->tools.count);
    for (; shown < server->tools.count && out->length < end; shown++) {
        sl_str name = server->tools.items[shown]->tool.name;
        size_t prefix = server->name.length + 1;
        sl_buf_add_char(out, ' ');
        sl_write_summary(out, (sl_str){name.bytes + prefix, name.length - prefix}, SENTENCE_BYTES);
    }
    if (shown < server->tools.count)
        sl_buf_printf(out, " … and %zu more", server->tools.count - shown);
    sl_buf_add_char(out, '\n');
}

static void write_inputs(sl_buf *out, sl_host *host) {
    const sl_inputs *inputs = &host->config->inputs;
    for (size_t i = 0; i < inputs->count && i < INDEX_INPUTS; i++) {
        sl_buf_printf(out, "input %.*s: ", SL_STR_ARG(inputs->items[i].name));
        sl_schema_write(out, sl_host_input_schema(host, i), BRIEF_SCHEMA_BYTES, false);
        sl_buf_add_char(out, '\n');
    }
    if (inputs->count > INDEX_INPUTS)
        sl_buf_printf(out, "… and %" PRIu32 " more inputs\n", inputs->count - INDEX_INPUTS);
}

void sl_write_index(sl_buf *out, sl_host *host) {
    if (host->server_count == 0)
        sl_buf_add_cstr(out, "No servers are configured.\n");
    /* What one server leaves of its share goes to those after it. */
    size_t start = out->length;
    for (size_t i = 0; i < host->server_count; i++) {
        const sl_server *server = &host->servers[i];
        size_t used = out->length - start, left = used < INDEX_BYTES ? INDEX_BYTES - used : 0;
        if (host->catalog.tools.count <= INDEX_DESCRIBED_TOOLS)
            write_described_names(out, server);
        else if (server->state == SL_MCP_READY)
            write_names(out, server, left / (host->server_count - i));
    }
    sl_write_absent_servers(out, host);
    write_inputs(out, host);
}

/* ---- The inventory. ---- */

static void write_indented(sl_buf *out, sl_str text) {
    while (text.length > 0) {
        const char *feed = memchr(text.bytes, '\n', text.length);
        size_t length = feed ? (size_t)(feed - text.bytes) : text.length;
        sl_buf_add_cstr(out, "  ");
        sl_write_printable(out, (sl_str){text.bytes, length});
        sl_buf_add_char(out, '\n');
        text = feed ? (sl_str){feed + 1, text.length - length - 1} : SL_STR("");
    }
}

static void write_tool_account(sl_buf *out, sl_mcp_tool *entry) {
    sl_tool *tool = &entry->tool;
    sl_buf_add_cstr(out, "  ");
    write_signature(out, tool, false);
    sl_buf_printf(out, "      %s", sl_effect_name(tool->effect));
    if (!entry->is_annotated)
        sl_buf_add_cstr(out, " (unannotated)");
    if (tool->needs_approval)
        sl_buf_add_cstr(out, ", needs approval");
    if (tool->goes_alone)
        sl_buf_add_cstr(out, ", sent alone");
    if (tool->concurrency > 0)
        sl_buf_printf(out, ", %" PRIu32 " at a time", tool->concurrency);
    if (tool->timeout_ms > 0 && tool->timeout_ms != SL_MCP_CALL_TIMEOUT_MS)
        sl_buf_printf(out, ", time-out %" PRId64 " ms", tool->timeout_ms);
    write_first_sentence(out, ". ", tool->description);
    sl_buf_add_char(out, '\n');
    write_limits(out, "      ", tool);
}

static void write_unannotated(sl_buf *out, const sl_server *server) {
    const char *heading = "  Unannotated tools count as writes. For each that only reads, add its "
                          "entry to \"tools\" in the config:\n";
    for (size_t i = 0; i < server->tools.count; i++) {
        if (server->tools.items[i]->is_annotated)
            continue;
        sl_buf_printf(out, "%s    \"", heading);
        sl_write_printable(out, server->tools.items[i]->tool.name);
        sl_buf_add_cstr(out, "\": { \"effect\": \"pure\" }\n");
        heading = "";
    }
}

static void write_server_account(sl_buf *out, const sl_server *server) {
    sl_buf_add(out, server->name);
    if (!sl_str_equal(server->name, server->launch->name)) {
        sl_buf_add_cstr(out, " (");
        sl_write_summary(out, server->launch->name, SENTENCE_BYTES);
        sl_buf_add_char(out, ')');
    }
    if (server->state != SL_MCP_READY) {
        const char *state = server->state == SL_MCP_FAILED ? "failed" : "still starting";
        sl_buf_printf(out, ": %s\n", server->launch->obstacle ? "unavailable" : state);
        write_indented(out, server->launch->obstacle ? sl_str_of(server->launch->obstacle)
                                                     : sl_buf_str(&server->failure));
        return;
    }
    sl_buf_printf(out, ": ready, %" PRIu32 " tool%s", server->tools.count,
                  server->tools.count == 1 ? "" : "s");
    if (server->denied_count > 0)
        sl_buf_printf(out, ", and %zu denied", server->denied_count);
    sl_buf_add_char(out, '\n');
    for (size_t i = 0; i < server->tools.count; i++)
        write_tool_account(out, server->tools.items[i]);
    write_unannotated(out, server);
}

void sl_write_inventory(sl_buf *out, const sl_host *host) {
    if (host->server_count == 0)
        sl_buf_add_cstr(out, "No servers are configured. Pass --config FILE or --servers FILE.\n");
    for (size_t i = 0; i < host->server_count; i++) {
        if (i > 0)
            sl_buf_add_char(out, '\n');
        write_server_account(out, &host->servers[i]);
    }
}
