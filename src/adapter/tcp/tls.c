#include "adapter/tcp/tls.h"

#include <netdb.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <stdio.h>

#include "adapter/roots.h"
#include "os/ip.h"
#include "os/library.h"

/* clang-format off */
#define SSL_FUNCTIONS(X)                                                                           \
    X(TLS_client_method) X(SSL_CTX_new) X(SSL_CTX_free) X(SSL_CTX_ctrl) X(SSL_CTX_set_verify)      \
    X(SSL_CTX_load_verify_dir) X(SSL_CTX_get_cert_store) X(X509_STORE_add_cert) X(X509_free)       \
    X(PEM_read_bio_X509) X(BIO_new_mem_buf) X(BIO_new) X(BIO_s_mem) X(BIO_free) X(BIO_read)        \
    X(BIO_write) X(BIO_ctrl_pending) X(SSL_new) X(SSL_free) X(SSL_set_bio) X(SSL_get_rbio)         \
    X(SSL_get_wbio) X(SSL_set1_host) X(SSL_set_hostflags) X(SSL_ctrl) X(SSL_get0_param)            \
    X(X509_VERIFY_PARAM_set1_ip_asc) X(SSL_connect) X(SSL_read) X(SSL_write) X(SSL_shutdown)       \
    X(SSL_get_error) X(SSL_get_verify_result) X(X509_verify_cert_error_string)                     \
    X(ERR_peek_last_error) X(ERR_clear_error) X(ERR_reason_error_string)
/* clang-format on */
SL_LIBRARY(ssl, "libssl.so.3", "libssl3", SSL_FUNCTIONS);

enum {
    RECORD_BYTES = 16384
};

/* The thread's queue of errors is left empty, as every other user of OpenSSL expects. */
static bool fail(sl_error *error, sl_fault fault, const char *what) {
    const char *reason = ssl.ERR_reason_error_string(ssl.ERR_peek_last_error());
    ssl.ERR_clear_error();
    return sl_error_set(error, fault, "%s: %s", what, reason ? reason : "no reason is given");
}

static bool add_roots(sl_error *error, sl_tls_trust *trust, sl_str pem) {
    BIO *source = ssl.BIO_new_mem_buf(pem.bytes, (int)pem.length);
    for (X509 *root; source && (root = ssl.PEM_read_bio_X509(source, NULL, NULL, NULL));) {
        (void)ssl.X509_STORE_add_cert(ssl.SSL_CTX_get_cert_store(trust), root);
        ssl.X509_free(root);
    }
    (void)ssl.BIO_free(source);
    if (ERR_GET_REASON(ssl.ERR_peek_last_error()) != PEM_R_NO_START_LINE)
        return fail(error, SL_FAULT_USAGE, "a certificate is damaged");
    ssl.ERR_clear_error();
    return true;
}

bool sl_tls_trust_open(sl_error *error, sl_str extra_roots, sl_tls_trust **out) {
    if (!sl_library_load(error, &ssl_library))
        return false;
    sl_tls_trust *trust = ssl.SSL_CTX_new(ssl.TLS_client_method());
    bool ok =
        (trust && ssl.SSL_CTX_ctrl(trust, SSL_CTRL_SET_MIN_PROTO_VERSION, TLS1_2_VERSION, NULL) &&
         ssl.SSL_CTX_load_verify_dir(trust, sl_system_roots_folder())) ||
        fail(error, SL_FAULT_USAGE, "TLS cannot be set up");
    if (!ok || (extra_roots.length > 0 && !add_roots(error, trust, extra_roots))) {
        sl_tls_trust_close(trust);
        return false;
    }
    ssl.SSL_CTX_set_verify(trust, SSL_VERIFY_PEER, NULL);
    *out = trust;
    return true;
}

void sl_tls_trust_close(sl_tls_trust *trust) {
    if (trust)
        ssl.SSL_CTX_free(trust);
}

