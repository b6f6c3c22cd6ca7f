/* search.h: finds the tools and intrinsics that a few words are about. */
#ifndef SL_HOST_SEARCH_H
#define SL_HOST_SEARCH_H

#include "host/host.h"

/* Appends the best matches in full and the names of the next ones, in a size that does not grow
 * with the catalog. Gives false, and appends nothing, if nothing matches. */
bool sl_write_matches(sl_buf *out, const sl_host *host, sl_str query);

#endif
