/* URLs and hosts follow the WHATWG URL Standard, for the part of it that is not refused. */
#include "effect/target.h"

#include <arpa/inet.h>
#include <idn2.h>
#include <strings.h>

#include "os/ip.h"
#include "os/library.h"

#define REFUSE(...) sl_error_set(error, SL_FAULT_REFUSED, __VA_ARGS__)

enum {
    HOST_MAX = 255,
    PORT_MAX = 65535
};

#define IDN_FUNCTIONS(X) X(idn2_lookup_u8) X(idn2_strerror) X(idn2_free)
SL_LIBRARY(idn, "libidn2.so.0", "libidn2-0", IDN_FUNCTIONS);

static bool is_among(char byte, const char *set) {
    return byte != '\0' && strchr(set, byte);
}

static bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static char lower(char byte) {
    return byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte;
}

static bool is_alphanumeric(char byte) {
    return is_digit(byte) || (lower(byte) >= 'a' && lower(byte) <= 'z');
}

static int hex_value(char byte) {
    const char *digits = "0123456789abcdef";
    return is_among(lower(byte), digits) ? (int)(strchr(digits, lower(byte)) - digits) : -1;
}

/* Removes from `text`, and gives, what comes before the first of the `stops`. */
static sl_str take_until(sl_str *text, const char *stops) {
    sl_str taken = {text->bytes, 0};
    while (taken.length < text->length && !is_among(text->bytes[taken.length], stops))
        taken.length++;
    *text = (sl_str){text->bytes + taken.length, text->length - taken.length};
    return taken;
}

static bool skip(sl_str *text, const char *prefix) {
    size_t length = strlen(prefix);
    if (text->length < length || strncasecmp(text->bytes, prefix, length) != 0)
        return false;
    *text = (sl_str){text->bytes + length, text->length - length};
    return true;
}

static sl_str written_since(const sl_buf *out, size_t start) {
    return (sl_str){sl_buf_str(out).bytes + start, out->length - start};
}

/* ---- Hosts and ports. ---- */

/* inet_ntop would write some addresses with a dotted end, which the URL Standard never does. */
static void write_ipv6(const uint16_t groups[8], sl_buf *out) {
    int gap = -1, gap_length = 1;
    for (int i = 0, run = 0; i < 8; i++) {
        run = groups[i] ? 0 : run + 1;
        if (run > gap_length) {
            gap = i + 1 - run;
            gap_length = run;
        }
    }
    sl_buf_add_char(out, '[');
    for (int i = 0; i < 8; i++) {
        if (i == gap) {
            sl_buf_add_cstr(out, i == 0 ? "::" : ":");
            i += gap_length - 1;
        } else {
            sl_buf_printf(out, "%x%s", ntohs(groups[i]), i < 7 ? ":" : "");
        }
    }
    sl_buf_add_char(out, ']');
}

static bool ends_in_number(const char *name) {
    const char *dot = strrchr(name, '.'), *label = dot ? dot + 1 : name;
    if (strncmp(label, "0x", 2) == 0)
        return label[2 + strspn(label + 2, "0123456789abcdef")] == '\0';
    return *label && label[strspn(label, "0123456789")] == '\0';
}

static bool write_ascii_host(sl_error *error, sl_str host, sl_buf *out) {
    char name[HOST_MAX + 1] = {0};
    if (host.length == 0 || host.length > HOST_MAX)
        return REFUSE("it needs a host of 1 to %d characters", HOST_MAX);
    bool is_ipv6 = host.bytes[0] == '[' && host.bytes[host.length - 1] == ']';
    if (is_ipv6)
        host = (sl_str){host.bytes + 1, host.length - 2};
    for (size_t i = 0; i < host.length; i++) {
        name[i] = lower(host.bytes[i]);
        if (!is_alphanumeric(name[i]) && !is_among(name[i], is_ipv6 ? ":." : "-._"))
            return REFUSE(
                "a host has only letters, digits, `-`, `_` and `.`, or is IPv6 in brackets");
    }
    if (is_ipv6) {
        uint16_t groups[8];
        if (inet_pton(AF_INET6, name, groups) != 1)
            return REFUSE("[%s] is not an IPv6 address", name);
        write_ipv6(groups, out);
        return true;
    }
    bool is_rooted = name[host.length - 1] == '.';
    name[host.length - is_rooted] = '\0';
    if (!ends_in_number(name)) {
        sl_buf_printf(out, "%s%s", name, is_rooted ? "." : "");
        return true;
    }
    struct in_addr address;
    if (!inet_aton(name, &address))
        return REFUSE("%s is not an IPv4 address", name);
    sl_buf_add_cstr(out, inet_ntop(AF_INET, &address, name, sizeof name));
    return true;
}

