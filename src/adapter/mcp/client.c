#include "adapter/mcp/client.h"

#include <stdio.h>

#include "adapter/mcp/connection.h"
#include "adapter/mcp/result.h"

enum {
    /* The pause before a new start doubles with each failure in a row. */
    FIRST_PAUSE_US = 25000,
    MOST_DOUBLINGS = 10,
    LONGEST_WAIT_US = 1000000, /* a call fails at once rather than sit out a longer pause */
    KEPT_PARAMS_BYTES = 1 << 20,
    CANCELLATION_SIZE = 64,
    RELIST_PAUSE_US = 50000 /* so that a burst of changes costs one listing */
};

/* A call that waits for the server to start again, or to read what it has been sent. The call's
 * adapter_data points here; once it is sent, that is its request's id. */
typedef struct held_call {
    sl_link link;
    sl_call *call;
    bool awaits_room;
} held_call;

struct sl_mcp_client {
    sl_mcp_settings settings;
    sl_mcp_connection connection;
    sl_mcp_listing *listing, *next_listing; /* the second while it is being made */
    bool is_stale;
    sl_timer relisting;
    sl_lane lane;
    sl_mcp_state state;
    sl_mcp_state start_outcome; /* becomes the state when it is announced */
    sl_job announcement;
    sl_buf params;

    sl_link held;
    sl_timer restart;
    int failures; /* since a call was last answered */
    int64_t pause_ends_us;
};

static sl_mcp_tool *mcp_tool_of(sl_tool *tool) {
    return SL_CONTAINER_OF(tool, sl_mcp_tool, tool);
}

/* ---- Calls. ---- */

static void lose_call(sl_call *call, bool may_have_left) {
    sl_call_lose(call, sl_str_of(sl_mcp_failure(mcp_tool_of(call->tool)->client)), may_have_left);
}

static void fault_without_memory(sl_call *call) {
    sl_error_no_memory(&call->cx->error);
    sl_call_fault_unsent(call);
}

static void on_reply(void *data, sl_rpc_outcome outcome, sl_str json) {
    sl_call *call = data;
    sl_mcp_client *client = mcp_tool_of(call->tool)->client;
    if (outcome == SL_RPC_UNANSWERED || outcome == SL_RPC_UNDELIVERED) {
        lose_call(call, outcome == SL_RPC_UNANSWERED);
        return;
    }
    client->failures = 0;
    sl_mcp_answer(call, &client->settings, outcome, json);
}

static bool write_params(sl_call *call, sl_buf *params) {
    sl_value arguments = call->argument_count > 0 ? call->arguments[0] : sl_empty_object();
    /* The schema has seen to this, unless it was too broken to use. */
    if (!sl_is_object(arguments))
        return sl_fail(call->cx, SL_FAULT_CONVERSION, "the argument must be an Object, not %s",
                       sl_kind_name(sl_kind_of(arguments)));
    sl_buf_add(params, mcp_tool_of(call->tool)->call_prefix);
    if (!sl_json_write(call->cx, params, arguments))
        return false;
    if (call->key.length > 0) {
        sl_buf_add(params, SL_STR(",\"_meta\":{\"sluice/idempotencyKey\":"));
        sl_json_write_string(params, call->key);
        sl_buf_add_char(params, '}');
    }
    sl_buf_add_char(params, '}');
    return !params->failed || sl_error_no_memory(&call->cx->error);
}

static void send_call(sl_call *call) {
    sl_mcp_client *client = mcp_tool_of(call->tool)->client;
    sl_buf *params = &client->params;
    params->length = 0;
    if (write_params(call, params)) {
        call->adapter_data.number = (uint64_t)sl_rpc_ask(
            client->connection.rpc, SL_STR("tools/call"), sl_buf_str(params), on_reply, call);
        if (call->adapter_data.number == 0)
            fault_without_memory(call);
    } else {
        sl_call_fault_unsent(call);
    }
    if (params->capacity > KEPT_PARAMS_BYTES || params->failed)
        sl_buf_free(params);
}

/* ---- Holding calls, and starting again. ---- */

static void hold(sl_mcp_client *client, sl_call *call) {
    held_call *held = malloc(sizeof *held);
    if (!held) {
        fault_without_memory(call);
        return;
    }
    *held = (held_call){.call = call, .awaits_room = client->connection.phase == SL_MCP_UP};
    sl_link_insert(&client->held, &held->link);
    call->adapter_data.pointer = held;
    call->is_held = true;
}

