/* roots.h: where the system keeps the certificates of the authorities that it trusts. */
#ifndef SL_ADAPTER_ROOTS_H
#define SL_ADAPTER_ROOTS_H

#include <stdlib.h>

/* One file each, read only when a peer names it; the bundle takes 25 ms to parse. */
static inline const char *sl_system_roots_folder(void) {
    const char *chosen = getenv("SSL_CERT_DIR");
    return chosen && *chosen ? chosen : "/etc/ssl/certs";
}

/* All in one, for a library that takes no folder. */
static inline const char *sl_system_roots_bundle(void) {
    const char *chosen = getenv("SSL_CERT_FILE");
    return chosen && *chosen ? chosen : "/etc/ssl/certs/ca-certificates.crt";
}

#endif
