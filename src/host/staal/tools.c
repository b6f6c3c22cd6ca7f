#include "host/staal/tools.h"

#include "base/nearest.h"

/* What follows `server` and a dot in `path`; its bytes are NULL if the path starts otherwise. */
static sl_str after(sl_str path, sl_str server) {
    if (path.length <= server.length || !sl_str_starts_with(path, server) ||
        path.bytes[server.length] != '.')
        return (sl_str){0};
    return (sl_str){path.bytes + server.length + 1, path.length - server.length - 1};
}

typedef struct named_tool {
    sl_server *server; /* NULL if there is none of that name */
    sl_str name;
} named_tool;

/* A server's name may hold dots too, so the longest that fits is meant. */
static named_tool split(const sl_host *host, sl_str path) {
    named_tool best = {NULL, path};
    for (size_t i = 0; path.length > 0 && i < host->server_count; i++) {
        sl_server *server = &host->servers[i];
        sl_str name = after(path, server->launch->name);
        if (!name.bytes)
            name = after(path, server->name);
        if (name.bytes && name.length < best.name.length)
            best = (named_tool){server, name};
    }
    return best;
}

/* Puts the place of the grant's `tool` before the error's message. */
static bool blame(sl_error *error, const sl_host *host, const st_plan *plan, size_t index) {
    const st_variable *parameter = plan->entry->parameters.items[index];
    sl_error_set(error, SL_FAULT_USAGE, "grants.%.*s.tool: nothing performs %.*s: %s",
                 SL_STR_ARG(parameter->name), SL_STR_ARG(parameter->type->name), error->message);
    return sl_config_blame(error, host->config);
}

static bool refuse_missing(sl_error *error, sl_str owner, const char *what,
                           const sl_nearest *nearest) {
    sl_error_set(error, SL_FAULT_USAGE, "%.*s has no %s \"%.*s\"", SL_STR_ARG(owner), what,
                 SL_STR_ARG(nearest->wanted));
    return nearest->count > 0 && sl_error_set(error, SL_FAULT_USAGE, "%s; the nearest is \"%.*s\"",
                                              error->message, SL_STR_ARG(nearest->names[0]));
}

static bool refuse_server(sl_error *error, const sl_host *host, sl_str path) {
    const char *dot = memchr(path.bytes, '.', path.length);
    sl_nearest nearest = {.wanted = {path.bytes, (size_t)(dot - path.bytes)}};
    for (size_t i = 0; i < host->server_count; i++)
        sl_nearest_offer(&nearest, host->servers[i].launch->name);
    return refuse_missing(error, SL_STR("mcpServers"), "server", &nearest);
}

bool st_tools_start(sl_error *error, sl_host *host, const st_plan *plan) {
    const sl_str *names = plan->arguments.tool_names;
    for (size_t i = 0; i < plan->entry->parameters.count; i++)
        if (names[i].length > 0 && !split(host, names[i]).server)
            return refuse_server(error, host, names[i]) || blame(error, host, plan, i);
    for (size_t i = 0; i < plan->entry->parameters.count; i++)
        if (names[i].length > 0)
            sl_server_start(split(host, names[i]).server);
    return true;
}

bool st_tools_are_starting(const sl_host *host, const st_plan *plan) {
    for (size_t i = 0; i < plan->entry->parameters.count; i++) {
        const sl_server *server = split(host, plan->arguments.tool_names[i]).server;
        if (server && server->state == SL_MCP_STARTING)
            return true;
    }
    return false;
}

static bool find_tool(sl_error *error, named_tool named, sl_tool **out) {
    sl_server *server = named.server;
    if (server->state != SL_MCP_READY)
        return sl_error_set(error, SL_FAULT_USAGE, "%s", sl_buf_cstr(&server->failure));
    sl_nearest nearest = {.wanted = named.name};
    for (size_t i = 0; i < server->tools.count; i++) {
        sl_mcp_tool *tool = server->tools.items[i];
        if (sl_str_equal(tool->wire_name, named.name) ||
            sl_str_equal(after(tool->tool.name, server->name), named.name)) {
            *out = &tool->tool;
            return true;
        }
        sl_nearest_offer(&nearest, tool->wire_name);
    }
    return refuse_missing(error, server->launch->name, "tool", &nearest);
}

bool st_tools_bind(sl_error *error, const sl_host *host, st_plan *plan) {
    for (size_t i = 0; i < plan->entry->parameters.count; i++) {
        named_tool named = split(host, plan->arguments.tool_names[i]);
        st_argument *argument = &plan->arguments.items[i];
        argument->tool_takes_record = named.server;
        if (named.server && !find_tool(error, named, &argument->tool))
            return blame(error, host, plan, i);
    }
    return true;
}