static sl_call *release(held_call *held) {
    sl_call *call = held->call;
    call->is_held = false;
    sl_link_remove(&held->link);
    free(held);
    return call;
}

static sl_call *release_first(sl_mcp_client *client) {
    return release(SL_CONTAINER_OF(client->held.next, held_call, link));
}

static void send_held(sl_mcp_connection *connection) {
    sl_mcp_client *client = SL_CONTAINER_OF(connection, sl_mcp_client, connection);
    while (!sl_link_alone(&client->held) && sl_mcp_takes_calls(connection))
        send_call(release_first(client));
}

/* These share the fate of the unread calls before them, rather than overtake those in a new life.
 */
static void lose_those_awaiting_room(sl_mcp_client *client) {
    for (sl_link *link = client->held.next, *next; link != &client->held; link = next) {
        next = link->next;
        held_call *held = SL_CONTAINER_OF(link, held_call, link);
        if (held->awaits_room)
            lose_call(release(held), false);
    }
}

static bool pause_is_long(const sl_mcp_client *client) {
    return client->pause_ends_us - sl_loop_now_us(client->connection.loop) > LONGEST_WAIT_US;
}

static void announce(sl_mcp_client *client, sl_mcp_state outcome) {
    client->start_outcome = outcome;
    sl_job_post(client->connection.loop, &client->announcement);
}

static void connect_and_list(sl_mcp_client *client) {
    sl_mcp_listing_free(client->listing);
    client->listing = sl_mcp_listing_new(client->connection.workspace);
    if (client->listing || sl_error_no_memory(&client->connection.failure))
        sl_mcp_connect(&client->connection, client->listing);
    else
        announce(client, SL_MCP_FAILED);
}

static void on_restart(sl_timer *timer) {
    sl_mcp_client *client = SL_CONTAINER_OF(timer, sl_mcp_client, restart);
    if (client->state == SL_MCP_READY) {
        sl_mcp_connect(&client->connection, NULL);
        return;
    }
    connect_and_list(client);
}

/* Whether the server will be started soon. */
static bool plan_start(sl_mcp_client *client) {
    return !pause_is_long(client) &&
           sl_timer_start(client->connection.loop, &client->restart, client->pause_ends_us);
}

static void start_call(sl_call *call) {
    sl_mcp_client *client = mcp_tool_of(call->tool)->client;
    if (SL_LIKELY(sl_mcp_takes_calls(&client->connection)))
        send_call(call);
    else if (client->connection.phase == SL_MCP_DOWN && !plan_start(client))
        lose_call(call, false);
    else
        hold(client, call);
}

static void abandon_call(sl_call *call, bool notify) {
    sl_mcp_client *client = mcp_tool_of(call->tool)->client;
    if (call->is_held) {
        release(call->adapter_data.pointer);
        return;
    }
    uint64_t number = call->adapter_data.number;
    sl_rpc_forget(client->connection.rpc, (int64_t)number);
    if (notify) {
        char params[CANCELLATION_SIZE];
        (void)snprintf(params, sizeof params, "{\"requestId\":%lld}", (long long)number);
        sl_rpc_notify(client->connection.rpc, SL_STR("notifications/cancelled"), sl_str_of(params));
    }
}

/* ---- Its tools. ---- */

static void adopt_tools(sl_mcp_client *client) {
    static const sl_adapter adapter = {sl_mcp_describe, start_call, abandon_call};
    for (uint32_t i = 0; i < client->listing->tools.count; i++) {
        sl_mcp_tool *tool = &client->listing->tools.items[i];
        tool->client = client;
        tool->tool.adapter = &adapter;
        tool->tool.lane = &client->lane;
    }
}

static void plan_relisting(sl_mcp_client *client) {
    sl_loop *loop = client->connection.loop;
    if (client->is_stale && !client->next_listing && client->relisting.place == 0)
        (void)sl_timer_start(loop, &client->relisting, sl_loop_now_us(loop) + RELIST_PAUSE_US);
}

static void on_stale(sl_mcp_connection *connection) {
    sl_mcp_client *client = SL_CONTAINER_OF(connection, sl_mcp_client, connection);
    client->is_stale = client->settings.on_relisted;
    plan_relisting(client);
}

static void list_again(sl_timer *timer) {
    sl_mcp_client *client = SL_CONTAINER_OF(timer, sl_mcp_client, relisting);
    if (client->state != SL_MCP_READY || client->connection.phase != SL_MCP_UP)
        return;
    client->is_stale = false;
    if ((client->next_listing = sl_mcp_listing_new(client->connection.workspace)))
        sl_mcp_list_again(&client->connection, client->next_listing);
}

