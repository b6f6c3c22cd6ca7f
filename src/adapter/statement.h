/* statement.h: the SQL that a call asks for, copied for a database's library. */
#ifndef SL_ADAPTER_STATEMENT_H
#define SL_ADAPTER_STATEMENT_H

#include "adapter/service.h"

/* Each text ends in NUL. */
typedef struct sl_statement {
    sl_str sql;
    const char **params;
    size_t *param_lengths, param_count;
    bool only_reads;
    const char *key; /* NULL unless it is to be recorded in _staal_keys */
} sl_statement;

/* The caller checks the arena for a want of memory. */
sl_statement sl_statement_of(const sl_call *call, sl_arena *arena);

#endif