static bool is_ascii(sl_str text) {
    for (size_t i = 0; i < text.length; i++)
        if ((unsigned char)text.bytes[i] > 0x7F)
            return false;
    return true;
}

/* What an international name maps to is checked like any other, since it may hold a `/`. */
static bool write_host(sl_error *error, sl_str host, sl_buf *out) {
    char name[4 * HOST_MAX + 1] = {0};
    if (is_ascii(host) || sl_str_has_nul(host) || host.length >= sizeof name)
        return write_ascii_host(error, host, out);
    if (!sl_library_load(error, &idn_library))
        return REFUSE("%s", error->message);
    memcpy(name, host.bytes, host.length);
    uint8_t *mapped = NULL;
    int code = idn.idn2_lookup_u8((uint8_t *)name, &mapped, IDN2_NFC_INPUT | IDN2_NONTRANSITIONAL);
    bool ok = code == IDN2_OK ? write_ascii_host(error, sl_str_of((char *)mapped), out)
                              : REFUSE("its host is no valid name: %s", idn.idn2_strerror(code));
    idn.idn2_free(mapped);
    return ok;
}

/* Removes the host from `authority`, leaving its `:port`. */
static sl_str take_host(sl_str *authority) {
    const char *start = authority->bytes;
    if (sl_str_starts_with(*authority, SL_STR("[")))
        take_until(authority, "]");
    take_until(authority, ":");
    return (sl_str){start, (size_t)(authority->bytes - start)};
}

static bool write_port(sl_error *error, sl_str digits, unsigned implied, sl_buf *out) {
    unsigned port = 0;
    for (size_t i = 0; i < digits.length && port <= PORT_MAX; i++)
        port = is_digit(digits.bytes[i]) ? port * 10 + (digits.bytes[i] - '0') : PORT_MAX + 1;
    if (port == 0 || port > PORT_MAX)
        return REFUSE("it needs a port from 1 to %d after the host and `:`", PORT_MAX);
    if (port != implied)
        sl_buf_printf(out, ":%u", port);
    return true;
}

static bool write_address(sl_error *error, sl_str address, sl_buf *out) {
    if (!write_host(error, take_host(&address), out))
        return false;
    skip(&address, ":");
    return write_port(error, address, 0, out);
}

/* ---- Paths. ---- */

/* Drops the last `/segment` written after `root`; false if there is none. */
static bool drop_segment(sl_buf *out, size_t root) {
    bool has_any = out->length > root;
    while (out->length > root && out->bytes[--out->length] != '/')
        continue;
    return has_any;
}

static bool write_path(sl_error *error, sl_str path, sl_buf *out) {
    size_t root = out->length;
    if (!sl_str_starts_with(path, SL_STR("/")))
        return REFUSE("a path must be absolute, starting with `/`");
    if (memchr(path.bytes, '\0', path.length))
        return REFUSE("a path cannot hold a NUL");
    while (skip(&path, "/")) {
        sl_str segment = take_until(&path, "/");
        if (sl_str_equal(segment, SL_STR(".."))) {
            if (!drop_segment(out, root))
                return REFUSE("its `..` goes above the root");
        } else if (segment.length > 0 && !sl_str_equal(segment, SL_STR("."))) {
            sl_buf_add_char(out, '/');
            sl_buf_add(out, segment);
        }
    }
    return out->length > root || out->failed || REFUSE("the root itself is not a file");
}

/* ---- URLs. ---- */

/* Decodes the escapes of unreserved characters, writes the others in capitals, and escapes what
 * may not stand bare. */
static bool write_escaped(sl_error *error, sl_str text, bool is_query, sl_buf *out) {
    for (size_t i = 0; i < text.length; i++) {
        char byte = text.bytes[i];
        bool escapes = (unsigned char)byte <= ' ' || (unsigned char)byte > '~' ||
                       is_among(byte, is_query ? "\"<>'" : "\"<>`{}");
        if (byte == '%') {
            if (text.length - i < 3 || hex_value(text.bytes[i + 1]) < 0 ||
                hex_value(text.bytes[i + 2]) < 0)
                return REFUSE("a `%%` must start an escape of two hex digits, such as %%25");
            byte = (char)(hex_value(text.bytes[i + 1]) * 16 + hex_value(text.bytes[i + 2]));
            i += 2;
            escapes = !is_alphanumeric(byte) && !is_among(byte, "-._~");
        }
        if (!is_query && is_among(byte, "/\\"))
            return REFUSE("a URL's path cannot hold a backslash, %%2F or %%5C");
        if (escapes)
            sl_buf_printf(out, "%%%02X", (unsigned char)byte);
        else
            sl_buf_add_char(out, byte);
    }
    return true;
}

