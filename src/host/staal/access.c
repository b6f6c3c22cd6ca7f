#include "host/staal/access.h"

#include "adapter/tcp/tls.h"
#include "os/file.h"
#include "staal/core/type.h"

enum {
    DEFAULT_TIMEOUT_MS = 30000,
    DEFAULT_CONNECT_TIMEOUT_MS = 10000,
    DEFAULT_RESPONSE_BYTES = 4 << 20
};

const char *const st_proxy_choices[] = {"none", "environment", NULL};

/* ---- Secrets. ---- */

bool st_read_variable(const sl_reader *reader, const sl_path *path, sl_value value,
                      const char **out) {
    static const sl_field fields[] = {{"env", SL_FIELD_STRING, .is_required = true}, {0}};
    sl_str name;
    if (!sl_is_object(value))
        return sl_refuse_kind(reader, path, "{\"env\": \"VARIABLE\"}", value);
    return sl_read_fields(reader, path, value, fields, &name) &&
           sl_read_name(reader, &(sl_path){path, SL_STR("env")}, name, out);
}

bool st_read_secret(const sl_reader *reader, const sl_path *path, sl_value value,
                    sl_secrets *secrets, sl_str *variable) {
    const char *name = "";
    if (!st_read_variable(reader, path, value, &name))
        return false;
    *variable = sl_str_of(name);
    return sl_secrets_read(reader->error, secrets, name) ||
           sl_refuse_at(reader, &(sl_path){path, SL_STR("env")}, "%s", reader->error->message);
}

/* ---- Certificates. ---- */

typedef struct root_reading {
    const sl_reader *reader;
    sl_buf pem;
} root_reading;

static bool holds(sl_str text, const char *part) {
    return memmem(text.bytes, text.length, part, strlen(part));
}

static bool check_roots(sl_error *error, sl_str pem) {
    sl_tls_trust *trust = NULL;
    if (holds(pem, "PRIVATE KEY-----"))
        return sl_error_set(error, SL_FAULT_USAGE,
                            "it holds a private key; give only certificates");
    if (!holds(pem, "-----BEGIN CERTIFICATE-----"))
        return sl_error_set(error, SL_FAULT_USAGE, "it holds no PEM certificate");
    bool ok = sl_tls_trust_open(error, pem, &trust);
    sl_tls_trust_close(trust);
    return ok;
}

static bool read_roots(void *data, const sl_path *path, const sl_value *value) {
    root_reading *r = data;
    const sl_reader *reader = r->reader;
    const char *name = NULL;
    sl_file file;
    if (!sl_is_string(*value))
        return sl_refuse_kind(reader, path, "a file's name", *value);
    if (!sl_read_file_name(reader, path, sl_string_of(value), &name))
        return false;
    if (!sl_file_read(reader->error, name, &file))
        return sl_refuse_at(reader, path, "%s", reader->error->message);
    bool ok = check_roots(reader->error, file.text);
    sl_buf_add(&r->pem, file.text);
    sl_buf_add_char(&r->pem, '\n');
    sl_file_free(&file);
    return ok || sl_refuse_at(reader, path, "%s: %s", name, reader->error->message);
}

bool st_net_options_of(const sl_reader *reader, const sl_path *path, const st_net_members *found,
                       sl_net_options *out) {
    root_reading r = {reader};
    bool ok = !found->certificates.head ||
              sl_read_items(&(sl_path){path, SL_STR("extra_root_certificates")},
                            found->certificates, read_roots, &r);
    *out = found->options;
    out->uses_proxy = found->proxy != 0;
    out->extra_roots =
        (sl_str){sl_arena_copy(&reader->cx->arena, sl_buf_str(&r.pem)), r.pem.length};
    ok = ok && ((out->extra_roots.bytes && !r.pem.failed) || sl_error_no_memory(reader->error));
    sl_buf_free(&r.pem);
    return ok;
}

/* ---- net and fs ---- */

bool st_access_read(const sl_reader *reader, sl_value document, sl_access *out) {
    static const sl_field net_fields[] = {ST_NET_FIELDS,
                                          {"max_response_bytes", SL_FIELD_INTEGER,
                                           offsetof(st_net_members, options.max_response_bytes), 1,
                                           ST_TEXT_MAX},
                                          {0}};
    static const sl_field fs_fields[] = {
        {"max_read_bytes", SL_FIELD_INTEGER, offsetof(sl_access, max_read_bytes), 1, ST_TEXT_MAX},
        {0}};
    sl_path net = {NULL, SL_STR("net")}, fs = {NULL, SL_STR("fs")};
    const sl_value *of_net = sl_object_get(document, net.key),
                   *of_fs = sl_object_get(document, fs.key);
    st_net_members found = {
        {DEFAULT_TIMEOUT_MS, DEFAULT_CONNECT_TIMEOUT_MS, DEFAULT_RESPONSE_BYTES}};
    out->max_read_bytes = ST_TEXT_MAX;
    return (!of_net || sl_read_fields(reader, &net, *of_net, net_fields, &found)) &&
           st_net_options_of(reader, &net, &found, &out->net) &&
           (!of_fs || sl_read_fields(reader, &fs, *of_fs, fs_fields, out));
}
