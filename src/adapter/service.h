/* service.h: what performs one family of net, fs, db or ffi, for one run.
 * A service borrows its access, and the terms of each grant. It is closed once no call of its tools
 * is in flight. effect/services.h says what those take and give. */
#ifndef SL_ADAPTER_SERVICE_H
#define SL_ADAPTER_SERVICE_H

#include "effect/c_type.h"
#include "effect/services.h"
#include "os/loop.h"
#include "value/members.h"

typedef struct sl_net_options {
    int64_t timeout_ms, connect_timeout_ms, max_response_bytes;
    bool uses_proxy;    /* the environment's */
    sl_str extra_roots; /* PEM certificates, trusted besides the system's */
} sl_net_options;

typedef struct sl_access {
    sl_loop *loop;
    sl_net_options net;
    int64_t max_read_bytes;
} sl_access;

typedef struct sl_database {
    sl_str name, host, dbname, user, password;
    int64_t port;
    bool uses_tls;
} sl_database;

/* What one grant says, beyond its limits. */
typedef struct sl_terms {
    SL_VEC(sl_database) databases;
    const char *library; /* of a C function, as are the rest */
    sl_str library_sha256;
    const sl_c_signature *signature;
} sl_terms;

/* Each failure is SL_FAULT_USAGE. */
typedef struct sl_service {
    /* Sets *out, if at all, to what `close` takes, even on failure. */
    bool (*open)(sl_error *error, const sl_access *access, void **out);
    /* Gives an adapter to a tool that has its class, and a capability's path as its name. Its owner
     * starts as the service. */
    bool (*bind)(sl_error *error, const sl_terms *terms, sl_tool *tool);
    void (*close)(void *service);
} sl_service;

extern const sl_service sl_http_service, sl_tcp_service, sl_file_service, sl_sqlite_service,
    sl_postgres_service, sl_foreign_service;

/* ---- For the services. ---- */

/* A zeroed one of this size. */
bool sl_service_new(sl_error *error, size_t size, void **out);

static inline int64_t sl_due_us(sl_loop *loop, int64_t delay_ms) {
    return sl_loop_update_now(loop) + delay_ms * 1000;
}

/* Members of the call's argument, borrowed until it is answered or abandoned. */
static inline sl_str sl_asked_text(const sl_call *call, const char *key) {
    return sl_member_text(call->arguments[0], key);
}

static inline sl_value sl_asked(const sl_call *call, const char *key) {
    return sl_member_value(call->arguments[0], key);
}

void sl_answer(sl_call *call, const sl_member *members);

/* What is known of an action that went wrong. */
typedef enum sl_mishap {
    SL_MISHAP_FAILED, /* that is its answer */
    SL_MISHAP_UNSENT, /* this try has changed nothing, and has learnt nothing of an earlier one */
    SL_MISHAP_UNKNOWN /* it may have happened */
} sl_mishap;

/* `cause` need not be UTF-8. */
void sl_answer_mishap(sl_call *call, sl_mishap mishap, const char *cause);

bool sl_is_utf8(sl_str text);

/* For a short message: puts `?` for each byte that is not UTF-8. */
void sl_repair_utf8(char *bytes, size_t length);

#endif
