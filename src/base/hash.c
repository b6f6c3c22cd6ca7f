#include "base/hash.h"

#include <sodium/crypto_shorthash_siphash24.h>
#include <stdlib.h>

sl_hash_key sl_hash_key_random(void) {
    sl_hash_key key;
    arc4random_buf(key.bytes, sizeof key.bytes);
    return key;
}

uint64_t sl_hash(const sl_hash_key *key, sl_str bytes) {
    uint64_t hash;
    crypto_shorthash_siphash24((unsigned char *)&hash, (const unsigned char *)bytes.bytes,
                               bytes.length, key->bytes);
    return hash;
}
