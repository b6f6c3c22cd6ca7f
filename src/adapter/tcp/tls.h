/* tls.h: the client's side of TLS, as a filter between bytes and text. It does no input or output.
 * The peer's certificate is always verified, against the roots and the host. */
#ifndef SL_ADAPTER_TCP_TLS_H
#define SL_ADAPTER_TCP_TLS_H

#include "base/buf.h"
#include "base/error.h"

typedef struct ssl_ctx_st sl_tls_trust;
typedef struct ssl_st sl_tls;

/* The system's roots and these PEM certificates. Failure is SL_FAULT_USAGE. */
bool sl_tls_trust_open(sl_error *error, sl_str extra_roots, sl_tls_trust **out);

/* `host` is as a canonical address spells it. */
bool sl_tls_open(sl_error *error, sl_tls_trust *trust, sl_str host, sl_tls **out);

/* Each may be given NULL. */
void sl_tls_trust_close(sl_tls_trust *trust);
void sl_tls_close(sl_tls *tls);

/* The first hands over what came from the peer. The second appends what is to go there. */
void sl_tls_feed(sl_tls *tls, sl_str bytes);
void sl_tls_drain(sl_tls *tls, sl_buf *bytes);

/* These go as far as what has been fed allows. */
bool sl_tls_shake_hands(sl_error *error, sl_tls *tls, bool *is_done);
bool sl_tls_read(sl_error *error, sl_tls *tls, sl_buf *text, bool *has_ended);

/* After the handshake. With `is_last`, it also ends our side. */
bool sl_tls_write(sl_error *error, sl_tls *tls, sl_str text, bool is_last);

#endif
