#include "host/staal/inner.h"

#include "host/staal/tool_run.h"
#include "staal/core/actions.h"
#include "value/json.h"

enum {
    RUNS_AT_ONCE = 16 /* of one tool, since each has its own journal and connections */
};

static void on_end(void *data, sl_status status, sl_str text) {
    sl_call *call = data;
    sl_value result;
    text.length -= sl_str_ends_with(text, SL_STR("\n"));
    if (status == SL_STATUS_STOPPED)
        sl_call_lose(call, text, true);
    else if (status == SL_STATUS_ERROR)
        sl_call_refuse(call, text);
    else if (status != SL_STATUS_DONE)
        sl_call_fail(call, SL_STR("TOOL_ERROR"), text, false, 0);
    else if (sl_json_read(call->cx, text, 0, &result))
        sl_call_succeed(call, result);
    else
        sl_call_fault(call);
}

static void start(sl_call *call) {
    sl_buf inputs = {0};
    if (!sl_json_write(call->cx, &inputs,
                       call->argument_count > 0 ? call->arguments[0] : sl_empty_object()) ||
        (!(call->adapter_data.pointer = st_tool_run_start(
               &(st_tool_call){call->tool->owner, sl_buf_str(&inputs), call->key, on_end, call})) &&
         !sl_error_no_memory(&call->cx->error)))
        sl_call_fault_unsent(call);
    sl_buf_free(&inputs);
}

static void abandon(sl_call *call, bool notify) {
    (void)notify;
    st_tool_run_detach(call->adapter_data.pointer);
}

/* A quota or a `once` makes each call count, and a model's answer costs money. */
static bool only_reads(const st_tool *tool) {
    const st_function *entry = tool->plan.entry;
    for (size_t i = 0; i < entry->parameters.count; i++) {
        const st_type *type = entry->parameters.items[i]->type;
        if (type->kind == ST_TYPE_CAPABILITY && (!type->own || type->own->effect != SL_EFFECT_PURE))
            return false;
    }
    return !entry->reaches_model && tool->quota.window.length_ms == 0 && !tool->once_by.head;
}

bool st_toolbox_list(sl_error *error, st_toolbox *box, const sl_mcp_settings *settings,
                     sl_mcp_listing *listing) {
    static const sl_adapter adapter = {sl_mcp_describe, start, abandon};
    sl_buf page = {0};
    sl_str cursor;
    sl_buf_add_cstr(&page, "{\"tools\":[");
    for (size_t i = 0; i < box->tool_count; i++) {
        sl_buf_printf(&page, "%s{\"name\":\"%s\",\"description\":", i > 0 ? "," : "",
                      box->tools[i].name);
        sl_json_write_string(&page, box->tools[i].description);
        sl_buf_add_char(&page, ',');
        st_tool_write_declaration(&box->tools[i], false, &page);
        sl_buf_add_char(&page, '}');
    }
    sl_buf_add_cstr(&page, "]}");
    bool ok = !page.failed && sl_mcp_listing_add_page(listing, sl_buf_str(&page), &cursor) &&
              sl_mcp_listing_spell(listing, settings);
    sl_buf_free(&page);
    for (size_t i = 0; ok && i < listing->tools.count; i++) {
        sl_mcp_tool *listed = &listing->tools.items[i];
        listed->is_annotated = true;
        listed->writes_go_alone = false;
        listed->tool.effect = only_reads(&box->tools[i]) ? SL_EFFECT_PURE : SL_EFFECT_RECOVERABLE;
        listed->tool.timeout_ms = 0;
        listed->tool.concurrency = RUNS_AT_ONCE;
        listed->tool.adapter = &adapter;
        listed->tool.owner = &box->tools[i];
    }
    return ok || sl_error_no_memory(error);
}
