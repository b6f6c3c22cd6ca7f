#include "effect/secrets.h"

#include <stdlib.h>

enum {
    SHORTEST = 8 /* a shorter text would be found, and removed, where it is not the secret */
};

typedef struct sl_secret {
    struct sl_secret *next;
    size_t length;
    char bytes[];
} sl_secret;

/* What is left needs no escape, so it looks the same in JSON and cannot change its structure. */
static const char *flaw_of(const char *value) {
    if (!value)
        return "is not set";
    for (const unsigned char *at = (const unsigned char *)value; *at; at++)
        if (*at <= ' ' || *at > '~' || strchr("\"'\\", *at))
            return "must hold only printable ASCII, with no space, quote or backslash";
    return strlen(value) < SHORTEST ? "must hold at least 8 characters" : NULL;
}

bool sl_secrets_read(sl_error *error, sl_secrets *secrets, const char *variable) {
    const char *value = getenv(variable), *flaw = flaw_of(value);
    if (flaw)
        return sl_error_set(error, SL_FAULT_USAGE, "the environment variable %s %s", variable,
                            flaw);
    size_t length = strlen(value);
    sl_secret *secret = malloc(sizeof *secret + length);
    if (!secret)
        return sl_error_no_memory(error);
    *secret = (sl_secret){secrets->first, length};
    memcpy(secret->bytes, value, secret->length);
    secrets->first = secret;
    return true;
}

void sl_secrets_free(sl_secrets *secrets) {
    while (secrets->first) {
        sl_secret *secret = secrets->first;
        secrets->first = secret->next;
        explicit_bzero(secret->bytes, secret->length);
        free(secret);
    }
}

/* The length of the longest secret that `text` starts with; 0 if there is none. */
static size_t secret_at(const sl_secrets *secrets, sl_str text) {
    size_t longest = 0;
    for (const sl_secret *secret = secrets->first; secret; secret = secret->next)
        if (secret->bytes[0] == text.bytes[0] && secret->length > longest &&
            sl_str_starts_with(text, (sl_str){secret->bytes, secret->length}))
            longest = secret->length;
    return longest;
}

/* Secrets that overlap become one marker, so that no part of either is left. */
void sl_secrets_remove(const sl_secrets *secrets, sl_str text, sl_buf *out) {
    size_t done = 0; /* what comes before this is copied or hidden */
    for (size_t at = 0; secrets && secrets->first && at < text.length; at++) {
        size_t length = secret_at(secrets, (sl_str){text.bytes + at, text.length - at});
        if (length == 0 || at + length <= done)
            continue;
        if (at >= done) {
            sl_buf_add(out, (sl_str){text.bytes + done, at - done});
            sl_buf_add(out, SL_STR("[secret removed]"));
        }
        done = at + length;
    }
    sl_buf_add(out, (sl_str){text.bytes + done, text.length - done});
}

void sl_secrets_remove_from_json(const sl_secrets *secrets, sl_str json, sl_buf *out) {
    size_t done = 0;
    bool is_in_string = false;
    /* A secret holds no quote and needs no escape, so it lies whole between two of those. */
    for (size_t at = 0; secrets && secrets->first && at < json.length; at++) {
        char byte = json.bytes[at];
        if (byte != '"' && byte != '\\')
            continue;
        sl_secrets_remove(is_in_string ? secrets : NULL, (sl_str){json.bytes + done, at - done},
                          out);
        size_t length = 1;
        if (byte == '"')
            is_in_string = !is_in_string;
        else
            length = json.bytes[at + 1] == 'u' ? sizeof "\\u0000" - 1 : sizeof "\\n" - 1;
        sl_buf_add(out, (sl_str){json.bytes + at, length});
        done = at + length;
        at = done - 1;
    }
    sl_buf_add(out, (sl_str){json.bytes + done, json.length - done});
}
