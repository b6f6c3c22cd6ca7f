#include "value/dict.h"

#include "value/storage.h"

enum {
    SCANNED_CAPACITY = 8,
    LEAST_CAPACITY = 4,
    STRETCH = 512, /* `much_older` leads out of an entry's stretch of the log */
    /* Superseded values stay alive in the log. Once the run has grown by this much for each entry,
     * a copy without them has been paid for, and is made. */
    GROWTH_BYTES_PER_ENTRY = 1024,
    STEPS_PER_ENTRY = 4
};

static size_t index_length(size_t capacity) {
    if (capacity <= SCANNED_CAPACITY)
        return 0;
    return (size_t)1 << (64 - __builtin_clzll(capacity + capacity / 2));
}

size_t sl_dict_size(size_t capacity) {
    return sizeof(sl_dict) + capacity * sizeof(sl_dict_entry) +
           index_length(capacity) * sizeof(uint32_t);
}

static uint32_t *index_of(sl_dict *dict) {
    return (uint32_t *)(void *)(dict->entries + dict->capacity);
}

static inline uint32_t hash_of(const sl_dict *dict, const sl_key *key) {
    if (SL_LIKELY(sl_is_short(key->value)))
        return sl_hash_words(&dict->hash_key, key->value.head, key->value.as.bits);
    return (uint32_t)sl_hash(&dict->hash_key, key->text);
}

static bool has_value(const sl_dict *dict, uint32_t at) {
    return at != SL_NO_ENTRY && dict->entries[at].value.head != SL_TAG_UNSET;
}

size_t sl_dict_count(sl_value dict) {
    const sl_dict *storage = dict.as.dict;
    uint32_t length = (uint32_t)sl_length(dict), count = storage->key_count;
    /* Each entry changes the count by at most one. Start from the nearer end of the log. */
    bool from_start = length < storage->used - length;
    uint32_t change = 0;
    for (uint32_t at = from_start ? 0 : length; at < (from_start ? length : storage->used); at++)
        change += (uint32_t)has_value(storage, at) - has_value(storage, storage->entries[at].older);
    return from_start ? change : count - change;
}

/* The index's place for this key, which holds SL_NO_ENTRY if the key is new. */
static inline uint32_t *probe(sl_dict *dict, const sl_key *key, uint32_t hash) {
    uint32_t *index = index_of(dict);
    for (uint32_t at = hash;; at++) {
        uint32_t *place = &index[at & dict->index_mask];
        if (*place == SL_NO_ENTRY)
            return place;
        const sl_dict_entry *entry = &dict->entries[*place];
        if (entry->hash == hash && sl_key_matches(key, &entry->key))
            return place;
    }
}

/* The newest entry of this key that the view can see. */
static inline uint32_t find_entry(sl_value view, const sl_key *key) {
    sl_dict *dict = view.as.dict;
    uint32_t length = (uint32_t)sl_length(view);
    if (!dict->index_mask) {
        while (length-- > 0)
            if (sl_key_matches(key, &dict->entries[length].key))
                return length;
        return SL_NO_ENTRY;
    }
    uint32_t at = *probe(dict, key, hash_of(dict, key));
    while (at != SL_NO_ENTRY && at >= length) {
        const sl_dict_entry *entry = &dict->entries[at];
        at = at / STRETCH * STRETCH >= length ? entry->much_older : entry->older;
    }
    return at;
}

const sl_value *sl_dict_find(sl_value dict, const sl_key *key) {
    uint32_t at = find_entry(dict, key);
    return has_value(dict.as.dict, at) ? &dict.as.dict->entries[at].value : NULL;
}

/* Appends an entry to storage that has room. Takes its key and value. */
static void append(sl_dict *dict, sl_value key, sl_value value, uint32_t hash, uint32_t older) {
    uint32_t at = dict->used++, much_older = older;
    if (older != SL_NO_ENTRY) {
        dict->entries[older].newer = at;
        if (older / STRETCH == at / STRETCH)
            much_older = dict->entries[older].much_older;
    }
    dict->entries[at] = (sl_dict_entry){key, value, hash, SL_NO_ENTRY, older, much_older};
    dict->key_count += (uint32_t)has_value(dict, at) - has_value(dict, older);
    if (dict->index_mask) {
        uint32_t *index = index_of(dict), place = hash;
        while (index[place & dict->index_mask] != older)
            place++;
        index[place & dict->index_mask] = at;
    }
}

