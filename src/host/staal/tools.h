/* tools.h: the tools of MCP servers that a plan's grants name. A grant may spell a server and a
 * tool as the config and the server do, or as `runlet tools` shows them. A mistake is
 * SL_FAULT_USAGE. */
#ifndef SL_HOST_STAAL_TOOLS_H
#define SL_HOST_STAAL_TOOLS_H

#include "host/host.h"
#include "host/staal/plan.h"

/* Starts the servers that the grants name, and no other; none, if a name is unknown. */
bool st_tools_start(sl_error *error, sl_host *host, const st_plan *plan);

bool st_tools_are_starting(const sl_host *host, const st_plan *plan);

/* Once none is starting: gives each of those grants its tool. */
bool st_tools_bind(sl_error *error, const sl_host *host, st_plan *plan);

#endif
