/* entry.h: which functions a run may start from, and who supplies each of their parameters. */
#ifndef SL_HOST_STAAL_ENTRY_H
#define SL_HOST_STAAL_ENTRY_H

#include "staal/program.h"

/* The part of a run config that gives a parameter. */
typedef enum st_section {
    ST_SECTION_INPUTS,
    ST_SECTION_GRANTS,
    ST_SECTION_SECRETS,
    ST_SECTIONS
} st_section;

extern const char *const st_section_keys[ST_SECTIONS];

st_section st_section_of(const st_variable *parameter);

static inline bool st_is_adapter_capability(const st_variable *parameter) {
    return parameter->type->kind == ST_TYPE_CAPABILITY &&
           parameter->type->performer == ST_BY_ADAPTER;
}

/* The first parameter that this section gives; NULL if there is none. */
const st_variable *st_entry_needs(const st_function *entry, st_section section);

/* NULL if there is none of that name. */
const st_variable *st_entry_parameter(const st_function *entry, sl_str name);

/* A name that cannot be an entry is SL_FAULT_USAGE, saying why. The program has no errors. */
bool st_entry_find(sl_error *error, const st_program *program, sl_str name,
                   const st_function **out);

/* Refuses a program that passes its check but lets nothing run, as SL_FAULT_USAGE. */
bool st_check_runnable(sl_error *error, const st_program *program);

#endif
