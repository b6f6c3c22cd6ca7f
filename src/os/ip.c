#include "os/ip.h"

#include <arpa/inet.h>
#include <limits.h>

enum {
    V4_AT = 12,
    ALL_BITS = 128
};

typedef struct range {
    sl_ip start;
    unsigned bits;
} range;

#define V4(a, b, bits)                                                                             \
    { {{[10] = 0xFF, 0xFF, a, b}}, V4_AT *CHAR_BIT + (bits) }

static const range all_v4 = V4(0, 0, 0), loopback_v4 = V4(127, 0, 8),
                   loopback_v6 = {{{[15] = 1}}, ALL_BITS};

static const range private_ranges[] = {
    V4(0, 0, 8),                         /* this network, which reaches this machine */
    V4(10, 0, 8),                        /* private */
    V4(100, 64, 10),                     /* carriers' and tunnels' */
    V4(127, 0, 8),                       /* loopback */
    V4(169, 254, 16),                    /* link-local */
    V4(172, 16, 12),                     /* private */
    V4(192, 0, 24),                      /* protocol assignments */
    V4(192, 168, 16),                    /* private */
    V4(198, 18, 15),                     /* benchmarking */
    V4(224, 0, 3),                       /* multicast, reserved and broadcast */
    {{{0}}, 96},                         /* unspecified, loopback, and IPv4-compatible */
    {{{0, 0x64, 0xFF, 0x9B, 0, 1}}, 48}, /* local NAT64 */
    {{{0xFC}}, 7},                       /* unique local */
    {{{0xFE, 0x80}}, 9},                 /* link-local and site-local */
    {{{0xFF}}, 8},                       /* multicast */
};

/* NAT64 and 6to4, and where they keep an IPv4 address. */
static const struct {
    range range;
    size_t at;
} carriers[] = {{{{{0, 0x64, 0xFF, 0x9B}}, 96}, V4_AT}, {{{{0x20, 0x02}}, 16}, 2}};

static bool contains(const range *among, sl_ip ip) {
    unsigned whole = among->bits / CHAR_BIT, rest = among->bits % CHAR_BIT;
    return memcmp(ip.bytes, among->start.bytes, whole) == 0 &&
           (rest == 0 || (ip.bytes[whole] ^ among->start.bytes[whole]) >> (CHAR_BIT - rest) == 0);
}

static sl_ip from_v4(const void *bytes) {
    sl_ip ip = all_v4.start;
    memcpy(ip.bytes + V4_AT, bytes, sizeof ip - V4_AT);
    return ip;
}

bool sl_ip_read(sl_str text, sl_ip *out) {
    char terminated[INET6_ADDRSTRLEN] = {0};
    if (sl_str_ends_with(text, SL_STR("]")) && sl_str_accept(&text, "["))
        text.length--;
    if (text.length >= sizeof terminated)
        return false;
    memcpy(terminated, text.bytes, text.length);
    *out = all_v4.start;
    return inet_pton(AF_INET, terminated, out->bytes + V4_AT) == 1 ||
           inet_pton(AF_INET6, terminated, out->bytes) == 1;
}

sl_ip sl_ip_of(const struct sockaddr *address) {
    const void *whole = address;
    sl_ip ip;
    if (address->sa_family == AF_INET)
        return from_v4(&((const struct sockaddr_in *)whole)->sin_addr);
    memcpy(ip.bytes, &((const struct sockaddr_in6 *)whole)->sin6_addr, sizeof ip);
    return ip;
}

bool sl_ip_is_within(sl_ip ip, sl_str text) {
    const char *slash = memchr(text.bytes, '/', text.length);
    sl_str address = {text.bytes, slash ? (size_t)(slash - text.bytes) : text.length};
    range among = {.bits = ALL_BITS};
    if (!sl_ip_read(address, &among.start))
        return false;
    if (slash) {
        sl_str rest = {slash + 1, text.length - address.length - 1};
        sl_str digits = sl_str_take_digits(&rest);
        if (digits.length == 0 || digits.length > 3 || rest.length > 0)
            return false;
        unsigned bits = 0;
        for (size_t i = 0; i < digits.length; i++)
            bits = bits * 10 + (unsigned)(digits.bytes[i] - '0');
        among.bits = memchr(address.bytes, ':', address.length) ? bits : all_v4.bits + bits;
    }
    return among.bits <= ALL_BITS && contains(&among, ip);
}

bool sl_ip_is_private(sl_ip ip) {
    for (size_t i = 0; i < SL_COUNT(carriers); i++)
        if (contains(&carriers[i].range, ip))
            ip = from_v4(ip.bytes + carriers[i].at);
    for (size_t i = 0; i < SL_COUNT(private_ranges); i++)
        if (contains(&private_ranges[i], ip))
            return true;
    return false;
}

bool sl_host_is_loopback(sl_str host) {
    sl_ip ip;
    return sl_ip_read(host, &ip) ? contains(&loopback_v4, ip) || contains(&loopback_v6, ip)
                                 : sl_str_equal(host, SL_STR("localhost"));
}
