#include "base/arena.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/pages.h"

enum {
    FIRST_BLOCK_BYTES = 4096,
    LARGEST_BLOCK_BYTES = 8 << 20
};

typedef struct sl_arena_block {
    struct sl_arena_block *older;
    char bytes[];
} sl_arena_block;

void sl_arena_free(sl_arena *arena) {
    for (sl_arena_block *block = arena->blocks, *older; block; block = older) {
        older = block->older;
        free(block);
    }
    *arena = (sl_arena){0};
}

void *sl_arena_take_slow(sl_arena *arena, size_t size) {
    size_t usual = arena->reserved_bytes + FIRST_BLOCK_BYTES;
    if (usual > LARGEST_BLOCK_BYTES)
        usual = LARGEST_BLOCK_BYTES;
    size = size < SIZE_MAX / 2 ? (size + 7) & ~(size_t)7 : SIZE_MAX / 2;
    /* A large request gets a block of its own, so that the open block's room is not lost. */
    bool alone = size > usual / 2;
    size_t block_bytes = alone ? sizeof(sl_arena_block) + size : usual;
    sl_arena_block *block = sl_pages_alloc(block_bytes);
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    block->older = arena->blocks;
    arena->blocks = block;
    arena->reserved_bytes += block_bytes;
    if (!alone) {
        arena->next = block->bytes + size;
        arena->end = (char *)block + block_bytes;
    }
    return block->bytes;
}

char *sl_arena_copy(sl_arena *arena, sl_str text) {
    char *copy = sl_arena_take(arena, text.length + 1);
    if (!copy)
        return NULL;
    if (text.length > 0)
        memcpy(copy, text.bytes, text.length);
    copy[text.length] = '\0';
    return copy;
}

char *sl_arena_vprintf(sl_arena *arena, const char *format, va_list arguments) {
    va_list measured;
    va_copy(measured, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, measured) + 1;
    va_end(measured);
    char *text = sl_arena_take(arena, size);
    if (text)
        (void)vsnprintf(text, size, format, arguments);
    return text;
}

char *sl_arena_printf(sl_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = sl_arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

bool sl_arena_grow(sl_arena *arena, void *items_pointer, uint32_t *capacity, size_t item_size) {
    uint32_t larger = *capacity ? *capacity * 2 : 2;
    void *old, *items = larger > *capacity ? sl_arena_take(arena, larger * item_size) : NULL;
    if (!items) {
        arena->failed = true;
        return false;
    }
    memcpy(&old, items_pointer, sizeof old);
    if (*capacity > 0)
        memcpy(items, old, *capacity * item_size);
    memcpy(items_pointer, &items, sizeof items);
    *capacity = larger;
    return true;
}
