#include "gateway/gateway.h"

#include "gateway/form.h"
#include "gateway/run.h"
#include "gateway/tools.h"
#include "host/state/claims.h"

enum {
    CROWD_RUNS = 4 /* all runs together may hold as much as this many at their limit */
};

sl_settings sl_gateway_defaults(void) {
    sl_settings settings = sl_default_settings;
    settings.limits.max_calls = 10000;
    settings.limits.max_memory_bytes = 256 << 20;
    settings.retry.reads = 2;
    settings.retry.base_ms = 100;
    settings.written_order = true;
    return settings;
}

void sl_declare_as_written(sl_buf *out, const sl_endpoint_tool *tool) {
    sl_buf_add_cstr(out, tool->data);
}

bool sl_read_run_name(const sl_reader *reader, const sl_path *arguments, const char *key,
                      sl_str text, sl_run_name *out) {
    return sl_run_name_read(text, out) ||
           sl_refuse_at(reader, &(sl_path){arguments, sl_str_of(key)}, SL_NO_RUN_NAME);
}

void sl_gateway_write_command(sl_buf *out, const sl_gateway *gateway, const char *verb,
                              const sl_run_name *run) {
    sl_buf_printf(out, "%.*s %s %s%.*s", SL_STR_ARG(gateway->command_start), verb, run->text,
                  SL_STR_ARG(gateway->command_end));
}

void sl_gateway_note(const sl_gateway *gateway, sl_str note) {
    const sl_host_events *events = &gateway->host->events;
    if (events->on_note)
        events->on_note(events->data, note);
}

/* If this is lost, an equal write is refused for an hour, which is safe. */
static void on_delivery(void *owner, const sl_ticket *ticket, bool has_arrived) {
    sl_state *state = &((sl_gateway *)owner)->state;
    sl_error error;
    if (!sl_state_begin(&error, state, !has_arrived))
        return;
    sl_claims_set_delivered(state->db, ticket, has_arrived);
    (void)sl_db_end(&error, state->db, true);
}

/* ---- Ending. ---- */

/* A run that nobody waits for stops, and another gateway can go on with it. */
static void review(sl_job *job) {
    sl_gateway *gateway = SL_CONTAINER_OF(job, sl_gateway, review);
    if (!sl_endpoint_is_done(gateway->endpoint))
        return;
    for (sl_link *link = gateway->runs.next; link != &gateway->runs; link = link->next)
        sl_gateway_run_cancel(SL_CONTAINER_OF(link, sl_gateway_run, link));
    *gateway->done = sl_link_alone(&gateway->runs);
}

void sl_gateway_review(sl_gateway *gateway) {
    if (sl_endpoint_is_ending(gateway->endpoint))
        sl_job_post(gateway->host->loop, &gateway->review);
}

static void on_ending(void *owner) {
    sl_gateway_review(owner);
}

void sl_gateway_end(sl_gateway *gateway, bool cancel) {
    sl_endpoint_end(gateway->endpoint, cancel);
}

/* ---- Opening and closing. ---- */

bool sl_gateway_open(sl_error *error, sl_stream *stream, sl_gateway *gateway) {
    sl_host *host = gateway->host;
    const sl_endpoint_tool tools[] = {sl_compose_tool, sl_find_tools_tool, sl_get_run_tool};
    _Static_assert(sizeof tools == sizeof gateway->tools, "each tool has its place");
    memcpy(gateway->tools, tools, sizeof tools);
    gateway->state.folder = host->config->journals;
    gateway->review.run = review;
    sl_link_init(&gateway->runs);
    sl_link_init(&gateway->forms);
    sl_archive_init(&gateway->archive, host, &gateway->state, &gateway->secrets);
    sl_crowd_init(&gateway->crowd, host->loop,
                  CROWD_RUNS * host->config->settings.limits.max_memory_bytes);
    sl_endpoint_options options = {
        host->loop,
        &host->workspace,
        stream,
        SL_STR("sluice"),
        SL_STR("The user's MCP servers are reached through this one. Get their tools' signatures "
               "from find_tools, then do the whole task in one compose program."),
        gateway->tools,
        SL_COUNT(tools),
        gateway,
        on_ending,
        on_delivery};
    if (!sl_secrets_add_servers(error, &gateway->secrets, &host->config->servers) ||
        !sl_endpoint_open(error, &options, &gateway->endpoint))
        return false;
    sl_host_start_all(host);
    return true;
}

void sl_gateway_close(sl_gateway *gateway) {
    if (gateway->endpoint)
        sl_endpoint_close(gateway->endpoint);
    sl_job_cancel(&gateway->review);
    sl_forms_free(gateway);
    sl_archive_close(&gateway->archive);
    sl_state_close(&gateway->state);
    sl_secrets_free(&gateway->secrets);
}
