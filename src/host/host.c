#include "host/host.h"

#include "base/nearest.h"
#include "host/staal/inner.h"
#include "runlet/intrinsics/intrinsics.h"
#include "runlet/syntax/parse.h"

static bool is_reserved(sl_str path) {
    return rl_is_reserved(path) || rl_intrinsic_find(path);
}

static sl_server_names names_of(const sl_server *server) {
    return (sl_server_names){server->name, server->launch->name};
}

/* ---- Entries of `tools` that match nothing. ---- */

/* A server that is not ready may yet have a match. */
static bool is_vacant(const sl_host *host, size_t index) {
    const sl_rule *rule = &host->config->rules.items[index];
    if (rule->covers_writes || host->rule_matched[index])
        return false;
    for (size_t i = 0; i < host->server_count; i++) {
        const sl_server *server = &host->servers[i];
        if (server->state != SL_MCP_READY && sl_rule_may_cover(rule, names_of(server)))
            return false;
    }
    return true;
}

static bool refuse_rule(sl_error *error, const sl_host *host, const sl_rule *rule) {
    sl_nearest tool = {.wanted = rule->pattern}, server = {.wanted = rule->pattern};
    const char *dot = memchr(rule->pattern.bytes, '.', rule->pattern.length);
    if (dot)
        server.wanted.length = (size_t)(dot - rule->pattern.bytes);
    bool names_a_server = false;
    for (size_t i = 0; i < host->server_count; i++) {
        const sl_server *each = &host->servers[i];
        sl_nearest_offer(&server, each->name);
        names_a_server |= sl_rule_may_cover(rule, names_of(each));
        for (size_t j = 0; j < each->tools.count; j++)
            sl_nearest_offer(&tool, each->tools.items[j]->tool.name);
    }
    sl_reader reader = {.error = error};
    sl_path tools = {NULL, SL_STR("tools")}, path = {&tools, rule->pattern};
    if (names_a_server && tool.count > 0)
        sl_refuse_at(&reader, &path, "matches no tool; the nearest is %.*s",
                     SL_STR_ARG(tool.names[0]));
    else if (dot && !names_a_server && server.count > 0)
        sl_refuse_at(&reader, &path, "matches no tool of any server; the nearest server is %.*s",
                     SL_STR_ARG(server.names[0]));
    else
        sl_refuse_at(&reader, &path,
                     "matches no tool; write \"SERVER.TOOL\", a pattern such as \"SERVER.*\", or "
                     "\"@writes\"");
    return sl_error_set(error, SL_FAULT_USAGE, "%s: %s", host->config->path, error->message);
}

static bool check_rules(sl_error *error, const sl_host *host) {
    for (size_t i = 0; i < host->config->rules.count; i++)
        if (is_vacant(host, i))
            return refuse_rule(error, host, &host->config->rules.items[i]);
    return true;
}

/* ---- Servers. ---- */

/* The list has had room for all since the host was opened. */
static void list_absent_servers(sl_host *host) {
    host->catalog.absent_servers.count = 0;
    for (size_t i = 0; i < host->server_count; i++) {
        sl_server *server = &host->servers[i];
        if (server->state == SL_MCP_READY)
            continue;
        const char *why = server->launch->obstacle;
        if (!why && server->state == SL_MCP_FAILED)
            why = sl_buf_cstr(&server->failure);
        host->catalog.absent_servers.items[host->catalog.absent_servers.count++] =
            (sl_absent_server){server->name, why};
    }
}

static void record_failure(sl_server *server, const char *why) {
    server->state = SL_MCP_FAILED;
    server->failure.length = 0;
    sl_buf_add_cstr(&server->failure, why);
    list_absent_servers(server->host);
}

static sl_mcp_tool *tools_of(const sl_server *server, size_t *count) {
    if (!server->listing)
        return sl_mcp_tools(server->client, count);
    *count = server->listing->tools.count;
    return server->listing->tools.items;
}

