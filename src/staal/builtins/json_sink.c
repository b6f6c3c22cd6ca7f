#include "staal/builtins/json_sink.h"

#include "staal/builtins/functions.h"
#include "value/text.h"

/* ---- Making text. A comma follows every value, and the last is taken back. ---- */

static inline bool end_value(st_sink *sink) {
    sl_buf_add_char(&sink->text, ',');
    return SL_LIKELY(sink->text.length <= ST_TEXT_MAX + 1) ||
           st_text_fits(sink->cx, "json", sink->text.length - 1);
}

/* ---- Making a value. ---- */

/* Takes the value. */
static bool push(st_sink *sink, sl_buf *stack, sl_value value) {
    if (!sl_spend(sink->cx, SL_STEPS_PER_VISIT) || !sl_can_hold(sink->cx, stack->length) ||
        !(sl_buf_reserve(stack, sizeof value) || sl_error_no_memory(&sink->cx->error))) {
        sl_release(sink->cx, value);
        return false;
    }
    memcpy(stack->bytes + stack->length, &value, sizeof value);
    stack->length += sizeof value;
    return true;
}

static bool push_string(st_sink *sink, sl_buf *stack, sl_str text) {
    sl_value string;
    return sl_string_new(sink->cx, text, &string) && push(sink, stack, string);
}

/* The caller owns them, and they lie there until the next push. */
static const sl_value *pop(sl_buf *stack, size_t count) {
    stack->length -= count * sizeof(sl_value);
    return count > 0 ? (const sl_value *)(const void *)(stack->bytes + stack->length) : NULL;
}

static void drop(sl_ctx *cx, sl_buf *stack, size_t count) {
    while (count-- > 0)
        sl_release(cx, *pop(stack, 1));
}

static void free_stack(sl_ctx *cx, sl_buf *stack) {
    drop(cx, stack, stack->length / sizeof(sl_value));
    sl_buf_free(stack);
}

static bool take_object(st_sink *sink, size_t count, sl_value *out) {
    const sl_value *keys = pop(&sink->keys, count);
    bool ok = sl_object_take(sink->cx, keys, pop(&sink->values, count), count, out);
    for (size_t i = 0; i < count; i++)
        sl_release(sink->cx, keys[i]);
    return ok;
}

/* ---- Either. ---- */

void st_sink_begin(st_sink *sink, sl_ctx *cx, bool makes_text) {
    *sink = (st_sink){.cx = cx, .makes_text = makes_text, .output = {cx, &sink->text}};
}

bool st_sink_end(st_sink *sink, bool ok, sl_value *out) {
    if (sink->makes_text) {
        ok = sl_output_finish(&sink->output, ok) &&
             sl_string_new(sink->cx, (sl_str){sink->text.bytes, sink->text.length - 1}, out);
        sl_buf_free(&sink->text);
        return ok;
    }
    if (ok)
        *out = *pop(&sink->values, 1);
    free_stack(sink->cx, &sink->keys);
    free_stack(sink->cx, &sink->values);
    return ok;
}

bool st_sink_value(st_sink *sink, const sl_value *json) {
    return sink->makes_text ? sl_output_value(&sink->output, json, sink->depth) && end_value(sink)
                            : push(sink, &sink->values, sl_retain(*json));
}

bool st_sink_string(st_sink *sink, sl_str text) {
    if (text.length <= SL_SHORT_MAX)
        return st_sink_value(sink, (sl_value[]){sl_short(text)});
    return sink->makes_text ? sl_output_string(&sink->output, text) && end_value(sink)
                            : push_string(sink, &sink->values, text);
}

bool st_sink_open(st_sink *sink, char bracket) {
    if (sink->makes_text)
        sl_buf_add_char(&sink->text, bracket);
    return sl_output_enter(&sink->output, sink->depth++) && sl_spend(sink->cx, SL_STEPS_PER_VISIT);
}

bool st_sink_key(st_sink *sink, const sl_value *key) {
    if (!sink->makes_text)
        return push(sink, &sink->keys, sl_retain(*key));
    bool ok = sl_output_value(&sink->output, key, sink->depth);
    sl_buf_add_char(&sink->text, ':');
    return ok;
}

bool st_sink_name(st_sink *sink, sl_str identifier) {
    if (!sink->makes_text)
        return push_string(sink, &sink->keys, identifier);
    sl_buf *text = &sink->text;
    if (!sl_buf_reserve(text, identifier.length + 3))
        return sl_error_no_memory(&sink->cx->error);
    text->bytes[text->length] = '"';
    char *end = sl_text_copy(text->bytes + text->length + 1, identifier);
    end[0] = '"';
    end[1] = ':';
    text->length += identifier.length + 3;
    return true;
}

bool st_sink_close(st_sink *sink, char bracket, size_t count) {
    sink->depth--;
    if (sink->makes_text) {
        sink->text.length -= count > 0 && !sink->text.failed;
        sl_buf_add_char(&sink->text, bracket);
        return end_value(sink);
    }
    sl_value container;
    return (bracket == ']' ? sl_list_take(sink->cx, pop(&sink->values, count), count, &container)
                           : take_object(sink, count, &container)) &&
           push(sink, &sink->values, container);
}
