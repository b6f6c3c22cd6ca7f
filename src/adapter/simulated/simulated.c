#include "adapter/simulated/simulated.h"

#include <stdio.h>

#include "base/table.h"
#include "os/file.h"
#include "os/sink.h"
#include "value/json.h"
#include "value/members.h"
#include "wire/lines.h"

struct sl_simulated {
    sl_tool tool;
    sl_simulated_options options;
    size_t entry_count;
    sl_arena arena;
    sl_table receipts; /* an sl_str for each key, if the world is idempotent */
    int fd;            /* of the world's file; -1 if it has none */
    bool is_mid_line;  /* the file ends in a line that was cut short */
};

static bool keep_text(sl_arena *arena, sl_str *text) {
    text->bytes = sl_arena_copy(arena, *text);
    return text->bytes;
}

/* False when out of memory. Of entries with one key, the first is the one that answers. */
static bool add_entry(sl_simulated *world, sl_str key, sl_str receipt) {
    if (world->options.is_idempotent && !sl_table_get(&world->receipts, key)) {
        sl_str *kept = SL_NEW(&world->arena, sl_str);
        if (!kept || !keep_text(&world->arena, &key) || !keep_text(&world->arena, &receipt))
            return false;
        void **slot = sl_table_slot(&world->arena, &world->receipts, key);
        if (!slot)
            return false;
        *kept = receipt;
        *slot = kept;
    }
    world->entry_count++;
    return true;
}

/* ---- The world's file. ---- */

/* A line that is no entry is passed over. */
static bool read_entry(sl_ctx *cx, sl_simulated *world, sl_str line) {
    sl_value entry;
    if (!sl_json_read(cx, line, SL_JSON_PADDED, &entry))
        return sl_fault_is_catchable(cx->error.fault);
    sl_str key = sl_member_text(entry, "key"), receipt = sl_member_text(entry, "receipt");
    bool ok = !key.bytes || !receipt.bytes || add_entry(world, key, receipt) ||
              sl_error_no_memory(&cx->error);
    sl_release(cx, entry);
    return ok;
}

static bool read_world(sl_error *error, sl_workspace *workspace, sl_simulated *world) {
    sl_file file;
    if (!sl_file_read(error, world->options.world, &file))
        return false;
    sl_str rest = file.text, line;
    world->is_mid_line = rest.length > 0 && rest.bytes[rest.length - 1] != '\n';
    sl_lines lines = {.limit = SIZE_MAX};
    sl_ctx cx;
    sl_ctx_init(&cx, workspace);
    bool ok = true;
    while (ok && sl_lines_next(&lines, &rest, true, &line) != SL_LINE_NONE)
        ok = read_entry(&cx, world, line);
    if (!ok)
        *error = cx.error;
    sl_ctx_destroy(&cx);
    sl_file_free(&file);
    return ok;
}

static bool append_line(sl_ctx *cx, sl_simulated *world, sl_buf *line) {
    sl_buf_add_char(line, '\n');
    if (line->failed)
        return sl_error_no_memory(&cx->error);
    int code = sl_sink_write(world->fd, sl_buf_str(line));
    world->is_mid_line = code != 0;
    if (code == 0)
        code = sl_sink_sync(world->fd);
    return code == 0 ||
           sl_fail(cx, SL_FAULT_ACTION, "cannot write the simulated world: %s", strerror(code));
}

static bool write_entry(sl_call *call, sl_simulated *world, sl_str receipt) {
    sl_value action = call->arguments[0], entry = {0};
    sl_buf line = {0};
    sl_buf_add_cstr(&line, world->is_mid_line ? "\n" : "");
    bool ok = sl_object_of(call->cx,
                           SL_MEMBERS({"key", .text = call->key}, {"receipt", .text = receipt},
                                      {"capability", sl_member_value(action, "capability")},
                                      {"method", sl_member_value(action, "method")},
                                      {"args", sl_member_value(action, "args")}),
                           &entry) &&
              sl_json_write(call->cx, &line, entry) && append_line(call->cx, world, &line);
    sl_release(call->cx, entry);
    sl_buf_free(&line);
    return ok;
}

