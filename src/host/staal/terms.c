#include "host/staal/terms.h"

#include "host/staal/access.h"
#include "os/ip.h"
#include "value/digest.h"

enum {
    POSTGRES_PORT = 5432
};

typedef struct reading {
    const sl_reader *reader;
    sl_secrets *secrets;
    sl_terms *terms;
} reading;

typedef struct database_members {
    sl_database database;
    sl_value password;
    int tls;
} database_members;

#define MEMBER(name) offsetof(database_members, name)
static const char *const tls_choices[] = {"verify", "disable", NULL};
static const sl_field database_fields[] = {
    {"host", SL_FIELD_STRING, MEMBER(database.host), .is_required = true},
    {"port", SL_FIELD_INTEGER, MEMBER(database.port), 1, UINT16_MAX},
    {"dbname", SL_FIELD_STRING, MEMBER(database.dbname), .is_required = true},
    {"user", SL_FIELD_STRING, MEMBER(database.user), .is_required = true},
    {"password", SL_FIELD_ANY, MEMBER(password)},
    {"tls", SL_FIELD_CHOICE, MEMBER(tls), .choices = tls_choices},
    {0}};

/* To libpq, a comma makes a list of hosts, and a slash or an at sign a local socket. */
static bool check_host(const sl_reader *reader, const sl_path *path, sl_database *database) {
    sl_path place = {path, SL_STR("host")};
    const char *name = "";
    sl_ip ip;
    if (!sl_read_name(reader, &place, database->host, &name))
        return false;
    bool is_address = sl_ip_read(database->host, &ip);
    if (!is_address && strpbrk(name, " ,/@:[]"))
        return sl_refuse_at(reader, &place, "must be one host's name or address, with no port");
    bool is_here = sl_host_is_loopback(database->host) || strcmp(name, "::1") == 0;
    if (sl_str_accept(&database->host, "["))
        database->host.length--;
    return database->uses_tls || is_here ||
           sl_refuse_at(reader, &(sl_path){path, SL_STR("tls")},
                        "may be \"disable\" only for localhost, 127.0.0.1 or ::1");
}

static bool read_database(void *data, const sl_path *path, const sl_value *value) {
    reading *r = data;
    sl_arena *arena = &r->reader->cx->arena;
    database_members found = {
        {{sl_arena_copy(arena, path->key), path->key.length}, .port = POSTGRES_PORT}};
    sl_database *database = &found.database;
    const char *checked;
    sl_str variable;
    if (!sl_read_fields(r->reader, path, *value, database_fields, &found))
        return false;
    database->uses_tls = found.tls == 0;
    if (!check_host(r->reader, path, database) ||
        !sl_read_name(r->reader, &(sl_path){path, SL_STR("dbname")}, database->dbname, &checked) ||
        !sl_read_name(r->reader, &(sl_path){path, SL_STR("user")}, database->user, &checked))
        return false;
    if (found.password.head) {
        if (!st_read_secret(r->reader, &(sl_path){path, SL_STR("password")}, found.password,
                            r->secrets, &variable))
            return false;
        database->password = sl_secrets_value(r->secrets, variable);
    }
    return (database->name.bytes && SL_PUSH(arena, &r->terms->databases, *database)) ||
           sl_error_no_memory(r->reader->error);
}

bool st_databases_read(const sl_reader *reader, const sl_path *path, sl_value databases,
                       sl_secrets *secrets, sl_terms *terms) {
    return sl_object_count(databases) > 0
               ? sl_read_entries(reader, path, databases, read_database,
                                 &(reading){reader, secrets, terms})
               : sl_refuse_at(reader, path, "must name at least one database");
}

bool st_pin_read(const sl_reader *reader, const sl_path *grant, sl_str library, sl_str sha256,
                 sl_terms *terms) {
    sl_path file = {grant, SL_STR("library")};
    sl_str rest = sha256;
    while (sl_str_accept(&rest, "0123456789abcdef"))
        continue;
    if (!sl_str_starts_with(library, SL_STR("/")))
        return sl_refuse_at(reader, &file, "must be the absolute path of a shared library");
    if (rest.length > 0 || sha256.length != SL_SHA256_HEX_SIZE - 1)
        return sl_refuse_at(reader, &(sl_path){grant, SL_STR("sha256")},
                            "must be 64 lowercase hex digits, as sha256sum prints them");
    terms->library_sha256 = sha256;
    return sl_read_name(reader, &file, library, &terms->library);
}
