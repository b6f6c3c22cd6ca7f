#include "adapter/http/curl.h"

#include "os/watch.h"

SL_LIBRARY_DEFINE(sl_curl, "libcurl.so.4", "libcurl4", SL_CURL_FUNCTIONS);

enum {
    KEPT_CONNECTIONS_MAX = 64
};

static void advance(sl_curl_engine *engine, curl_socket_t fd, int events) {
    int count;
    (void)sl_curl.curl_multi_socket_action(engine->multi, fd, events, &count);
    for (const CURLMsg *done; (done = sl_curl.curl_multi_info_read(engine->multi, &count));)
        engine->on_done(done->easy_handle, done->data.result);
}

static void on_ready(void *data, int fd, unsigned ways) {
    advance(data, fd,
            (ways & SL_READABLE ? CURL_CSELECT_IN : 0) |
                (ways & SL_WRITABLE ? CURL_CSELECT_OUT : 0));
}

static void on_timer(sl_timer *timer) {
    advance(SL_CONTAINER_OF(timer, sl_curl_engine, timer), CURL_SOCKET_TIMEOUT, 0);
}

static void on_job(sl_job *job) {
    advance(SL_CONTAINER_OF(job, sl_curl_engine, job), CURL_SOCKET_TIMEOUT, 0);
}

/* A socket that cannot be watched runs into its request's time limit. */
static int watch_socket(CURL *easy, curl_socket_t fd, int what, void *data, void *assigned) {
    sl_curl_engine *engine = data;
    sl_watch *watch = assigned;
    sl_error error;
    (void)easy;
    if (what == CURL_POLL_REMOVE) {
        sl_watch_close(watch);
    } else if (watch || sl_watch_open(&error, engine->loop, fd, on_ready, engine, &watch)) {
        (void)sl_curl.curl_multi_assign(engine->multi, fd, watch);
        sl_watch_for(watch, (what & CURL_POLL_IN ? SL_READABLE : 0) |
                                (what & CURL_POLL_OUT ? SL_WRITABLE : 0));
    }
    return 0;
}

static int set_timer(CURLM *multi, long delay_ms, void *data) {
    sl_curl_engine *engine = data;
    (void)multi;
    if (delay_ms < 0)
        sl_timer_stop(engine->loop, &engine->timer);
    else if (delay_ms == 0 || !sl_timer_start(engine->loop, &engine->timer,
                                              sl_loop_update_now(engine->loop) + delay_ms * 1000))
        sl_job_post(engine->loop, &engine->job);
    return 0;
}

bool sl_curl_engine_open(sl_error *error, sl_curl_engine *engine) {
    engine->timer.run = on_timer;
    engine->job.run = on_job;
    if (!sl_library_load(error, &sl_curl_library))
        return false;
    if (sl_curl.curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK ||
        !(engine->multi = sl_curl.curl_multi_init()))
        return sl_error_set(error, SL_FAULT_USAGE, "libcurl cannot be set up");
    (void)sl_curl.curl_multi_setopt(engine->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    (void)sl_curl.curl_multi_setopt(engine->multi, CURLMOPT_SOCKETDATA, engine);
    (void)sl_curl.curl_multi_setopt(engine->multi, CURLMOPT_TIMERFUNCTION, set_timer);
    (void)sl_curl.curl_multi_setopt(engine->multi, CURLMOPT_TIMERDATA, engine);
    (void)sl_curl.curl_multi_setopt(engine->multi, CURLMOPT_MAXCONNECTS,
                                    (long)KEPT_CONNECTIONS_MAX);
    return true;
}

void sl_curl_engine_close(sl_curl_engine *engine) {
    if (engine->multi)
        (void)sl_curl.curl_multi_cleanup(engine->multi);
    sl_timer_stop(engine->loop, &engine->timer);
    sl_job_cancel(&engine->job);
}