/* A certificate has neither an address's brackets nor a name's last dot. */
static bool expect_host(sl_tls *tls, sl_str host) {
    sl_ip ip;
    bool is_address = sl_ip_read(host, &ip);
    if (sl_str_accept(&host, "[") || sl_str_ends_with(host, SL_STR(".")))
        host.length--;
    char name[NI_MAXHOST];
    snprintf(name, sizeof name, "%.*s", SL_STR_ARG(host));
    if (is_address)
        return ssl.X509_VERIFY_PARAM_set1_ip_asc(ssl.SSL_get0_param(tls), name);
    ssl.SSL_set_hostflags(tls, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    /* To OpenSSL, an empty name is any host, and one with a dot first is any below it. */
    return name[0] != '\0' && name[0] != '.' && ssl.SSL_set1_host(tls, name) &&
           ssl.SSL_ctrl(tls, SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name, name);
}

bool sl_tls_open(sl_error *error, sl_tls_trust *trust, sl_str host, sl_tls **out) {
    ssl.ERR_clear_error();
    sl_tls *tls = ssl.SSL_new(trust);
    if (tls)
        ssl.SSL_set_bio(tls, ssl.BIO_new(ssl.BIO_s_mem()), ssl.BIO_new(ssl.BIO_s_mem()));
    if (!tls || !ssl.SSL_get_rbio(tls) || !ssl.SSL_get_wbio(tls) || !expect_host(tls, host)) {
        sl_tls_close(tls);
        return fail(error, SL_FAULT_ACTION, "TLS cannot be set up");
    }
    *out = tls;
    return true;
}

void sl_tls_close(sl_tls *tls) {
    if (tls)
        ssl.SSL_free(tls);
}

void sl_tls_feed(sl_tls *tls, sl_str bytes) {
    (void)ssl.BIO_write(ssl.SSL_get_rbio(tls), bytes.bytes, (int)bytes.length);
}

void sl_tls_drain(sl_tls *tls, sl_buf *bytes) {
    BIO *waiting = ssl.SSL_get_wbio(tls);
    size_t count = ssl.BIO_ctrl_pending(waiting);
    if (count > 0 && sl_buf_reserve(bytes, count))
        bytes->length += (size_t)ssl.BIO_read(waiting, bytes->bytes + bytes->length, (int)count);
}

bool sl_tls_shake_hands(sl_error *error, sl_tls *tls, bool *is_done) {
    ssl.ERR_clear_error();
    int result = ssl.SSL_connect(tls);
    *is_done = result == 1;
    if (*is_done || ssl.SSL_get_error(tls, result) == SSL_ERROR_WANT_READ)
        return true;
    fail(error, SL_FAULT_ACTION, "the TLS handshake failed");
    long verdict = ssl.SSL_get_verify_result(tls);
    return verdict != X509_V_OK &&
           sl_error_set(error, SL_FAULT_ACTION, "the peer's certificate is refused: %s",
                        ssl.X509_verify_cert_error_string(verdict));
}

bool sl_tls_read(sl_error *error, sl_tls *tls, sl_buf *text, bool *has_ended) {
    char record[RECORD_BYTES];
    int count;
    ssl.ERR_clear_error();
    while ((count = ssl.SSL_read(tls, record, sizeof record)) > 0)
        sl_buf_add(text, (sl_str){record, (size_t)count});
    int code = ssl.SSL_get_error(tls, count);
    *has_ended = code == SSL_ERROR_ZERO_RETURN;
    return *has_ended || code == SSL_ERROR_WANT_READ || fail(error, SL_FAULT_ACTION, "TLS failed");
}

bool sl_tls_write(sl_error *error, sl_tls *tls, sl_str text, bool is_last) {
    return ((text.length == 0 || ssl.SSL_write(tls, text.bytes, (int)text.length) > 0) &&
            (!is_last || ssl.SSL_shutdown(tls) >= 0)) ||
           fail(error, SL_FAULT_ACTION, "TLS failed");
}
