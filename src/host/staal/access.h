/* access.h: the parts of a run config that say how the world is reached: `net`, `fs`, addresses and
 * secrets. What is read lives in the reader's context. */
#ifndef SL_HOST_STAAL_ACCESS_H
#define SL_HOST_STAAL_ACCESS_H

#include "adapter/service.h"
#include "effect/secrets.h"
#include "host/fields.h"
#include "host/rules.h"

/* The members that `net` and a model's provider share, as their fields were read. */
typedef struct st_net_members {
    sl_net_options options;
    int proxy;
    sl_value certificates;
} st_net_members;

extern const char *const st_proxy_choices[];

/* Their rows, for a struct that begins with them. */
#define ST_NET_FIELDS                                                                              \
    {"timeout_ms", SL_FIELD_INTEGER, offsetof(st_net_members, options.timeout_ms), 1,              \
     SL_DURATION_MAX_MS},                                                                          \
        {"connect_timeout_ms", SL_FIELD_INTEGER,                                                   \
         offsetof(st_net_members, options.connect_timeout_ms), 1, SL_DURATION_MAX_MS},             \
        {"proxy", SL_FIELD_CHOICE, offsetof(st_net_members, proxy), .choices = st_proxy_choices},  \
    {                                                                                              \
        "extra_root_certificates", SL_FIELD_LIST, offsetof(st_net_members, certificates)           \
    }

/* Reads the files of certificates. */
bool st_net_options_of(const sl_reader *reader, const sl_path *path, const st_net_members *found,
                       sl_net_options *out);

/* Reads `net` and `fs`, and passes over the document's other keys. The loop is left to the caller.
 */
bool st_access_read(const sl_reader *reader, sl_value document, sl_access *out);

/* Reads {"env": VARIABLE}. */
bool st_read_variable(const sl_reader *reader, const sl_path *path, sl_value value,
                      const char **out);

/* Likewise, and adds what the variable holds to the secrets. */
bool st_read_secret(const sl_reader *reader, const sl_path *path, sl_value value,
                    sl_secrets *secrets, sl_str *variable);

#endif
