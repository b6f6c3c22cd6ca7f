#include "adapter/mcp/names.h"

#include <stdlib.h>
#include <unictype.h>
#include <unistr.h>

#include "base/buf.h"
#include "base/table.h"

typedef struct path_speller {
    sl_arena *arena;
    sl_arena scratch;
    sl_table taken; /* from a path to the last number tried after it */
    sl_str server;
    sl_is_reserved *is_reserved;
    sl_buf path;
} path_speller;

/* A name that has to be respelt, and where its path goes. */
typedef struct misfit {
    sl_str name;
    sl_str *path;
} misfit;

/* Appends the nearest thing to `name` that a program can write. A tool's name may be several words
 * joined by dots. */
static void add_words(sl_buf *path, sl_str name, bool keeps_dots) {
    bool starts_word = true;
    for (size_t at = 0, width; at < name.length; at += width) {
        ucs4_t character;
        width = (size_t)u8_mbtouc(&character, (const uint8_t *)name.bytes + at, name.length - at);
        bool joins_words = character == '.' && keeps_dots && !starts_word && at + 1 < name.length;
        bool fits = uc_is_property_xid_continue(character);
        if (fits && starts_word && character != '_' && !uc_is_property_xid_start(character))
            sl_buf_add_char(path, '_');
        sl_buf_add(path, fits || joins_words ? (sl_str){name.bytes + at, width} : SL_STR("_"));
        starts_word = joins_words;
    }
    if (starts_word)
        sl_buf_add_char(path, '_');
}

/* Leaves the name's first choice in speller->path, and gives whether that is the name itself. */
static bool propose(path_speller *speller, sl_str name) {
    sl_buf *path = &speller->path;
    path->length = 0;
    sl_buf_add(path, speller->server);
    if (speller->server.length > 0)
        sl_buf_add_char(path, '.');
    size_t start = path->length;
    add_words(path, name, speller->server.length > 0);
    if (speller->is_reserved(sl_buf_str(path)))
        sl_buf_add_char(path, '_');
    return sl_str_equal((sl_str){sl_buf_str(path).bytes + start, path->length - start}, name);
}

/* Takes speller->path, or the first of `path_2`, `path_3` and so on that is free. */
static bool claim(path_speller *speller, sl_str *out) {
    sl_buf *path = &speller->path;
    size_t length = path->length;
    size_t *last_tried = sl_table_get(&speller->taken, sl_buf_str(path));
    while (last_tried && !path->failed && sl_table_get(&speller->taken, sl_buf_str(path))) {
        path->length = length;
        sl_buf_printf(path, "_%zu", ++*last_tried);
    }
    *out = (sl_str){sl_arena_copy(speller->arena, sl_buf_str(path)), path->length};
    size_t *number = SL_NEW(&speller->scratch, size_t);
    if (path->failed || !out->bytes || !number)
        return false;
    *number = 1;
    void **slot = sl_table_slot(&speller->scratch, &speller->taken, *out);
    if (slot)
        *slot = number;
    return slot != NULL;
}

static int compare_misfits(const void *a, const void *b) {
    return sl_str_compare(((const misfit *)a)->name, ((const misfit *)b)->name);
}

static bool spell_all(path_speller *speller, const sl_str *names, size_t count, sl_str *paths) {
    misfit *misfits = SL_NEW_ARRAY(&speller->scratch, misfit, count + 1);
    if (!misfits)
        return false;
    size_t misfit_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!propose(speller, names[i]))
            misfits[misfit_count++] = (misfit){names[i], &paths[i]};
        else if (!claim(speller, &paths[i]))
            return false;
    }
    qsort(misfits, misfit_count, sizeof *misfits, compare_misfits);
    for (size_t i = 0; i < misfit_count; i++) {
        (void)propose(speller, misfits[i].name);
        if (!claim(speller, misfits[i].path))
            return false;
    }
    return true;
}

bool sl_mcp_spell(sl_arena *arena, sl_str server, const sl_str *names, size_t count,
                  sl_is_reserved *is_reserved, sl_str *paths) {
    path_speller speller = {.arena = arena, .server = server, .is_reserved = is_reserved};
    bool ok = spell_all(&speller, names, count, paths);
    sl_buf_free(&speller.path);
    sl_arena_free(&speller.scratch);
    return ok;
}
