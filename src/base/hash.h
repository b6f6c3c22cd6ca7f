/* hash.h: hashing of keys that an adversary may have chosen. */
#ifndef SL_BASE_HASH_H
#define SL_BASE_HASH_H

#include "base/str.h"

typedef struct sl_hash_key {
    unsigned char bytes[16];
} sl_hash_key;

sl_hash_key sl_hash_key_random(void);
uint64_t sl_hash(const sl_hash_key *key, sl_str bytes);

/* For a key of two words, in a tenth of the time. It is NH, UMAC's universal hash, by which two
 * keys collide with a chance of 2^-32 as long as no hash is revealed, and then a mix of its bits.
 */
static inline uint32_t sl_hash_words(const sl_hash_key *key, uint64_t first, uint64_t second) {
    uint32_t k[4];
    memcpy(k, key->bytes, sizeof k);
    uint64_t sum = (uint64_t)((uint32_t)first + k[0]) * ((uint32_t)(first >> 32) + k[1]) +
                   (uint64_t)((uint32_t)second + k[2]) * ((uint32_t)(second >> 32) + k[3]);
    return (uint32_t)((sum ^ sum >> 32) * 0x9E3779B97F4A7C15U >> 32);
}

#endif
