#include "host/shapes.h"

#include "host/state/state.h"
#include "os/file.h"
#include "value/dict.h"
#include "value/text.h"

enum {
    SHAPE_BYTES = 600,
    DEPTH_MAX = 5,
    FIELDS_MAX = 60,
    NAME_BYTES_MAX = 40,
    NAME_DIGITS_MAX = 3,
    ALIKE_FIELDS = 3,
    SAVE_EVERY_US = 1000000
};

typedef struct sl_shape_hint {
    int64_t saved_us;
    bool is_saved;
    size_t length;
    char text[SHAPE_BYTES];
} hint;

/* ---- Writing one. ---- */

static void add(hint *out, sl_str text) {
    size_t room = SHAPE_BYTES - out->length, length = text.length < room ? text.length : room;
    sl_text_copy(out->text + out->length, (sl_str){text.bytes, length});
    out->length += length;
}

/* An id, an address or a path is a value, even where it serves as a key. */
static bool is_field_name(sl_str key) {
    size_t digits = 0;
    for (size_t i = 0; i < key.length && i < NAME_BYTES_MAX; i++) {
        char byte = key.bytes[i], letter = (char)(byte | ' ');
        if (byte >= '0' && byte <= '9' && i > 0)
            digits++;
        else if ((letter < 'a' || letter > 'z') && byte != '_')
            return false;
    }
    return key.length > 0 && key.length <= NAME_BYTES_MAX && digits <= NAME_DIGITS_MAX;
}

/* So are the keys of several Objects of one size. */
static bool is_map(sl_value object) {
    size_t count = sl_object_count(object), cursor = 0, alike = 0, size = 0;
    const sl_value *key, *value;
    while (count <= FIELDS_MAX && (value = sl_object_next(object, &cursor, &key))) {
        if (!is_field_name(sl_string_of(key)))
            return true;
        size = alike == 0 && sl_is_object(*value) ? sl_object_count(*value) : size;
        alike += sl_is_object(*value) && sl_object_count(*value) == size;
    }
    return count > FIELDS_MAX || (count >= ALIKE_FIELDS && alike == count);
}

static void write_shape(hint *out, sl_value value, unsigned depth);

static void write_object(hint *out, sl_value object, unsigned depth) {
    size_t cursor = 0;
    const sl_value *key, *value;
    if (is_map(object)) {
        add(out, SL_STR("Map<"));
        write_shape(out, *sl_object_next(object, &cursor, &key), depth);
        add(out, SL_STR(">"));
        return;
    }
    add(out, SL_STR("{"));
    for (size_t i = 0; out->length < SHAPE_BYTES && (value = sl_object_next(object, &cursor, &key));
         i++) {
        add(out, i > 0 ? SL_STR(", ") : SL_STR(" "));
        add(out, sl_string_of(key));
        add(out, SL_STR(": "));
        write_shape(out, *value, depth);
    }
    add(out, SL_STR(" }"));
}

static void write_shape(hint *out, sl_value value, unsigned depth) {
    if (depth < DEPTH_MAX && sl_is_object(value)) {
        write_object(out, value, depth + 1);
    } else if (depth < DEPTH_MAX && sl_is_list(value) && sl_length(value) > 0) {
        add(out, SL_STR("List<"));
        write_shape(out, sl_list_items(value)[0], depth + 1);
        add(out, SL_STR(">"));
    } else {
        add(out, sl_str_of(sl_kind_name(sl_kind_of(value))));
    }
}

/* ---- Keeping it. ---- */

static hint *hint_of(sl_tool *tool) {
    sl_mcp_tool *listed = SL_CONTAINER_OF(tool, sl_mcp_tool, tool);
    return listed->hint ? listed->hint : (listed->hint = SL_NEW(&listed->cx->arena, hint));
}

static const char *path_of(const sl_host *host, const sl_tool *tool, sl_file_name *room) {
    char name[SL_SHA256_HEX_SIZE];
    sl_sha256_in_hex(tool->name, name);
    return sl_state_path(&(sl_state){host->config->journals}, room, "shapes/%.32s", name);
}

void sl_shape_remember(const sl_host *host, sl_tool *tool, sl_value result) {
    hint *kept = hint_of(tool), fresh;
    fresh.length = 0;
    write_shape(&fresh, result, 0);
    sl_str text = {fresh.text, fresh.length};
    int64_t now_us = sl_loop_now_us(host->loop);
    if (!kept)
        return;
    if (!sl_str_equal(text, (sl_str){kept->text, kept->length})) {
        kept->length = 0;
        kept->is_saved = false;
        add(kept, text);
    }
    if (kept->is_saved || (kept->saved_us > 0 && now_us - kept->saved_us < SAVE_EVERY_US))
        return;
    sl_error error;
    sl_file_name room;
    kept->is_saved = true;
    kept->saved_us = now_us;
    (void)(sl_state_make_folder(&error, &(sl_state){host->config->journals}, "shapes") &&
           sl_file_replace(&error, path_of(host, tool, &room), text));
}

sl_str sl_shape_recall(const sl_host *host, sl_tool *tool) {
    hint *kept = sl_tool_signature(tool)->result->kind == SL_SCHEMA_ANY ? hint_of(tool) : NULL;
    sl_error error;
    sl_file_name room;
    sl_file file;
    if (kept && kept->length == 0 && sl_file_read(&error, path_of(host, tool, &room), &file)) {
        add(kept, file.text);
        kept->is_saved = true;
        sl_file_free(&file);
    }
    return kept ? (sl_str){kept->text, kept->length} : SL_STR("");
}
