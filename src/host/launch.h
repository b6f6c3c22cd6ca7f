/* launch.h: how to start each MCP server, from entries as agents' clients write them.
 * Everything here lives in the context of the reader that read it. */
#ifndef SL_HOST_LAUNCH_H
#define SL_HOST_LAUNCH_H

#include "adapter/mcp/client.h"
#include "base/table.h"
#include "host/expand.h"

typedef struct sl_launch {
    sl_str name;
    const char *obstacle; /* why it is never started; then the rest is unset */
    const char *manifest; /* of Staal tools, which run in this process; then too */
    const char *command, *directory;
    SL_VEC(const char *) arguments;
    SL_VEC(sl_mcp_variable) variables;
    sl_substitutions substitutions;
    /* For copying it to another file. */
    sl_value entry, prompts;
    const char *folder;
} sl_launch;

typedef struct sl_launches {
    SL_VEC(sl_launch *) list;
    sl_table by_name;
} sl_launches;

/* Both keep the entry that a name already has, and skip one that launches Sluice itself. */

/* `entries` is the `mcpServers` of our own config, where any mistake is refused. */
bool sl_launches_read_own(const sl_reader *reader, const char *file, sl_value entries,
                          sl_launches *launches);

/* `document` is another client's whole file. A mistake in an entry is only that one's obstacle. */
bool sl_launches_read_foreign(const sl_reader *reader, const char *file, sl_value document,
                              sl_launches *launches);

/* `entries` is the `staal` of our own config. It comes after the config's servers. */
bool sl_launches_read_manifests(const sl_reader *reader, sl_value entries, sl_launches *launches);

#endif
