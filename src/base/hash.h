/* hash.h: hashing of keys that an adversary may have chosen. */
#ifndef SL_BASE_HASH_H
#define SL_BASE_HASH_H

#include "base/str.h"

typedef struct sl_hash_key {
    unsigned char bytes[16];
} sl_hash_key;

sl_hash_key sl_hash_key_random(void);
uint64_t sl_hash(const sl_hash_key *key, sl_str bytes);

#endif
