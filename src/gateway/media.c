#include "gateway/media.h"

#include "host/fields.h"
#include "value/json.h"
#include "value/members.h"

enum {
    BLOCKS_MAX = 20,
    TEXT_BYTES_MAX = 10000 /* a longer text stays in the result, where it can be cut */
};

typedef struct search {
    sl_ctx *cx;
    sl_str rest; /* of the JSON, after the last block */
    sl_buf *lean, *blocks;
    int64_t count;
} search;

/* A client refuses a whole answer for one block that is not well formed. */
static bool is_base64(sl_str text) {
    size_t length = text.length;
    for (int i = 0; i < 2 && length > 0 && text.bytes[length - 1] == '='; i++)
        length--;
    for (size_t at = 0; at < length; at++) {
        char letter = (char)(text.bytes[at] | 0x20), byte = text.bytes[at];
        if (!(letter >= 'a' && letter <= 'z') && !(byte >= '/' && byte <= '9') && byte != '+')
            return false;
    }
    return text.bytes && text.length % 4 == 0;
}

static bool is_one_of(sl_str type, const char *one, const char *other) {
    return sl_str_equal(type, sl_str_of(one)) || sl_str_equal(type, sl_str_of(other));
}

#define COPY(object, key)                                                                          \
    { key, .text = sl_member_text(object, key) }

/* Gives whether the value is a block. If so, *out has only the members that a client needs. */
static bool make_block(sl_ctx *cx, sl_value value, sl_value *out) {
    sl_str type = sl_member_text(value, "type");
    sl_value inner = sl_member_value(value, "resource");
    sl_str text = sl_member_text(inner, "text"), blob = sl_member_text(inner, "blob");
    if (is_one_of(type, "image", "audio"))
        return sl_member_text(value, "mimeType").bytes &&
               is_base64(sl_member_text(value, "data")) &&
               sl_object_of(
                   cx,
                   SL_MEMBERS(COPY(value, "type"), COPY(value, "mimeType"), COPY(value, "data")),
                   out);
    if (sl_str_equal(type, SL_STR("resource_link")))
        return sl_member_text(value, "uri").bytes && sl_member_text(value, "name").bytes &&
               sl_object_of(cx,
                            SL_MEMBERS(COPY(value, "type"), COPY(value, "uri"), COPY(value, "name"),
                                       COPY(value, "description"), COPY(value, "mimeType")),
                            out);
    return sl_str_equal(type, SL_STR("resource")) && sl_member_text(inner, "uri").bytes &&
           (text.bytes ? text.length <= TEXT_BYTES_MAX : is_base64(blob)) &&
           sl_object_of(
               cx,
               SL_MEMBERS(COPY(inner, "uri"), COPY(inner, "mimeType"),
                          {text.bytes ? "text" : "blob", .text = text.bytes ? text : blob}),
               &inner) &&
           sl_object_of(cx, SL_MEMBERS(COPY(value, "type"), {"resource", inner}), out);
}

/* The walk is in the order of the text, where a string's quotes are escaped. So the first place
 * that spells the value is its own. */
static void detach(search *s, sl_value value, sl_value block) {
    sl_buf json = {0};
    sl_value mark, named = sl_member_value(value, "resource");
    named = sl_is_object(named) ? named : value;
    const char *found = sl_json_write(s->cx, &json, value)
                            ? memmem(s->rest.bytes, s->rest.length, json.bytes, json.length)
                            : NULL;
    if (found &&
        sl_object_of(s->cx,
                     SL_MEMBERS({"attachment", sl_integer(s->count + 1)}, COPY(value, "type"),
                                COPY(named, "mimeType"), COPY(named, "uri")),
                     &mark)) {
        size_t before = (size_t)(found - s->rest.bytes);
        sl_buf_add(s->lean, (sl_str){s->rest.bytes, before});
        sl_buf_add_char(s->blocks, ',');
        s->lean->failed |=
            !sl_json_write(s->cx, s->lean, mark) || !sl_json_write(s->cx, s->blocks, block);
        s->rest = (sl_str){found + json.length, s->rest.length - before - json.length};
        s->count++;
    }
    sl_buf_free(&json);
}

static bool visit(void *data, const sl_path *path, const sl_value *value) {
    search *s = data;
    sl_value block;
    sl_error error;
    if (sl_is_list(*value))
        return sl_read_items(path, *value, visit, s);
    if (!sl_is_object(*value))
        return true;
    if (!make_block(s->cx, *value, &block))
        return sl_read_entries(&(sl_reader){s->cx, &error}, path, *value, visit, s);
    detach(s, *value, block);
    return s->count < BLOCKS_MAX;
}

bool sl_media_detach(sl_ctx *cx, sl_str json, sl_buf *lean, sl_buf *blocks) {
    static const char *const signs[] = {"\"type\":\"image\"", "\"type\":\"audio\"",
                                        "\"type\":\"resource"};
    size_t sign = 0;
    while (sign < SL_COUNT(signs) &&
           !memmem(json.bytes, json.length, signs[sign], strlen(signs[sign])))
        sign++;
    sl_value value;
    search s = {cx, json, lean, blocks};
    if (sign < SL_COUNT(signs) && sl_json_read(cx, json, 0, &value))
        (void)visit(&s, NULL, &value);
    if (s.count > 0)
        sl_buf_add(lean, s.rest);
    return s.count > 0;
}
