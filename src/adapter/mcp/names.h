/* names.h: spells the names of servers and tools so that a program can write them. */
#ifndef SL_ADAPTER_MCP_NAMES_H
#define SL_ADAPTER_MCP_NAMES_H

#include "base/arena.h"

/* Whether the language keeps this path for itself: a keyword such as `for`, or an intrinsic such as
 * `time.parse`. Only whole paths are asked about. */
typedef bool sl_is_reserved(sl_str path);

/* Gives each of `count` distinct UTF-8 names a distinct path, allocated in the arena and ending in
 * NUL. With an empty `server` they are the names of servers, and each path is one word; otherwise
 * they are that server's tools, and each path starts with `server` and a dot.
 * A name that can be written as it is keeps its spelling, and the order of `names` does not matter.
 * False: out of memory. */
bool sl_mcp_spell(sl_arena *arena, sl_str server, const sl_str *names, size_t count,
                  sl_is_reserved *is_reserved, sl_str *paths);

#endif
