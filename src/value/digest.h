/* digest.h: SHA-256 over a sequence of parts, encoded so that different sequences differ. */
#ifndef SL_VALUE_DIGEST_H
#define SL_VALUE_DIGEST_H

#include <nettle/sha2.h>

#include "value/value.h"

enum {
    SL_DIGEST_SIZE = SHA256_DIGEST_SIZE,
    SL_SHA256_HEX_SIZE = 2 * SL_DIGEST_SIZE + 1
};

typedef struct sha256_ctx sl_digest;

void sl_digest_begin(sl_digest *digest);
void sl_digest_integer(sl_digest *digest, int64_t integer);
void sl_digest_text(sl_digest *digest, sl_str text);

/* Does not depend on how the value is stored. Of what lies deeper than JSON can be written, only
 * the kinds count. Fails only at a limit. */
bool sl_digest_value(sl_ctx *cx, sl_digest *digest, sl_value value);

void sl_digest_end(sl_digest *digest, unsigned char out[SL_DIGEST_SIZE]);
void sl_digest_end_in_hex(sl_digest *digest, char out[SL_SHA256_HEX_SIZE]);

/* The plain SHA-256 of one text. */
void sl_sha256_in_hex(sl_str text, char out[SL_SHA256_HEX_SIZE]);

#endif
