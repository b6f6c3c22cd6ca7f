/* shapes.h: the shape of what a tool with no output schema last gave, as a hint for a model.
 * It holds kinds and the names of fields, never a value, and no checker reads it. It is kept in the
 * config's folder of journals, if that can be done. */
#ifndef SL_HOST_SHAPES_H
#define SL_HOST_SHAPES_H

#include "host/host.h"

void sl_shape_remember(const sl_host *host, sl_tool *tool, sl_value result);

/* Empty if none is known. */
sl_str sl_shape_recall(const sl_host *host, sl_tool *tool);

#endif
