/* tools.h: the gateway's tools. The owner of their calls is the sl_gateway. */
#ifndef SL_GATEWAY_TOOLS_H
#define SL_GATEWAY_TOOLS_H

#include "gateway/gateway.h"

extern const sl_endpoint_tool sl_compose_tool, sl_find_tools_tool, sl_get_run_tool;

/* For a tool whose `data` is the text of its declaration. */
void sl_declare_as_written(sl_buf *out, const sl_endpoint_tool *tool);

/* Of the argument with that key. */
bool sl_read_run_name(const sl_reader *reader, const sl_path *arguments, const char *key,
                      sl_str text, sl_run_name *out);

#endif
