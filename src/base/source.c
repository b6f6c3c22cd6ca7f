#include "base/source.h"

#include <unistr.h>

uint32_t sl_source_read(const sl_source *source, uint32_t offset, uint32_t *character) {
    const uint8_t *bytes = (const uint8_t *)source->text.bytes + offset;
    *character = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    int size = u8_mbtoucr(character, bytes, source->text.length - offset);
    if (size > 0)
        return (uint32_t)size;
    *character = SL_NOT_UTF8;
    return 1;
}

sl_position sl_source_seek(const sl_source *source, sl_source_cursor *cursor, uint32_t offset) {
    if (cursor->position.line == 0 || offset < cursor->offset)
        *cursor = (sl_source_cursor){sl_source_start(source), {1, 1}};
    while (cursor->offset < offset && cursor->offset < source->text.length) {
        uint32_t character;
        cursor->offset += sl_source_read(source, cursor->offset, &character);
        if (character == '\n')
            cursor->position = (sl_position){cursor->position.line + 1, 1};
        else
            cursor->position.column++;
    }
    return cursor->position;
}

sl_position sl_source_position(const sl_source *source, uint32_t offset) {
    sl_source_cursor cursor = {0};
    return sl_source_seek(source, &cursor, offset);
}
