#include "value/digest.h"

#include <nettle/base16.h>

#include "value/json.h"

enum {
    STEPS_PER_PART = 2 * SL_STEPS_PER_VISIT
};

void sl_digest_begin(sl_digest *digest) {
    sha256_init(digest);
}

void sl_digest_integer(sl_digest *digest, int64_t integer) {
    sha256_update(digest, sizeof integer, (const uint8_t *)&integer);
}

void sl_digest_text(sl_digest *digest, sl_str text) {
    sl_digest_integer(digest, (int64_t)text.length);
    if (text.length > 0)
        sha256_update(digest, text.length, (const uint8_t *)text.bytes);
}

void sl_digest_end(sl_digest *digest, unsigned char out[SL_DIGEST_SIZE]) {
    sha256_digest(digest, SL_DIGEST_SIZE, out);
}

static bool add_value(sl_ctx *cx, sl_digest *digest, sl_value value, unsigned depth);

static bool add_values(sl_ctx *cx, sl_digest *digest, const sl_value *values, size_t count,
                       unsigned depth) {
    if (depth > SL_JSON_WRITE_DEPTH)
        return true;
    sl_digest_integer(digest, (int64_t)count);
    for (size_t i = 0; i < count; i++)
        if (!add_value(cx, digest, values[i], depth))
            return false;
    return true;
}

static bool add_object(sl_ctx *cx, sl_digest *digest, sl_value object, unsigned depth) {
    sl_entries entries = {0};
    bool ok = sl_entries_open(cx, object, &entries) &&
              add_values(cx, digest, entries.keys, entries.count, depth) &&
              add_values(cx, digest, entries.values, entries.count, depth);
    sl_entries_close(cx, &entries);
    return ok;
}

static bool add_value(sl_ctx *cx, sl_digest *digest, sl_value value, unsigned depth) {
    if (!sl_spend(cx, STEPS_PER_PART))
        return false;
    sl_kind kind = sl_kind_of(value);
    bool is_wide = sl_tag_of(value) == SL_TAG_WIDE;
    sha256_update(digest, 1, &(uint8_t){is_wide ? SL_KIND_COUNT : kind});
    if (kind == SL_LIST)
        return add_values(cx, digest, sl_list_items(value), sl_length(value), depth + 1);
    if (kind == SL_OBJECT)
        return add_object(cx, digest, value, depth + 1);
    if (is_wide || kind == SL_STRING || kind == SL_BYTES) {
        sl_str text =
            is_wide ? (sl_str){value.as.wide->digits, value.as.wide->length} : sl_string_of(&value);
        sl_digest_text(digest, text);
        return sl_spend(cx, text.length / 2);
    }
    sl_digest_integer(digest, value.as.integer);
    return true;
}

bool sl_digest_value(sl_ctx *cx, sl_digest *digest, sl_value value) {
    return add_value(cx, digest, value, 0);
}

void sl_digest_end_in_hex(sl_digest *digest, char out[SL_SHA256_HEX_SIZE]) {
    unsigned char bytes[SL_DIGEST_SIZE];
    sl_digest_end(digest, bytes);
    base16_encode_update(out, sizeof bytes, bytes);
    out[SL_SHA256_HEX_SIZE - 1] = '\0';
}

void sl_sha256_in_hex(sl_str text, char out[SL_SHA256_HEX_SIZE]) {
    sl_digest digest;
    sl_digest_begin(&digest);
    sha256_update(&digest, text.length, (const uint8_t *)text.bytes);
    sl_digest_end_in_hex(&digest, out);
}
