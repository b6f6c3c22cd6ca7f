#include "effect/secrets.h"

#include <stdlib.h>

#include "value/json.h"

#define MARKER "[secret removed]"

enum {
    SHORTEST = 8 /* a shorter text would be found, and removed, where it is not the secret */
};

typedef struct sl_secret {
    struct sl_secret *next;
    sl_str spelling,
        mask; /* inside a JSON string; these and the name follow the value in `bytes` */
    sl_str name;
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
    return sl_secrets_add(error, secrets, sl_str_of(variable), sl_str_of(value));
}

static void add_unquoted(sl_buf *out, sl_str text) {
    size_t start = out->length;
    sl_json_write_string(out, text);
    if (out->failed)
        return;
    out->length -= 2;
    memmove(out->bytes + start, out->bytes + start + 1, out->length - start);
}

bool sl_secrets_add(sl_error *error, sl_secrets *secrets, sl_str name, sl_str value) {
    if (value.length < SHORTEST)
        return true;
    sl_buf texts = {0};
    sl_buf_add(&texts, value);
    add_unquoted(&texts, value);
    size_t mask_start = texts.length;
    sl_buf_add(&texts, SL_STR("\\/"));
    add_unquoted(&texts, name);
    sl_buf_add(&texts, SL_STR("\\/"));
    size_t name_start = texts.length;
    sl_buf_add(&texts, name);
    sl_secret *secret = texts.failed ? NULL : malloc(sizeof *secret + texts.length);
    if (secret) {
        *secret = (sl_secret){secrets->first,
                              {secret->bytes + value.length, mask_start - value.length},
                              {secret->bytes + mask_start, name_start - mask_start},
                              {secret->bytes + name_start, name.length},
                              value.length};
        memcpy(secret->bytes, texts.bytes, texts.length);
        secrets->first = secret;
    }
    sl_buf_free(&texts);
    return secret || sl_error_no_memory(error);
}

void sl_secrets_free(sl_secrets *secrets) {
    while (secrets->first) {
        sl_secret *secret = secrets->first;
        secrets->first = secret->next;
        explicit_bzero(secret->bytes, secret->length + secret->spelling.length);
        free(secret);
    }
}

sl_str sl_secrets_value(const sl_secrets *secrets, sl_str name) {
    for (const sl_secret *secret = secrets ? secrets->first : NULL; secret; secret = secret->next)
        if (sl_str_equal(secret->name, name))
            return (sl_str){secret->bytes, secret->length};
    return (sl_str){0};
}

bool sl_secrets_occur(const sl_secrets *secrets, sl_str text) {
    for (const sl_secret *secret = secrets ? secrets->first : NULL; secret; secret = secret->next)
        if (text.length >= secret->length &&
            memmem(text.bytes, text.length, secret->bytes, secret->length))
            return true;
    return false;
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
            sl_buf_add(out, SL_STR(MARKER));
        }
        done = at + length;
    }
    sl_buf_add(out, (sl_str){text.bytes + done, text.length - done});
}

/* `rest` lies between strings, so it holds only punctuation, numbers and the three words. */
static void remove_from_numbers(const sl_secrets *secrets, sl_str rest, sl_buf *out) {
    while (rest.length > 0) {
        sl_str number = {rest.bytes, 0};
        while (sl_str_accept(&rest, "0123456789+-.e"))
            number.length++;
        sl_buf_add(out, sl_secrets_occur(secrets, number) ? SL_STR("\"" MARKER "\"") : number);
        if (rest.length > 0) {
            sl_buf_add_char(out, rest.bytes[0]);
            rest = (sl_str){rest.bytes + 1, rest.length - 1};
        }
    }
}

void sl_secrets_remove_from_json(const sl_secrets *secrets, sl_str json, sl_buf *out) {
    if (!sl_secrets_occur(secrets, json)) {
        sl_buf_add(out, json);
        return;
    }
    size_t done = 0;
    bool is_in_string = false;
    /* A secret holds no quote and needs no escape, so it lies whole between two of those. */
    for (size_t at = 0; at < json.length; at++) {
        char byte = json.bytes[at];
        if (byte != '"' && byte != '\\')
            continue;
        (is_in_string ? sl_secrets_remove
                      : remove_from_numbers)(secrets, (sl_str){json.bytes + done, at - done}, out);
        size_t length = 1;
        if (byte == '"')
            is_in_string = !is_in_string;
        else
            length = json.bytes[at + 1] == 'u' ? sizeof "\\u0000" - 1 : sizeof "\\n" - 1;
        sl_buf_add(out, (sl_str){json.bytes + at, length});
        done = at + length;
        at = done - 1;
    }
    remove_from_numbers(secrets, (sl_str){json.bytes + done, json.length - done}, out);
}

bool sl_secrets_clean(sl_ctx *cx, const sl_secrets *secrets, sl_secrets_remover *remove,
                      sl_value text, sl_value *out) {
    sl_buf clean = {0};
    remove(secrets, sl_string_of(&text), &clean);
    sl_release(cx, text);
    bool ok =
        clean.failed ? sl_error_no_memory(&cx->error) : sl_string_new(cx, sl_buf_str(&clean), out);
    sl_buf_free(&clean);
    return ok;
}

static void exchange(const sl_secrets *secrets, sl_str json, bool masks, sl_buf *out) {
    size_t done = 0;
    bool is_in_string = false;
    for (size_t at = 0; secrets && secrets->first && at < json.length;) {
        sl_str rest = {json.bytes + at, json.length - at}, found = {0}, instead = {0};
        for (const sl_secret *secret = secrets->first; secret && is_in_string;
             secret = secret->next) {
            sl_str from = masks ? secret->spelling : secret->mask;
            if (from.bytes[0] == rest.bytes[0] && from.length > found.length &&
                sl_str_starts_with(rest, from)) {
                found = from;
                instead = masks ? secret->mask : secret->spelling;
            }
        }
        if (found.length > 0) {
            sl_buf_add(out, (sl_str){json.bytes + done, at - done});
            sl_buf_add(out, instead);
            done = at += found.length;
        } else if (rest.bytes[0] == '\\') {
            at += rest.bytes[1] == 'u' ? sizeof "\\u0000" - 1 : sizeof "\\n" - 1;
        } else {
            is_in_string ^= json.bytes[at++] == '"';
        }
    }
    sl_buf_add(out, (sl_str){json.bytes + done, json.length - done});
}

void sl_secrets_mask(const sl_secrets *secrets, sl_str json, sl_buf *out) {
    exchange(secrets, json, true, out);
}

void sl_secrets_unmask(const sl_secrets *secrets, sl_str json, sl_buf *out) {
    exchange(secrets, json, false, out);
}
