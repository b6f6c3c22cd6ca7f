/* catalog.h: the tools that a program may name. Borrows them. A zeroed sl_catalog is empty. */
#ifndef SL_EFFECT_CATALOG_H
#define SL_EFFECT_CATALOG_H

#include "base/table.h"
#include "effect/tool.h"

/* A configured server whose tools are not in the catalog. */
typedef struct sl_absent_server {
    sl_str name;
    const char *why; /* NULL if it was only not needed */
} sl_absent_server;

typedef struct sl_catalog {
    sl_arena arena;
    sl_table by_name;
    SL_VEC(sl_tool *) tools; /* in the order added */
    SL_VEC(sl_absent_server) absent_servers;
} sl_catalog;

void sl_catalog_free(sl_catalog *catalog);

/* Takes out the tools, and leaves the absent servers, whose list is not in its arena. */
void sl_catalog_clear(sl_catalog *catalog);

/* Fails if the name is taken. */
bool sl_catalog_add(sl_error *error, sl_catalog *catalog, sl_tool *tool);

static inline sl_tool *sl_catalog_find(const sl_catalog *catalog, sl_str name) {
    return sl_table_get(&catalog->by_name, name);
}

#endif
