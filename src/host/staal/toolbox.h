/* toolbox.h: the Staal functions that a manifest offers as tools. It borrows the loop, and is never
 * moved. A mistake in the manifest, or in a program or config of it, is SL_FAULT_USAGE. */
#ifndef SL_HOST_STAAL_TOOLBOX_H
#define SL_HOST_STAAL_TOOLBOX_H

#include "adapter/console/terminal.h"
#include "host/host.h"
#include "host/staal/plan.h"
#include "host/state/windows.h"

typedef struct st_toolbox st_toolbox;

typedef struct st_quota {
    sl_window window; /* has no length if there is no quota */
    sl_grant limits;
    sl_amount worst_case; /* of one call, if money is limited */
} st_quota;

typedef struct st_tool {
    st_toolbox *box;
    const char *name;
    sl_str description;
    sl_str input_schema, output_schema; /* JSON */
    st_quota quota;
    sl_value once_by; /* the names of the inputs that make two calls one; or no value */
    int64_t once_ms;

    st_program *program;
    sl_str open_config; /* the JSON of its run config, up to where `inputs` would come */
    sl_config config;   /* holds all of this, and its servers */
    st_plan plan;       /* lacks its inputs */
    sl_host host;
    bool has_host;
} st_tool;

struct st_toolbox {
    sl_loop *loop;
    sl_config manifest;
    sl_str name;
    st_tool *tools;
    size_t tool_count;
    sl_state state;
    sl_terminal *terminal;
    sl_link runs; /* see tool_run.h */
    int64_t next_expiry_ms;
};

/* Reads and checks all of it. It starts no server, and makes no file. */
bool st_toolbox_open(sl_error *error, sl_loop *loop, const sl_host_events *events, const char *path,
                     st_toolbox **out);

/* Gives up the runs that are going on, which can be resumed. `box` may be NULL. */
void st_toolbox_close(st_toolbox *box);

/* Appends the members of its entry in tools/list, but for its name and its description. With
 * `needs_object`, a result that is no object gets no schema. */
void st_tool_write_declaration(const st_tool *tool, bool needs_object, sl_buf *out);

bool st_tool_gives_object(const st_tool *tool);

#endif