static bool write_url_path(sl_error *error, sl_str path, sl_buf *out) {
    size_t root = out->length;
    bool needs_slash = true;
    while (skip(&path, "/")) {
        size_t start = out->length;
        sl_buf_add_char(out, '/');
        if (!write_escaped(error, take_until(&path, "/"), false, out))
            return false;
        bool goes_up = sl_str_equal(written_since(out, start), SL_STR("/.."));
        needs_slash = goes_up || sl_str_equal(written_since(out, start), SL_STR("/."));
        if (needs_slash)
            out->length = start;
        if (goes_up)
            drop_segment(out, root);
    }
    sl_buf_add_cstr(out, needs_slash ? "/" : "");
    return true;
}

static bool write_url(sl_error *error, sl_str url, sl_buf *out) {
    bool is_secure = skip(&url, "https://");
    if (!is_secure && !skip(&url, "http://"))
        return REFUSE("a URL must start with https://");
    sl_buf_add_cstr(out, is_secure ? "https://" : "http://");
    sl_str authority = take_until(&url, "/?#");
    if (memchr(authority.bytes, '@', authority.length))
        return REFUSE("a URL cannot hold a user name or password");
    size_t start = out->length;
    if (!write_host(error, take_host(&authority), out))
        return false;
    if (!is_secure && !out->failed && !sl_host_is_loopback(written_since(out, start)))
        return REFUSE("http:// is only for localhost, 127.0.0.0/8 and [::1]; use https://");
    if (skip(&authority, ":") && authority.length > 0 &&
        !write_port(error, authority, is_secure ? 443 : 80, out))
        return false;
    return write_url_path(error, take_until(&url, "?#"), out) &&
           write_escaped(error, take_until(&url, "#"), true, out);
}

bool sl_target_write(sl_error *error, sl_target_kind kind, sl_str target, sl_buf *out) {
    bool is_written = kind == SL_TARGET_URL    ? write_url(error, target, out)
                      : kind == SL_TARGET_PATH ? write_path(error, target, out)
                                               : write_address(error, target, out);
    return is_written && (!out->failed || sl_error_no_memory(error));
}

sl_str sl_target_host(sl_target_kind kind, sl_str target) {
    if (kind == SL_TARGET_URL && (skip(&target, "https://") || skip(&target, "http://")))
        target = take_until(&target, "/");
    return take_host(&target);
}

/* ---- Patterns. ---- */

/* Writes a target that the pattern matches, and that is canonical if the pattern is. */
static bool write_sample(sl_error *error, sl_target_kind kind, sl_str pattern, sl_buf *out) {
    sl_str rest = pattern, start = take_until(&rest, "*");
    sl_buf_add(out, start);
    if (!skip(&rest, "*"))
        return true;
    if (kind == SL_TARGET_PATH) {
        sl_buf_add_char(out, 'x');
        sl_buf_add(out, rest);
    } else if (kind == SL_TARGET_ADDRESS) {
        take_host(&start);
        if (!sl_str_equal(start, SL_STR(":")) || rest.length > 0)
            return REFUSE("a `*` stands alone, or for the whole port as in `host:*`");
        sl_buf_add_char(out, '1');
    } else {
        take_until(&start, "/");
        bool has_scheme = skip(&start, "//");
        take_until(&start, "/");
        if (!has_scheme || start.length == 0)
            return REFUSE("its `*` must come after `https://host/`");
        sl_buf_add_char(out, 'x');
    }
    return true;
}

bool sl_target_check_pattern(sl_error *error, sl_target_kind kind, sl_str pattern) {
    if (kind != SL_TARGET_URL && sl_str_equal(pattern, SL_STR("*")))
        return true;
    sl_buf sample = {0}, canonical = {0};
    bool is_valid = write_sample(error, kind, pattern, &sample) &&
                    (!sample.failed || sl_error_no_memory(error)) &&
                    sl_target_write(error, kind, sl_buf_str(&sample), &canonical);
    if (is_valid && !sl_str_equal(sl_buf_str(&sample), sl_buf_str(&canonical)))
        is_valid = REFUSE("a target such as \"%s\" is always spelt \"%s\"", sl_buf_cstr(&sample),
                          sl_buf_cstr(&canonical));
    sl_buf_free(&sample);
    sl_buf_free(&canonical);
    return is_valid;
}
