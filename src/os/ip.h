/* ip.h: IP addresses, and which of them lie inside a machine or its own network. */
#ifndef SL_OS_IP_H
#define SL_OS_IP_H

#include <sys/socket.h>

#include "base/str.h"

/* IPv4 is held as ::ffff:a.b.c.d. */
typedef struct sl_ip {
    unsigned char bytes[16];
} sl_ip;

/* Dotted decimal, or IPv6 with or without brackets. False for anything else, such as a name. */
bool sl_ip_read(sl_str text, sl_ip *out);

/* Of an AF_INET or AF_INET6 address. */
sl_ip sl_ip_of(const struct sockaddr *address);

/* `range` is ADDRESS/BITS, or one address. False if it is neither. */
bool sl_ip_is_within(sl_ip ip, sl_str range);

/* Loopback, private, link-local, or otherwise no host of the public internet. An IPv6 address that
 * carries an IPv4 one is judged by that. */
bool sl_ip_is_private(sl_ip ip);

/* Whether a host, as a canonical target spells it, is `localhost`, 127.0.0.0/8 or [::1]. */
bool sl_host_is_loopback(sl_str host);

#endif
