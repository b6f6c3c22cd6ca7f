#include "adapter/postgres/pq.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <unistd.h>

#include "adapter/roots.h"
#include "base/buf.h"
#include "os/file.h"
#include "os/work.h"

SL_LIBRARY_DEFINE(sl_pq, "libpq.so.5", "libpq5", SL_PQ_FUNCTIONS);

enum {
    LOOK_EVERY_MS = 20 /* at whether the connection is still wanted */
};

struct sl_pq_dial {
    sl_work work;
    sl_timer timer;
    sl_loop *loop;
    sl_on_dialled *on_dialled;
    void *data;
    atomic_bool is_cancelled;
    sl_buf settings, extra_roots;
    PGconn *connection;
    sl_error error;
};

/* libpq obeys these whatever a connection's settings say. */
bool sl_pq_load(sl_error *error) {
    static const char *const overriding[] = {"PGTZ", "PGDATESTYLE", "PGSERVICE"};
    for (size_t i = 0; i < SL_COUNT(overriding); i++)
        if (getenv(overriding[i]))
            return sl_error_set(error, SL_FAULT_USAGE,
                                "the variable %s would change PostgreSQL's sessions, and no grant "
                                "says so: unset it",
                                overriding[i]);
    return sl_library_load(error, &sl_pq_library);
}

bool sl_pq_fail(sl_error *error, const char *message) {
    return sl_error_set(error, SL_FAULT_ACTION, "%.*s", (int)strcspn(message, "\n"), message);
}

/* ---- Settings. ---- */

static void add_setting(sl_buf *settings, const char *key, sl_str value) {
    sl_buf_printf(settings, " %s='", key);
    for (size_t i = 0; i < value.length; i++) {
        if (value.bytes[i] == '\'' || value.bytes[i] == '\\')
            sl_buf_add_char(settings, '\\');
        sl_buf_add_char(settings, value.bytes[i]);
    }
    sl_buf_add_char(settings, '\'');
}

/* libpq fills what is left out from PG* variables and the user's home, which no grant names. */
static void write_settings(const sl_database *database, sl_buf *out) {
    sl_buf_printf(out,
                  "port=%d sslmode=%s hostaddr='' options='' passfile=/dev/null/none "
                  "sslcert=/dev/null/none sslcrl=/dev/null/none gssencmode=disable "
                  "ssl_min_protocol_version=TLSv1.2 target_session_attrs=any "
                  "client_encoding=UTF8 application_name=sluice",
                  (int)database->port, database->uses_tls ? "verify-full" : "disable");
    add_setting(out, "host", database->host);
    add_setting(out, "dbname", database->dbname);
    add_setting(out, "user", database->user);
    add_setting(out, "password", database->password);
}

/* ---- On the other thread. ---- */

static void ignore_notice(void *data, const char *notice) {
    (void)data, (void)notice;
}

static bool complete(sl_pq_dial *dial, PGconn *connection) {
    PostgresPollingStatusType status = PGRES_POLLING_WRITING;
    (void)sl_pq.PQsetNoticeProcessor(connection, ignore_notice, NULL);
    while (status != PGRES_POLLING_OK && sl_pq.PQstatus(connection) != CONNECTION_BAD &&
           !dial->is_cancelled) {
        struct pollfd ready = {sl_pq.PQsocket(connection),
                               status == PGRES_POLLING_READING ? POLLIN : POLLOUT};
        if (poll(&ready, 1, LOOK_EVERY_MS) > 0)
            status = sl_pq.PQconnectPoll(connection);
    }
    return (status == PGRES_POLLING_OK && sl_pq.PQsetnonblocking(connection, 1) == 0 &&
            sl_pq.PQenterPipelineMode(connection)) ||
           sl_pq_fail(&dial->error, sl_pq.PQerrorMessage(connection));
}

/* Of two settings with one key, libpq takes the last. */
static bool connect_trusting(sl_pq_dial *dial, const char *roots_path) {
    add_setting(&dial->settings, "sslrootcert", sl_str_of(roots_path));
    const char *settings = sl_buf_cstr(&dial->settings);
    PGconn *connection = dial->settings.failed ? NULL : sl_pq.PQconnectStart(settings);
    if (connection ? complete(dial, connection) : sl_error_no_memory(&dial->error))
        dial->connection = connection;
    else
        sl_pq.PQfinish(connection);
    return dial->connection;
}

/* libpq takes one file of roots and parses all of it each time, so the few extra ones go first. */
static void perform(sl_work *work) {
    sl_pq_dial *dial = SL_CONTAINER_OF(work, sl_pq_dial, work);
    if (dial->extra_roots.length > 0) {
        char path[SL_MEMORY_PATH_SIZE];
        int fd = sl_file_in_memory(sl_buf_str(&dial->extra_roots), path);
        if (fd < 0) {
            sl_pq_fail(&dial->error, strerror(errno));
            return;
        }
        bool is_settled = connect_trusting(dial, path) ||
                          !strstr(dial->error.message, "certificate verify failed");
        (void)close(fd);
        if (is_settled)
            return;
    }
    (void)connect_trusting(dial, sl_system_roots_bundle());
}

/* ---- On the loop. ---- */

static void dial_free(sl_pq_dial *dial) {
    sl_timer_stop(dial->loop, &dial->timer);
    sl_buf_free(&dial->settings);
    sl_buf_free(&dial->extra_roots);
    free(dial);
}

static void finish(sl_work *work) {
    sl_pq_dial *dial = SL_CONTAINER_OF(work, sl_pq_dial, work);
    if (dial->is_cancelled)
        sl_pq.PQfinish(dial->connection);
    else
        dial->on_dialled(dial->data, dial->connection, dial->error.message);
    dial_free(dial);
}

void sl_pq_dial_cancel(sl_pq_dial *dial) {
    if (!dial)
        return;
    sl_timer_stop(dial->loop, &dial->timer);
    dial->is_cancelled = true;
}

static void on_timeout(sl_timer *timer) {
    sl_pq_dial *dial = SL_CONTAINER_OF(timer, sl_pq_dial, timer);
    sl_pq_dial_cancel(dial);
    dial->on_dialled(dial->data, NULL, "the connection was not made in time");
}

sl_pq_dial *sl_pq_dial_start(const sl_access *access, const sl_database *database,
                             sl_on_dialled *on_dialled, void *data) {
    sl_pq_dial *dial = malloc(sizeof *dial);
    if (!dial)
        return NULL;
    *dial = (sl_pq_dial){{perform, finish}, {on_timeout}, access->loop, on_dialled, data};
    write_settings(database, &dial->settings);
    sl_buf_add(&dial->extra_roots, access->net.extra_roots);
    if (!dial->extra_roots.failed &&
        sl_timer_start(dial->loop, &dial->timer,
                       sl_due_us(dial->loop, access->net.connect_timeout_ms)) &&
        sl_work_start(&dial->error, dial->loop, &dial->work))
        return dial;
    dial_free(dial);
    return NULL;
}
