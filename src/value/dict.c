#include "value/dict.h"

#include "value/storage.h"

enum {
    SCANNED_CAPACITY = 16,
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

static uint32_t hash_of(sl_value view, const sl_key *key) {
    sl_dict *dict = view.as.dict;
    bool is_short = sl_is_short(key->value);
    if (is_short && sl_key_matches(key, &dict->recent_key))
        return dict->recent_hash;
    uint32_t hash = (uint32_t)sl_hash(&dict->hash_key, key->text);
    /* Other threads may be reading a frozen dictionary. */
    if (is_short && (view.head & SL_TAG_COUNTED)) {
        dict->recent_key = key->value;
        dict->recent_hash = hash;
    }
    return hash;
}

/* The index's place for this key, which holds SL_NO_ENTRY if the key is new. */
static uint32_t *probe(sl_dict *dict, const sl_key *key, uint32_t hash) {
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
static uint32_t find_entry(sl_value view, const sl_key *key) {
    sl_dict *dict = view.as.dict;
    uint32_t length = (uint32_t)sl_length(view);
    if (!dict->index_mask) {
        while (length-- > 0)
            if (sl_key_matches(key, &dict->entries[length].key))
                return length;
        return SL_NO_ENTRY;
    }
    uint32_t at = *probe(dict, key, hash_of(view, key));
    while (at != SL_NO_ENTRY && at >= length) {
        const sl_dict_entry *entry = &dict->entries[at];
        at = at / STRETCH * STRETCH >= length ? entry->much_older : entry->older;
    }
    return at;
}

const sl_value *sl_dict_find(sl_value dict, const sl_key *key) {
    uint32_t at = find_entry(dict, key);
    return at == SL_NO_ENTRY ? NULL : &dict.as.dict->entries[at].value;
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
                              : (uint32_t)sl_hash(&dict->hash_key, sl_string_of(key));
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

bool sl_dict_put(sl_ctx *cx, sl_value *dict, sl_value key, sl_value value) {
    sl_key wanted = {key, sl_string_of(&key)};
    unsigned height = sl_height_with(sl_height(*dict), value);
    uint32_t at = find_entry(*dict, &wanted);
    if (at != SL_NO_ENTRY && sl_is_unique(*dict)) {
        sl_assign(cx, &dict->as.dict->entries[at].value, value);
        *dict = sl_container(cx, SL_TAG_DICT, height, sl_length(*dict), dict->as.dict);
        return true;
    }
    if (!may_append(cx, *dict, height, at != SL_NO_ENTRY)) {
        sl_value larger;
        if (!sl_dict_from(cx, *dict, sl_object_count(*dict) + LEAST_CAPACITY, &larger)) {
            sl_release(cx, value);
            return false;
        }
        sl_assign(cx, dict, larger);
        at = find_entry(*dict, &wanted);
    }
    sl_dict *storage = dict->as.dict;
    append(storage, sl_retain(key), value, storage->index_mask ? hash_of(*dict, &wanted) : 0, at);
    *dict = sl_container(cx, SL_TAG_DICT, height, storage->used, storage);
    return true;
}
