/* proxy.h: which requests the environment sends through a proxy.
 * libcurl could decide this, but would not tell, and a proxy's own address may be private. */
#ifndef SL_ADAPTER_HTTP_PROXY_H
#define SL_ADAPTER_HTTP_PROXY_H

#include "base/str.h"

/* The proxy's URL, which may hold a password, or "" for none. `url` is canonical. */
const char *sl_proxy_for(sl_str url);

/* Whether a NO_PROXY list holds `*`, the host, a domain above it, or a range around it. */
bool sl_proxy_is_excepted(sl_str host, const char *exceptions);

#endif