/* ---- Actions. ---- */

/* The value has JSON, which bounds its depth and its size. False is a fault. */
static bool find_string(sl_ctx *cx, const sl_value *values, size_t count, sl_str wanted,
                        bool *found) {
    bool ok = true;
    for (const sl_value *value = values; ok && !*found && value < values + count; value++) {
        sl_entries entries;
        if (sl_is_string(*value)) {
            *found = sl_str_equal(sl_string_of(value), wanted);
        } else if (sl_is_list(*value)) {
            ok = find_string(cx, sl_list_items(*value), sl_length(*value), wanted, found);
        } else if (sl_is_object(*value)) {
            if (!sl_entries_open(cx, *value, &entries))
                return false;
            ok = find_string(cx, entries.values, entries.count, wanted, found);
            sl_entries_close(cx, &entries);
        }
    }
    return ok;
}

static bool is_told_to_fail(sl_call *call, const sl_simulated *world, bool *fails) {
    sl_str capability = sl_member_text(call->arguments[0], "capability");
    sl_value args = sl_member_value(call->arguments[0], "args");
    for (size_t i = 0; i < world->options.failure_count; i++) {
        const sl_simulated_failure *failure = &world->options.failures[i];
        if (sl_str_equal(failure->capability, capability) &&
            !find_string(call->cx, &args, 1, failure->when_arg, fails))
            return false;
    }
    return true;
}

static bool give_receipt(sl_call *call, sl_str receipt) {
    sl_value result;
    if (!sl_object_of(call->cx, SL_MEMBERS({"receipt", .text = receipt}), &result))
        return false;
    sl_call_succeed(call, result);
    return true;
}

/* False is a fault, with the call unanswered. */
static bool answer(sl_call *call, sl_simulated *world) {
    const sl_str *known = sl_table_get(&world->receipts, call->key);
    if (known)
        return give_receipt(call, *known);
    bool fails = false;
    if (!is_told_to_fail(call, world, &fails))
        return false;
    if (fails) {
        sl_call_fail(call, SL_STR("SIMULATED"),
                     SL_STR("a simulated failure, as adapters.simulated.fail asks"), false, 0);
        return true;
    }
    char room[SL_NUMBER_TEXT_SIZE];
    sl_str receipt = {room, (size_t)snprintf(room, sizeof room, "sim-%zu", world->entry_count + 1)};
    return (world->fd < 0 || write_entry(call, world, receipt)) &&
           (add_entry(world, call->key, receipt) || sl_error_no_memory(&call->cx->error)) &&
           give_receipt(call, receipt);
}

static void start(sl_call *call) {
    if (!answer(call, SL_CONTAINER_OF(call->tool, sl_simulated, tool)))
        sl_call_fault(call);
}

bool sl_simulated_open(sl_error *error, sl_workspace *workspace,
                       const sl_simulated_options *options, sl_simulated **out) {
    static const sl_adapter adapter = {.start = start};
    sl_simulated *world = malloc(sizeof *world);
    if (!world)
        return sl_error_no_memory(error);
    sl_effect_class effect = options->is_idempotent ? SL_EFFECT_IDEMPOTENT : SL_EFFECT_UNSAFE;
    *world = (sl_simulated){
        {SL_STR("simulated"), .effect = effect, .adapter = &adapter}, *options, .fd = -1};
    if (options->world && !(sl_sink_open(error, options->world, SL_SINK_APPEND, &world->fd) &&
                            read_world(error, workspace, world))) {
        sl_simulated_close(world);
        return false;
    }
    *out = world;
    return true;
}

sl_tool *sl_simulated_tool(sl_simulated *simulated) {
    return &simulated->tool;
}

void sl_simulated_close(sl_simulated *simulated) {
    if (!simulated)
        return;
    sl_sink_close(simulated->fd);
    sl_arena_free(&simulated->arena);
    free(simulated);
}
