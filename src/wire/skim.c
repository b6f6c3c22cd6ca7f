#include "wire/skim.h"

enum {
    OUTLINE_STRING_BYTES = 128
};

static inline void step(sl_skim_place *place, char byte) {
    if (place->is_escaped)
        place->is_escaped = false;
    else if (byte == '"')
        place->is_in_string = !place->is_in_string;
    else if (place->is_in_string)
        place->is_escaped = byte == '\\';
    else if (byte == '{' || byte == '[')
        place->depth++;
    else if ((byte == '}' || byte == ']') && place->depth > 0)
        place->depth--;
}

static bool is_blank(char byte) {
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

sl_str sl_skim_trim(sl_str text) {
    while (text.length > 0 && is_blank(text.bytes[0]))
        text = (sl_str){text.bytes + 1, text.length - 1};
    while (text.length > 0 && is_blank(text.bytes[text.length - 1]))
        text.length--;
    return text;
}

sl_str sl_skim_items(sl_str raw) {
    if (!sl_skim_opens_with(raw, '[') || raw.bytes[raw.length - 1] != ']')
        return SL_STR("");
    return sl_skim_trim((sl_str){raw.bytes + 1, raw.length - 2});
}

bool sl_skim_next(sl_str *items, sl_str *item) {
    if (items->length == 0)
        return false;
    sl_skim_place place = {0};
    size_t length = 0;
    for (; length < items->length; length++) {
        char byte = items->bytes[length];
        if (byte == ',' && place.depth == 0 && !place.is_in_string)
            break;
        step(&place, byte);
    }
    *item = sl_skim_trim((sl_str){items->bytes, length});
    size_t used = length + (length < items->length);
    *items = (sl_str){items->bytes + used, items->length - used};
    return true;
}

void sl_outline_add(sl_outline *outline, sl_str piece) {
    sl_skim_place place = outline->place;
    for (size_t i = 0; i < piece.length; i++) {
        sl_skim_place before = place;
        step(&place, piece.bytes[i]);
        if (before.depth > 1 && place.depth > 1)
            continue;
        bool is_string_content = before.is_in_string && place.is_in_string;
        outline->string_length = is_string_content ? outline->string_length + 1 : 0;
        /* A backslash and the byte after it are kept or cut together. */
        if (!before.is_escaped)
            outline->is_cutting = outline->string_length > OUTLINE_STRING_BYTES;
        if (!outline->is_cutting && outline->length < SL_OUTLINE_SIZE)
            outline->text[outline->length++] = piece.bytes[i];
    }
    outline->place = place;
}
