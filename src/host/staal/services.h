/* services.h: the model of one run, and what performs its grants of net, fs, db and ffi.
 * They belong to the caller, start zeroed, are never moved, and borrow the plan. */
#ifndef SL_HOST_STAAL_SERVICES_H
#define SL_HOST_STAAL_SERVICES_H

#include "host/staal/plan.h"

enum {
    ST_FAMILY_COUNT = 6
};

typedef struct st_services {
    const sl_model_tools *model; /* NULL if the plan has none */
    sl_script *script;
    sl_provider *provider;
    sl_access access;
    void *opened[ST_FAMILY_COUNT];
    sl_tool *tools; /* one for each of the plan's own grants */
} st_services;

/* Opens only what the plan uses, and gives each of those grants its tool. Failure is
 * SL_FAULT_USAGE, and names a place in the config. Close them whether or not this succeeds. */
bool st_services_open(sl_error *error, sl_loop *loop, st_plan *plan, st_services *services);

/* Appends a warning if the plan loads C code. */
void st_services_write_unchecked(const st_plan *plan, sl_buf *out);

void st_services_close(st_services *services);

#endif