/* A list that cannot be had leaves the one that there is. */
static void on_listed(sl_mcp_connection *connection, bool is_whole) {
    sl_mcp_client *client = SL_CONTAINER_OF(connection, sl_mcp_client, connection);
    sl_mcp_listing *listing = client->next_listing;
    client->next_listing = NULL;
    plan_relisting(client);
    if (!is_whole || sl_mcp_listings_are_equal(listing, client->listing)) {
        sl_mcp_listing_free(listing);
        return;
    }
    listing->older = client->listing;
    client->listing = listing;
    adopt_tools(client);
    client->settings.on_relisted(client->settings.data);
}

void sl_mcp_drop_old_tools(sl_mcp_client *client) {
    if (client && client->listing) {
        sl_mcp_listing_free(client->listing->older);
        client->listing->older = NULL;
    }
}

/* ---- The client's life. ---- */

static void on_announcement(sl_job *job) {
    sl_mcp_client *client = SL_CONTAINER_OF(job, sl_mcp_client, announcement);
    client->state = client->start_outcome;
    plan_relisting(client);
    client->settings.on_started(client->settings.data, client);
}

static void on_up(sl_mcp_connection *connection) {
    sl_mcp_client *client = SL_CONTAINER_OF(connection, sl_mcp_client, connection);
    if (client->state == SL_MCP_READY) {
        send_held(connection);
        plan_relisting(client);
        return;
    }
    adopt_tools(client);
    announce(client, SL_MCP_READY);
}

static void on_down(sl_mcp_connection *connection, bool was_up) {
    sl_mcp_client *client = SL_CONTAINER_OF(connection, sl_mcp_client, connection);
    int64_t pause_us = (int64_t)FIRST_PAUSE_US << client->failures;
    client->pause_ends_us = sl_loop_now_us(connection->loop) + pause_us;
    client->failures += client->failures < MOST_DOUBLINGS;
    if (client->next_listing)
        on_listed(connection, false);
    lose_those_awaiting_room(client);
    if (!was_up && client->state == SL_MCP_STARTING) {
        announce(client, SL_MCP_FAILED);
    } else if (!sl_link_alone(&client->held) && !(was_up && plan_start(client))) {
        while (!sl_link_alone(&client->held))
            lose_call(release_first(client), false);
    }
}

bool sl_mcp_new(sl_error *error, sl_loop *loop, sl_workspace *workspace,
                const sl_mcp_settings *settings, sl_mcp_client **out) {
    sl_mcp_client *client = calloc(1, sizeof *client);
    if (!client)
        return sl_error_no_memory(error);
    client->settings = *settings;
    client->connection = (sl_mcp_connection){loop,    workspace, &client->settings, on_up,
                                             on_down, send_held, on_stale,          on_listed};
    sl_link_init(&client->held);
    client->announcement.run = on_announcement;
    client->restart.run = on_restart;
    client->relisting.run = list_again;
    sl_lane_init(&client->lane);
    *out = client;
    return true;
}

void sl_mcp_free(sl_mcp_client *client) {
    if (!client)
        return;
    sl_job_cancel(&client->announcement);
    sl_timer_stop(client->connection.loop, &client->restart);
    sl_mcp_disconnect(&client->connection);
    sl_timer_stop(client->connection.loop, &client->relisting);
    sl_mcp_listing_free(client->listing);
    sl_mcp_listing_free(client->next_listing);
    sl_buf_free(&client->params);
    free(client);
}

void sl_mcp_start(sl_mcp_client *client) {
    if (client->state != SL_MCP_IDLE && client->state != SL_MCP_FAILED)
        return;
    bool is_first = client->state == SL_MCP_IDLE;
    client->state = SL_MCP_STARTING;
    if (is_first)
        connect_and_list(client);
    else if (!plan_start(client))
        announce(client, SL_MCP_FAILED);
}

sl_mcp_state sl_mcp_state_of(const sl_mcp_client *client) {
    return client->state;
}

const char *sl_mcp_failure(const sl_mcp_client *client) {
    return client->connection.failure.message;
}

sl_mcp_tool *sl_mcp_tools(sl_mcp_client *client, size_t *count) {
    *count = client->state == SL_MCP_READY ? client->listing->tools.count : 0;
    return *count > 0 ? client->listing->tools.items : NULL;
}
