#include "host/durable.h"

#include "host/needs.h"
#include "value/json.h"

/* An input is kept as a String of its masked JSON, so that keeping it adds nothing to its depth. */
typedef struct setup {
    bool heal;
    sl_value given, needs;
} setup;

static const sl_field setup_fields[] = {
    {"heal", SL_FIELD_BOOLEAN, offsetof(setup, heal), .is_required = true},
    {"given", SL_FIELD_OBJECT, offsetof(setup, given), .is_required = true},
    {"needs", SL_FIELD_OBJECT, offsetof(setup, needs), .is_required = true},
    {0}};

static bool pass_on(sl_execution *execution) {
    execution->error = execution->durable->cx.error;
    return false;
}

/* ---- A new run. ---- */

static bool add_given(sl_durable *durable, const sl_input *input, sl_buf *out) {
    sl_buf json = {0}, masked = {0};
    bool ok = sl_json_write(&durable->cx, &json, input->value);
    sl_secrets_mask(&durable->secrets, sl_buf_str(&json), &masked);
    sl_json_write_string(out, input->name);
    sl_buf_add_char(out, ':');
    sl_json_write_string(out, sl_buf_str(&masked));
    out->failed |= masked.failed;
    sl_buf_free(&json);
    sl_buf_free(&masked);
    return ok;
}

static bool write_setup(sl_execution *execution, const sl_bound_inputs *inputs, sl_buf *out) {
    const sl_execution_options *options = &execution->options;
    sl_durable *durable = execution->durable;
    sl_buf_printf(out, "{\"heal\":%s,\"given\":{", options->heal ? "true" : "false");
    for (size_t i = 0; i < options->input_count; i++) {
        sl_buf_add_cstr(out, i > 0 ? "," : "");
        if (!add_given(durable, &options->inputs[i], out))
            return pass_on(execution);
    }
    sl_buf_add_cstr(out, "},\"needs\":");
    if (!sl_needs_write(&durable->cx, execution, inputs, out))
        return pass_on(execution);
    sl_buf_add_char(out, '}');
    return !out->failed || sl_error_no_memory(&execution->error);
}

bool sl_durable_create(sl_execution *execution, const sl_bound_inputs *inputs) {
    sl_identity identity = execution->durable->identity;
    sl_buf text = {0};
    bool ok = write_setup(execution, inputs, &text);
    identity.setup = sl_buf_str(&text);
    sl_sha256_in_hex(identity.setup, identity.config_sha256);
    ok = ok && sl_journaling_create(&execution->error, &execution->options.journaling, identity,
                                    &execution->durable->journal);
    sl_buf_free(&text);
    return ok;
}

/* ---- A resumed run. ---- */

typedef struct restoring {
    sl_execution *execution;
    sl_inputs inputs;
} restoring;

static bool is_given(const sl_execution_options *options, sl_str name) {
    for (size_t i = 0; i < options->input_count; i++)
        if (sl_str_equal(options->inputs[i].name, name))
            return true;
    return false;
}

static bool restore_input(void *data, const sl_path *path, const sl_value *kept) {
    restoring *r = data;
    sl_ctx *cx = &r->execution->durable->cx;
    sl_error *error = &r->execution->error;
    if (is_given(&r->execution->options, path->key))
        return true;
    sl_input input = {{sl_arena_copy(&cx->arena, path->key), path->key.length}};
    sl_buf json = {0};
    if (sl_is_string(*kept))
        sl_secrets_unmask(&r->execution->durable->secrets, sl_string_of(kept), &json);
    bool ok = sl_json_read(cx, sl_buf_str(&json), 0, &input.value);
    sl_buf_free(&json);
    if (!ok)
        return sl_error_set(error, SL_FAULT_USAGE, "line 1: the input `%.*s` is damaged: %s",
                            SL_STR_ARG(path->key), cx->error.message);
    return (input.name.bytes && SL_PUSH(&cx->arena, &r->inputs, input)) ||
           sl_error_no_memory(error);
}

/* An input that is given again takes the place of the kept one, and must then equal it. */
static bool restore_inputs(const sl_reader *reader, sl_execution *execution, sl_value given) {
    sl_execution_options *options = &execution->options;
    restoring r = {execution};
    for (size_t i = 0; i < options->input_count; i++)
        if (!SL_PUSH(&reader->cx->arena, &r.inputs, options->inputs[i]))
            return sl_error_no_memory(reader->error);
    if (!sl_read_entries(reader, NULL, given, restore_input, &r))
        return false;
    options->inputs = r.inputs.items;
    options->input_count = r.inputs.count;
    return true;
}

static bool restore_setup(sl_execution *execution) {
    sl_durable *durable = execution->durable;
    const sl_identity *kept = &sl_journal_history(durable->journal)->identity;
    sl_reader reader = {&durable->cx, &execution->error, .is_lenient = true};
    sl_value document;
    setup found;
    if (kept->setup.length == 0 || !sl_json_read(&durable->cx, kept->setup, 0, &document) ||
        !sl_read_fields(&reader, NULL, document, setup_fields, &found))
        return sl_error_set(reader.error, SL_FAULT_USAGE, "line 1: its \"setup\" is damaged");
    if (execution->options.heal && !found.heal)
        return sl_error_set(reader.error, SL_FAULT_USAGE, "it began without --heal");
    execution->options.heal = found.heal;
    durable->needs = found.needs;
    return restore_inputs(&reader, execution, found.given);
}

bool sl_durable_compare(sl_execution *execution, const sl_bound_inputs *inputs) {
    sl_durable *durable = execution->durable;
    sl_buf text = {0};
    sl_value now;
    bool ok = sl_needs_write(&durable->cx, execution, inputs, &text) &&
              sl_json_read(&durable->cx, sl_buf_str(&text), 0, &now);
    sl_buf_free(&text);
    if (!ok)
        return pass_on(execution);
    return sl_needs_compare(&(sl_reader){&durable->cx, &execution->error}, execution->host,
                            durable->needs, now) ||
           sl_journaling_refuse(&execution->error, execution->options.journaling.path);
}

/* ---- Either. ---- */

bool sl_durable_begin(sl_execution *execution) {
    sl_execution_options *options = &execution->options;
    sl_error *error = &execution->error;
    sl_durable *durable = execution->durable = calloc(1, sizeof *durable);
    if (!durable)
        return sl_error_no_memory(error);
    sl_ctx_init_frozen(&durable->cx, &execution->host->workspace);

    /* An operation's id comes from its offset, so the text that is hashed is the one that runs. */
    sl_write_with_line_feeds(&durable->source, options->source.text);
    if (durable->source.failed)
        return sl_error_no_memory(error);
    options->source.text = sl_buf_str(&durable->source);
    durable->identity.language = SL_RUNLET;
    sl_sha256_in_hex(options->source.text, durable->identity.program_sha256);

    if (!sl_secrets_add_servers(error, &durable->secrets, &execution->host->config->servers))
        return false;
    const char *path = options->journaling.path;
    return !options->journaling.resumes ||
           (sl_journaling_open(error, path, &durable->identity, &durable->journal) &&
            (restore_setup(execution) || sl_journaling_refuse(error, path)));
}

void sl_durable_free(sl_durable *durable) {
    if (!durable)
        return;
    sl_journal_close(durable->journal);
    sl_secrets_free(&durable->secrets);
    sl_buf_free(&durable->source);
    sl_ctx_destroy(&durable->cx);
    free(durable);
}
