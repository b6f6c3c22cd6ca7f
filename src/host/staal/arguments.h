/* arguments.h: what a run config's `inputs`, `grants` and `secrets` give an entry's parameters.
 * What is read lives in the reader's context. */
#ifndef SL_HOST_STAAL_ARGUMENTS_H
#define SL_HOST_STAAL_ARGUMENTS_H

#include "adapter/service.h"
#include "host/fields.h"
#include "host/staal/entry.h"
#include "staal/runtime/run.h"

/* A grant of net, fs, db or ffi, whether to the entry or to a library. */
typedef struct st_own_grant {
    const char *place; /* in the config */
    const st_type *type;
    st_argument *argument;
    bool may_repeat; /* the operator says so */
    sl_terms terms;
} st_own_grant;

typedef struct st_arguments {
    /* One of each for every parameter. No argument has its `tool` yet. */
    st_argument *items;
    sl_str *tool_names; /* "server.tool" if a grant says so, else empty */
    bool lacks_inputs;  /* and none is missed */
    SL_VEC(st_own_grant) own_grants;
    sl_secrets secrets; /* the owner frees these, whether or not reading succeeds */
} st_arguments;

/* As many as the entry has parameters, with nothing in them: each capability is granted whole. */
bool st_arguments_init(sl_error *error, sl_arena *arena, const st_function *entry,
                       st_arguments *out);

/* Fills them. Each section is an Object. */
bool st_arguments_read(const sl_reader *reader, const st_core *core, const st_function *entry,
                       const sl_value sections[ST_SECTIONS], st_arguments *arguments);

#endif
