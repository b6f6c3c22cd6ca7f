/* host.h: a config brought to life on one loop: its servers, and the catalog of their tools.
 * Borrows the loop and the config, and is never moved.
 * 1. A server starts only when it is asked for, and its failure touches no other.
 * 2. A tool enters the catalog with the config's rules applied, and never changes. One that its
 * server has replaced leaves the catalog, and lasts while any program does.
 * 3. Once an entry of `tools` proves to match nothing, `flaw` is set and no program starts. */
#ifndef SL_HOST_HOST_H
#define SL_HOST_HOST_H

#include "host/config.h"
#include "runlet/program.h"

typedef struct sl_host sl_host;

typedef struct sl_server {
    sl_host *host;
    const sl_launch *launch;
    sl_str name; /* as programs write it */
    sl_mcp_state state;
    sl_buf failure;              /* names the server; empty unless it has failed */
    SL_VEC(sl_mcp_tool *) tools; /* those that are not denied */
    size_t denied_count;
    sl_mcp_client *client;
    /* For a manifest, in the client's place. */
    struct st_toolbox *toolbox;
    struct sl_mcp_listing *listing;
} sl_server;

/* Each may be NULL. */
typedef struct sl_host_events {
    void (*on_note)(void *data, sl_str note); /* for a log; it may hold a server's own text */
    void (*on_flaw)(void *data);
    void *data;
} sl_host_events;

struct sl_host {
    sl_loop *loop;
    const sl_config *config;
    sl_host_events events;
    sl_workspace workspace;
    sl_arena arena;
    sl_catalog catalog;
    sl_server *servers; /* in the config's order */
    size_t server_count;
    sl_table servers_by_name;
    bool *rule_matched;              /* for each of the config's rules */
    const sl_schema **input_schemas; /* for each of its inputs; NULL until a program names it */
    size_t untyped_input_count;
    sl_link waiters;
    int64_t opened_us;
    size_t program_count; /* of the executions that have not been freed */
    sl_error flaw;
};

/* Close the host whether or not this succeeds. */
bool sl_host_open(sl_error *error, sl_loop *loop, const sl_config *config,
                  const sl_host_events *events, sl_host *host);

/* Stops the servers; sl_loop_close waits for them. No execution may be going on. */
void sl_host_close(sl_host *host);

/* The server that a dotted path starts with; NULL if there is none. */
sl_server *sl_host_find_server(const sl_host *host, sl_str path);

/* Starts the server, or tries a failed one again. Its state is then anything but idle. */
void sl_server_start(sl_server *server);
void sl_host_start_all(sl_host *host);
bool sl_host_is_starting(const sl_host *host);

/* For an execution that is being freed. */
void sl_host_forget_program(sl_host *host);

/* Belongs to the caller, and starts zeroed but for `job.run`. */
typedef struct sl_waiter {
    sl_job job;
    sl_link link;
} sl_waiter;

/* Posts the waiter's job when a server has next become ready, or failed. */
void sl_host_wait(sl_host *host, sl_waiter *waiter);
void sl_waiter_cancel(sl_waiter *waiter);

#endif
