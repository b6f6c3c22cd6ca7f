#include "adapter/http/proxy.h"

#include <stdlib.h>
#include <strings.h>

#include "effect/target.h"
#include "os/ip.h"

#define SEPARATORS ", \t"

static sl_str without_last_dot(sl_str name) {
    return (sl_str){name.bytes, name.length - sl_str_ends_with(name, SL_STR("."))};
}

static bool is_in_domain(sl_str host, sl_str domain) {
    (void)sl_str_accept(&domain, "*");
    (void)sl_str_accept(&domain, ".");
    host = without_last_dot(host);
    domain = without_last_dot(domain);
    if (domain.length == 0 || domain.length > host.length)
        return false;
    const char *end = host.bytes + host.length - domain.length;
    return strncasecmp(end, domain.bytes, domain.length) == 0 &&
           (end == host.bytes || end[-1] == '.');
}

bool sl_proxy_is_excepted(sl_str host, const char *exceptions) {
    sl_ip ip;
    bool is_address = sl_ip_read(host, &ip);
    while (*(exceptions += strspn(exceptions, SEPARATORS))) {
        sl_str entry = {exceptions, strcspn(exceptions, SEPARATORS)};
        if (sl_str_equal(entry, SL_STR("*")) ||
            (is_address ? sl_ip_is_within(ip, entry) : is_in_domain(host, entry)))
            return true;
        exceptions += entry.length;
    }
    return false;
}

static const char *setting(const char *name, const char *other_name) {
    const char *value = getenv(name);
    value = value && *value ? value : getenv(other_name);
    return value ? value : "";
}

/* Plain HTTP goes only to this machine, as a proxy elsewhere could not. */
const char *sl_proxy_for(sl_str url) {
    sl_str host = sl_target_host(SL_TARGET_URL, url);
    return sl_host_is_loopback(host) || sl_proxy_is_excepted(host, setting("no_proxy", "NO_PROXY"))
               ? ""
               : setting("https_proxy", "HTTPS_PROXY");
}