/* If an entry's paths do not fit a tool that has changed, its calls are refused one by one. */
static bool apply_rules(sl_error *error, sl_server *server, bool is_first) {
    sl_host *host = server->host;
    size_t count;
    sl_mcp_tool *tools = tools_of(server, &count);
    server->tools.count = server->denied_count = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_denied;
        sl_error flaw;
        if (!sl_rules_apply(&flaw, &tools[i].cx->arena, &host->config->rules, names_of(server),
                            &tools[i], host->rule_matched, &is_denied) &&
            (is_first || flaw.fault != SL_FAULT_USAGE)) {
            *error = flaw;
            return sl_config_blame(error, host->config);
        }
        server->denied_count += is_denied;
        if (!is_denied && !SL_PUSH(&host->arena, &server->tools, &tools[i]))
            return sl_error_no_memory(error);
    }
    return true;
}

static bool add_to_catalog(sl_error *error, const sl_server *server) {
    for (size_t i = 0; i < server->tools.count; i++)
        if (!sl_catalog_add(error, &server->host->catalog, &server->tools.items[i]->tool))
            return false;
    return true;
}

static void report_flaw(const sl_host *host) {
    if (host->events.on_flaw)
        host->events.on_flaw(host->events.data);
}

static void drop_old_tools(const sl_host *host) {
    for (size_t i = 0; host->program_count == 0 && i < host->server_count; i++)
        sl_mcp_drop_old_tools(host->servers[i].client);
}

void sl_host_forget_program(sl_host *host) {
    host->program_count--;
    drop_old_tools(host);
}

static void on_relisted(void *data) {
    sl_server *server = data;
    sl_host *host = server->host;
    bool ok = apply_rules(&host->flaw, server, false);
    sl_catalog_clear(&host->catalog);
    for (size_t i = 0; ok && i < host->server_count; i++)
        ok = add_to_catalog(&host->flaw, &host->servers[i]);
    drop_old_tools(host);
    if (!ok)
        report_flaw(host);
}

static void record_ready(sl_server *server) {
    sl_host *host = server->host;
    server->state = SL_MCP_READY;
    server->failure.length = 0;
    list_absent_servers(host);
    if (host->flaw.fault == SL_FAULT_NONE &&
        !(apply_rules(&host->flaw, server, true) && add_to_catalog(&host->flaw, server) &&
          check_rules(&host->flaw, host)))
        report_flaw(host);
}

static void on_started(void *data, sl_mcp_client *client) {
    sl_server *server = data;
    sl_host *host = server->host;
    if (sl_mcp_state_of(client) == SL_MCP_READY)
        record_ready(server);
    else
        record_failure(server, sl_mcp_failure(client));
    while (!sl_link_alone(&host->waiters)) {
        sl_waiter *waiter = SL_CONTAINER_OF(host->waiters.next, sl_waiter, link);
        sl_link_remove(&waiter->link);
        sl_job_post(host->loop, &waiter->job);
    }
}

static void on_note(void *data, const char *note) {
    const sl_server *server = data;
    const sl_host_events *events = &server->host->events;
    if (events->on_note)
        events->on_note(events->data, sl_str_of(note));
}

static bool make_client(sl_error *error, sl_server *server) {
    const sl_launch *launch = server->launch;
    sl_mcp_settings settings = {.name = server->name,
                                .command = launch->command,
                                .arguments = launch->arguments.items,
                                .argument_count = launch->arguments.count,
                                .variables = launch->variables.items,
                                .variable_count = launch->variables.count,
                                .references = launch->substitutions.items,
                                .reference_count = launch->substitutions.count,
                                .directory = launch->directory,
                                .is_reserved = is_reserved,
                                .on_started = on_started,
                                .on_relisted = on_relisted,
                                .on_note = on_note,
                                .data = server};
    return sl_mcp_new(error, server->host->loop, &server->host->workspace, &settings,
                      &server->client);
}

static void open_manifest(sl_server *server) {
    sl_host *host = server->host;
    sl_error error;
    sl_mcp_settings settings = {.name = server->name, .is_reserved = is_reserved};
    sl_mcp_listing_free(server->listing);
    if (((server->listing = sl_mcp_listing_new(&host->workspace)) || sl_error_no_memory(&error)) &&
        (server->toolbox || st_toolbox_open(&error, host->loop, &host->events,
                                            server->launch->manifest, &server->toolbox)) &&
        st_toolbox_list(&error, server->toolbox, &settings, server->listing)) {
        record_ready(server);
        return;
    }
    sl_error_set(&error, SL_FAULT_USAGE, "server `%.*s` did not start: %s",
                 SL_STR_ARG(server->name), error.message);
    record_failure(server, error.message);
}

