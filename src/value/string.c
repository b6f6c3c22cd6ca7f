/* string.c: making and growing Strings and Bytes, and finding code points in them. */
#include "value/storage.h"

#define HIGH_BITS 0x8080808080808080U

/* A text this long is worth remembering a place in. */
enum {
    CURSOR_MIN_BYTES = 128
};

static uint64_t word_at(const char *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* `text` has at least 8 bytes. */
static uint64_t ascii_flag(sl_str text) {
    uint64_t seen = word_at(text.bytes + text.length - 8);
    for (size_t at = 0; at + 8 < text.length; at += 8)
        seen |= word_at(text.bytes + at);
    return seen & HIGH_BITS ? 0 : SL_FLAG_ASCII;
}

static sl_value view(const sl_ctx *cx, uint64_t tag_and_flags, sl_string *storage) {
    return sl_tagged(tag_and_flags | cx->counted | (uint64_t)storage->used << SL_LENGTH_SHIFT,
                     (uintptr_t)storage);
}

static sl_string *storage_new(sl_ctx *cx, sl_str start, size_t capacity) {
    if (!sl_length_fits(cx, capacity) || !sl_spend_bytes(cx, start.length))
        return NULL;
    sl_string *storage = sl_alloc(cx, sl_string_size(capacity));
    if (storage) {
        *storage = (sl_string){1, (uint32_t)start.length, (uint32_t)capacity};
        memcpy(storage->bytes, start.bytes, start.length);
    }
    return storage;
}

bool sl_long_string_new(sl_ctx *cx, sl_str text, sl_value *out) {
    sl_string *storage = storage_new(cx, text, text.length);
    if (storage)
        *out = view(cx, SL_TAG_LONG | ascii_flag(text), storage);
    return storage;
}

bool sl_bytes_new(sl_ctx *cx, sl_str bytes, sl_value *out) {
    sl_string *storage = storage_new(cx, bytes.length ? bytes : SL_STR(""), bytes.length);
    if (storage)
        *out = view(cx, SL_TAG_BYTES, storage);
    return storage;
}

char *sl_string_open(sl_ctx *cx, size_t capacity, sl_value *out) {
    if (capacity <= SL_SHORT_MAX) {
        *out = sl_short(SL_STR(""));
        return (char *)out + 1;
    }
    sl_string *storage = storage_new(cx, SL_STR(""), capacity);
    if (!storage)
        return NULL;
    *out = view(cx, SL_TAG_LONG, storage);
    return storage->bytes;
}

void sl_string_close(sl_ctx *cx, sl_value *out, size_t length) {
    sl_str text = {sl_string_of(out).bytes, length};
    if (length <= SL_SHORT_MAX) {
        sl_assign(cx, out, sl_short(text));
    } else {
        out->as.string->used = (uint32_t)length;
        *out = view(cx, SL_TAG_LONG | ascii_flag(text), out->as.string);
    }
}

/* Both are short, and so is the result. Their padding is zeros, so the words can be combined. */
static sl_value join_short(sl_value left, sl_value right) {
    __extension__ typedef unsigned __int128 words;
    unsigned left_length = left.head & SL_SHORT_MAX, right_length = right.head & SL_SHORT_MAX;
    words added = ((words)right.as.bits << 64 | (right.head & ~(uint64_t)0xFF)) << 8 * left_length;
    return sl_tagged((left.head + right_length) | (uint64_t)added,
                     left.as.bits | (uint64_t)(added >> 64));
}

static uint64_t joined_tag(sl_value a, sl_value b) {
    return SL_TAG_LONG | (sl_string_is_ascii(a) && sl_string_is_ascii(b) ? SL_FLAG_ASCII : 0);
}

bool sl_string_append(sl_ctx *cx, sl_value *string, sl_value suffix) {
    enum {
        LEAST_CAPACITY = 64 - sizeof(sl_string)
    };
    sl_value old = *string;
    sl_str start = sl_string_of(string), added = sl_string_of(&suffix);
    size_t length = start.length + added.length;
    if (length <= SL_SHORT_MAX) {
        *string = join_short(old, suffix);
        return true;
    }
    if (added.length == 0)
        return true;
    if (!sl_length_fits(cx, length) || !sl_spend_bytes(cx, added.length))
        return false;

    sl_string *storage = old.as.string;
    bool is_longest = !sl_is_short(old) && sl_is_writable(cx, old) && storage->used == start.length;
    bool in_place = is_longest && length <= storage->capacity;
    if (!in_place) {
        size_t capacity = is_longest ? sl_capacity_for(cx, length, 1) : length;
        storage = storage_new(cx, start, capacity > LEAST_CAPACITY ? capacity : LEAST_CAPACITY);
        if (!storage)
            return false;
    }
    char *end = storage->bytes + start.length;
    if (sl_is_short(suffix) && storage->capacity - start.length >= SL_SHORT_MAX)
        memcpy(end, added.bytes, SL_SHORT_MAX); /* a fixed size needs no call */
    else
        memcpy(end, added.bytes, added.length);
    storage->used = (uint32_t)length;
    *string = view(cx, joined_tag(old, suffix), storage);
    if (!in_place)
        sl_release(cx, old);
    return true;
}

bool sl_string_prepend(sl_ctx *cx, sl_value *string, sl_value prefix) {
    sl_value old = *string;
    sl_str end = sl_string_of(&old), added = sl_string_of(&prefix);
    size_t length = added.length + end.length;
    if (!sl_length_fits(cx, length) || !sl_spend_bytes(cx, added.length))
        return false;

    sl_string *storage = old.as.string;
    bool is_longest = sl_is_writable_backward(cx, old) && storage->used == end.length;
    bool in_place = is_longest && length <= storage->capacity;
    if (!in_place) {
        size_t capacity = is_longest ? sl_capacity_for(cx, length, 1) : length;
        storage = sl_spend_bytes(cx, length) ? storage_new(cx, SL_STR(""), capacity) : NULL;
        if (!storage)
            return false;
        memcpy(storage->bytes + capacity - end.length, end.bytes, end.length);
    }
    memcpy(storage->bytes + storage->capacity - length, added.bytes, added.length);
    storage->used = (uint32_t)length;
    *string = view(cx, joined_tag(old, prefix) | SL_FLAG_BACKWARD, storage);
    if (!in_place)
        sl_release(cx, old);
    return true;
}

static bool continues(char byte) {
    return (byte & 0xC0) == 0x80;
}

static size_t starts_in_word(uint64_t word) {
    uint64_t continuations = (word & ~(word << 1) & HIGH_BITS) >> 7;
    return 8 - (continuations * 0x0101010101010101U >> 56);
}

static size_t count_code_points(sl_str text) {
    size_t count = 0, at = 0;
    for (; at + 8 <= text.length; at += 8)
        count += starts_in_word(word_at(text.bytes + at));
    for (; at < text.length; at++)
        count += !continues(text.bytes[at]);
    return count;
}

/* The offset `distance` code points after the one at `offset`. */
static size_t walk_forward(sl_str text, size_t offset, size_t distance) {
    for (; distance >= 8 && offset + 8 <= text.length; offset += 8)
        distance -= starts_in_word(word_at(text.bytes + offset));
    for (; offset < text.length; offset++)
        if (!continues(text.bytes[offset]) && distance-- == 0)
            break;
    return offset;
}

static size_t walk_back(sl_str text, size_t offset, size_t distance) {
    while (distance > 0)
        distance -= !continues(text.bytes[--offset]);
    return offset;
}

/* Points the context's cursor at this text. A text that has only grown is not counted again. */
static struct sl_text_cursor *cursor_on(sl_ctx *cx, sl_value string) {
    struct sl_text_cursor *cursor = &cx->cursor;
    size_t counted = sl_length(cursor->text);
    sl_str text = sl_string_of(&string);
    if (counted == 0 || counted > text.length || sl_string_of(&cursor->text).bytes != text.bytes)
        counted = cursor->count = cursor->index = cursor->offset = 0;
    sl_str rest = {text.bytes + counted, text.length - counted};
    cursor->count += count_code_points(rest);
    cx->steps_left -= (int64_t)(rest.length / SL_BYTES_PER_STEP);
    sl_assign(cx, &cursor->text, sl_retain(string));
    return cursor;
}

size_t sl_string_count(sl_ctx *cx, sl_value string) {
    sl_str text = sl_string_of(&string);
    if (sl_string_is_ascii(string))
        return text.length;
    return text.length < CURSOR_MIN_BYTES ? count_code_points(text) : cursor_on(cx, string)->count;
}

size_t sl_string_offset(sl_ctx *cx, sl_value string, size_t index) {
    if (sl_string_is_ascii(string))
        return index;
    sl_str text = sl_string_of(&string);
    if (text.length < CURSOR_MIN_BYTES)
        return walk_forward(text, 0, index);

    struct sl_text_cursor *cursor = cursor_on(cx, string);
    /* A place near either end leaves the cursor where it is. */
    if (index < CURSOR_MIN_BYTES)
        return walk_forward(text, 0, index);
    if (cursor->count - index < CURSOR_MIN_BYTES)
        return walk_back(text, text.length, cursor->count - index);
    size_t from = cursor->offset;
    if (index >= cursor->index) {
        cursor->offset = walk_forward(text, from, index - cursor->index);
        cx->steps_left -= (int64_t)((cursor->offset - from) / 8);
    } else {
        cursor->offset = walk_back(text, from, cursor->index - index);
        cx->steps_left -= (int64_t)(from - cursor->offset);
    }
    cursor->index = index;
    return cursor->offset;
}
