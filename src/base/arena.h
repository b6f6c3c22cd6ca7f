/* arena.h: memory for things that die together. A zeroed sl_arena is empty and ready.
 * Allocation gives NULL when the system has no more, and `failed` then stays set. */
#ifndef SL_BASE_ARENA_H
#define SL_BASE_ARENA_H

#include <stdarg.h>

#include "base/str.h"

typedef struct sl_arena {
    char *next, *end;
    struct sl_arena_block *blocks;
    size_t reserved_bytes;
    bool failed;
} sl_arena;

void sl_arena_free(sl_arena *arena);
void *sl_arena_take_slow(sl_arena *arena, size_t size);

/* Not zeroed; aligned to 8 bytes. */
static inline void *sl_arena_take(sl_arena *arena, size_t size) {
    /* The room left is a multiple of 8, so a size below it still fits once rounded up. */
    if (SL_UNLIKELY(size >= (uintptr_t)arena->end - (uintptr_t)arena->next))
        return sl_arena_take_slow(arena, size);
    void *memory = arena->next;
    arena->next += (size + 7) & ~(size_t)7;
    return memory;
}

static inline void *sl_arena_zeroed(sl_arena *arena, size_t size) {
    void *memory = sl_arena_take(arena, size);
    return memory ? memset(memory, 0, size) : NULL;
}

#define SL_NEW(arena, type) ((type *)sl_arena_zeroed(arena, sizeof(type)))
#define SL_NEW_ARRAY(arena, type, count) ((type *)sl_arena_zeroed(arena, sizeof(type) * (count)))

/* Both results end in NUL. */
char *sl_arena_copy(sl_arena *arena, sl_str text);
SL_PRINTF(2, 3) char *sl_arena_printf(sl_arena *arena, const char *format, ...);
SL_PRINTF(2, 0) char *sl_arena_vprintf(sl_arena *arena, const char *format, va_list arguments);

/* A growing array in an arena. A zeroed one is empty. */
#define SL_VEC(type)                                                                               \
    struct {                                                                                       \
        type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }

/* Appends the last argument; false when out of memory. Evaluates `vec` more than once. */
#define SL_PUSH(arena, vec, ...)                                                                   \
    (((vec)->count < (vec)->capacity ||                                                            \
      sl_arena_grow(arena, &(vec)->items, &(vec)->capacity, sizeof *(vec)->items)) &&              \
     ((vec)->items[(vec)->count] = (__VA_ARGS__), ++(vec)->count))

bool sl_arena_grow(sl_arena *arena, void *items_pointer, uint32_t *capacity, size_t item_size);

#endif
