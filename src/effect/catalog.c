#include "effect/catalog.h"

void sl_catalog_free(sl_catalog *catalog) {
    sl_arena_free(&catalog->arena);
    *catalog = (sl_catalog){0};
}

void sl_catalog_clear(sl_catalog *catalog) {
    sl_arena_free(&catalog->arena);
    *catalog = (sl_catalog){.absent_servers = catalog->absent_servers};
}

bool sl_catalog_add(sl_error *error, sl_catalog *catalog, sl_tool *tool) {
    void **slot = sl_table_slot(&catalog->arena, &catalog->by_name, tool->name);
    if (slot && *slot)
        return sl_error_set(error, SL_FAULT_USAGE, "two tools are named %.*s",
                            SL_STR_ARG(tool->name));
    if (!slot || !SL_PUSH(&catalog->arena, &catalog->tools, tool))
        return sl_error_no_memory(error);
    *slot = tool;
    return true;
}
