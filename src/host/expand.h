/* expand.h: the ${…} references that MCP clients allow in a server's entry. */
#ifndef SL_HOST_EXPAND_H
#define SL_HOST_EXPAND_H

#include "adapter/mcp/client.h"
#include "base/buf.h"
#include "host/fields.h"

/* What environment variables gave, which no message may show. */
typedef SL_VEC(sl_mcp_variable) sl_substitutions;

typedef struct sl_expansion {
    const sl_reader *reader;
    const char *folder; /* ${workspaceFolder} */
    sl_value prompts;   /* the List that ${input:id} refers to */
    sl_substitutions *made;
} sl_expansion;

/* The result ends in NUL, and lives in the reader's context. An unset variable is refused by name.
 */
bool sl_expand(const sl_expansion *expansion, const sl_path *path, sl_str text, const char **out);

/* Appends `text`, with each substituted value turned back into its reference. */
void sl_unexpand(sl_buf *out, const sl_substitutions *made, sl_str text);

#endif