void sl_server_start(sl_server *server) {
    if (server->state == SL_MCP_READY || server->state == SL_MCP_STARTING ||
        server->launch->obstacle)
        return;
    if (server->launch->manifest) {
        open_manifest(server);
        return;
    }
    sl_error error;
    if (!server->client && !make_client(&error, server)) {
        record_failure(server, error.message);
        return;
    }
    server->state = SL_MCP_STARTING;
    sl_mcp_start(server->client);
}

void sl_host_start_all(sl_host *host) {
    for (size_t i = 0; i < host->server_count; i++)
        sl_server_start(&host->servers[i]);
}

bool sl_host_is_starting(const sl_host *host) {
    for (size_t i = 0; i < host->server_count; i++)
        if (host->servers[i].state == SL_MCP_STARTING)
            return true;
    return false;
}

sl_server *sl_host_find_server(const sl_host *host, sl_str path) {
    const char *dot = memchr(path.bytes, '.', path.length);
    if (dot)
        path.length = (size_t)(dot - path.bytes);
    return sl_table_get(&host->servers_by_name, path);
}

void sl_host_wait(sl_host *host, sl_waiter *waiter) {
    sl_link_insert(&host->waiters, &waiter->link);
}

void sl_waiter_cancel(sl_waiter *waiter) {
    if (waiter->link.next)
        sl_link_remove(&waiter->link);
    sl_job_cancel(&waiter->job);
}

/* ---- Opening and closing. ---- */

static bool add_server(sl_host *host, const sl_launch *launch, sl_str name) {
    sl_server *server = &host->servers[host->server_count++];
    *server = (sl_server){host, launch, name};
    if (launch->obstacle) {
        server->state = SL_MCP_FAILED;
        sl_buf_printf(&server->failure, "server `%.*s` is unavailable: %s", SL_STR_ARG(name),
                      launch->obstacle);
    }
    void **slot = sl_table_slot(&host->arena, &host->servers_by_name, name);
    if (slot)
        *slot = server;
    return slot &&
           SL_PUSH(&host->arena, &host->catalog.absent_servers, (sl_absent_server){name, NULL});
}

static bool add_servers(sl_host *host) {
    sl_launch *const *launches = host->config->servers.list.items;
    size_t count = host->config->servers.list.count;
    if (count == 0)
        return true;
    sl_str *names = SL_NEW_ARRAY(&host->arena, sl_str, 2 * count);
    host->servers = SL_NEW_ARRAY(&host->arena, sl_server, count);
    if (!names || !host->servers)
        return false;
    for (size_t i = 0; i < count; i++)
        names[i] = launches[i]->name;
    sl_str *spelt = names + count;
    if (!sl_mcp_spell(&host->arena, SL_STR(""), names, count, is_reserved, spelt))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!add_server(host, launches[i], spelt[i]))
            return false;
    list_absent_servers(host);
    return true;
}

bool sl_host_open(sl_error *error, sl_loop *loop, const sl_config *config,
                  const sl_host_events *events, sl_host *host) {
    *host = (sl_host){loop, config, *events, .untyped_input_count = config->inputs.count};
    sl_link_init(&host->waiters);
    host->opened_us = sl_loop_now_us(loop);
    host->rule_matched = SL_NEW_ARRAY(&host->arena, bool, config->rules.count);
    host->input_schemas = SL_NEW_ARRAY(&host->arena, const sl_schema *, config->inputs.count);
    if (host->arena.failed || !add_servers(host))
        return sl_error_no_memory(error);
    return check_rules(error, host);
}

void sl_host_close(sl_host *host) {
    for (size_t i = 0; i < host->server_count; i++) {
        sl_mcp_free(host->servers[i].client);
        st_toolbox_close(host->servers[i].toolbox);
        sl_mcp_listing_free(host->servers[i].listing);
        sl_buf_free(&host->servers[i].failure);
    }
    sl_catalog_free(&host->catalog);
    sl_arena_free(&host->arena);
    sl_workspace_free(&host->workspace);
}
