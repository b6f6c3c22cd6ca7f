/* inner.h: a manifest's tools as a Runlet program calls them, in this process.
 * Each is recoverable: its run's id comes from the operation's key, so the call that a resume sends
 * again goes on inside the run that it began. */
#ifndef SL_HOST_STAAL_INNER_H
#define SL_HOST_STAAL_INNER_H

#include "adapter/mcp/listing.h"
#include "host/staal/toolbox.h"

/* Adds the tools to an empty listing, and spells them as `settings` says. They borrow the box. */
bool st_toolbox_list(sl_error *error, st_toolbox *box, const sl_mcp_settings *settings,
                     sl_mcp_listing *listing);

#endif