bool sl_dict_from(sl_ctx *cx, sl_value object, size_t extra, sl_value *out) {
    size_t capacity = sl_object_count(object) + extra;
    if (!sl_length_fits(cx, capacity) || !sl_spend(cx, STEPS_PER_ENTRY * sl_length(object)))
        return false;
    sl_dict *dict = sl_alloc(cx, sl_dict_size(capacity));
    if (!dict)
        return false;
    *dict = (sl_dict){.count.refs = 1, .capacity = (uint32_t)capacity};

    size_t places = index_length(capacity);
    bool has_hashes = sl_tag_of(object) == SL_TAG_DICT && object.as.dict->index_mask;
    if (places > 0) {
        dict->index_mask = (uint32_t)(places - 1);
        dict->hash_key = has_hashes ? object.as.dict->hash_key : *sl_ctx_hash_key(cx);
        memset(index_of(dict), 0xFF, places * sizeof(uint32_t));
    }
    const sl_value *key, *value;
    for (size_t cursor = 0; (value = sl_object_next(object, &cursor, &key));) {
        uint32_t hash = 0;
        if (places > 0)
            hash = has_hashes ? object.as.dict->entries[cursor - 1].hash
                              : hash_of(dict, &(sl_key){*key, sl_string_of(key)});
        append(dict, sl_retain(*key), sl_retain(*value), hash, SL_NO_ENTRY);
    }
    *out = sl_container(cx, SL_TAG_DICT, sl_height(object), dict->used, dict);
    return true;
}

static bool may_hold_much_garbage(const sl_ctx *cx, sl_dict *dict) {
    if (cx->bytes_left > dict->most_bytes_left)
        dict->most_bytes_left = cx->bytes_left;
    return dict->most_bytes_left - cx->bytes_left >
           (int64_t)dict->capacity * GROWTH_BYTES_PER_ENTRY;
}

static bool may_append(const sl_ctx *cx, sl_value view, unsigned height, bool supersedes) {
    sl_dict *dict = view.as.dict;
    return sl_is_writable(cx, view) && dict->used == sl_length(view) &&
           dict->used < dict->capacity && sl_may_reach_height(cx, view, height) &&
           !(supersedes && may_hold_much_garbage(cx, dict));
}

static bool is_mostly_removed(const sl_dict *dict) {
    return dict->used > SCANNED_CAPACITY && dict->key_count < dict->used / 4;
}

bool sl_dict_put(sl_ctx *cx, sl_value *dict, sl_value key, sl_value value) {
    sl_key wanted = {key, sl_string_of(&key)};
    sl_dict *storage = dict->as.dict;
    unsigned height = sl_height_with(sl_height(*dict), value);
    uint32_t at = find_entry(*dict, &wanted);
    bool shrinks = value.head == SL_TAG_UNSET && is_mostly_removed(storage);
    if (at != SL_NO_ENTRY && sl_is_unique(*dict) && storage->used == sl_length(*dict) && !shrinks) {
        storage->key_count += (uint32_t)(value.head != SL_TAG_UNSET) - has_value(storage, at);
        sl_assign(cx, &storage->entries[at].value, value);
        *dict = sl_container(cx, SL_TAG_DICT, height, storage->used, storage);
        return true;
    }
    if (shrinks || !may_append(cx, *dict, height, at != SL_NO_ENTRY)) {
        sl_value fresh;
        if (!sl_dict_from(cx, *dict, sl_dict_count(*dict) + LEAST_CAPACITY, &fresh)) {
            sl_release(cx, value);
            return false;
        }
        sl_assign(cx, dict, fresh);
        storage = fresh.as.dict;
        at = find_entry(fresh, &wanted);
    }
    append(storage, sl_retain(key), value, storage->index_mask ? hash_of(storage, &wanted) : 0, at);
    *dict = sl_container(cx, SL_TAG_DICT, height, storage->used, storage);
    return true;
}
