/* curl.h: what the client's files share: libcurl, and its engine on our loop. */
#ifndef SL_ADAPTER_HTTP_CURL_H
#define SL_ADAPTER_HTTP_CURL_H

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>

#include "os/library.h"
#include "os/loop.h"

/* Macros that only check their arguments. */
#undef curl_easy_setopt
#undef curl_easy_getinfo
#undef curl_multi_setopt

/* clang-format off */
#define SL_CURL_FUNCTIONS(X)                                                                       \
    X(curl_global_init) X(curl_multi_init) X(curl_multi_cleanup) X(curl_multi_setopt)              \
    X(curl_multi_add_handle) X(curl_multi_remove_handle) X(curl_multi_socket_action)               \
    X(curl_multi_assign) X(curl_multi_info_read) X(curl_easy_init) X(curl_easy_cleanup)            \
    X(curl_easy_setopt) X(curl_easy_getinfo) X(curl_easy_strerror) X(curl_easy_header)             \
    X(curl_slist_append) X(curl_slist_free_all)
/* clang-format on */
SL_LIBRARY_DECLARE(sl_curl, SL_CURL_FUNCTIONS);

/* Belongs to the caller, and is never moved. */
typedef struct sl_curl_engine {
    sl_loop *loop;
    void (*on_done)(CURL *easy, CURLcode code); /* never from inside libcurl */
    CURLM *multi;
    sl_timer timer;
    sl_job job;
} sl_curl_engine;

/* The engine has its first two members. Close it whether or not this succeeds. */
bool sl_curl_engine_open(sl_error *error, sl_curl_engine *engine);
void sl_curl_engine_close(sl_curl_engine *engine);

#endif
