/* dict.h: objects whose keys come from data. Use them through value.h.
 * The storage is a log of entries and a hash index, and a value is a view of the log's start
 * (see repr.h). To replace a key in shared storage is to append an entry that supersedes the old
 * one for longer views only; an entry with no value removes its key. Growing the storage leaves
 * superseded entries behind.
 * Integer keys (see map.h) are mostly ids that count up, which collide least, and lie closest,
 * when they are their own hashes. The index is *plain* like that for as long as every key finds a
 * place near its own. Otherwise the hash is keyed, so no choice of keys makes a search slow. */
#ifndef SL_VALUE_DICT_H
#define SL_VALUE_DICT_H

#include "value/value.h"

#define SL_NO_ENTRY UINT32_MAX

typedef struct sl_dict_entry {
    sl_value key, value;
} sl_dict_entry;

/* The neighbouring entries of the same key. */
typedef struct sl_dict_links {
    uint32_t newer, older;
    uint32_t much_older; /* a shortcut along `older`, for views far behind the log's end */
} sl_dict_links;

/* After the entries come the index, each entry's hash, and room for the links. A search reads only
 * the first two, and the header's size keeps an entry within one cache line. */
typedef struct sl_dict {
    sl_container_count count;
    uint32_t used, capacity;
    uint32_t index_mask;     /* 0 if the dictionary is small enough to scan */
    uint32_t key_count;      /* of the longest view */
    int64_t most_bytes_left; /* in its context, at any replacement so far */
    sl_hash_key hash_key;
    /* For each key, its newest entry in the bits of `index_mask`, and its hash in the others. */
    uint32_t *index;
    uint32_t last_found; /* an entry, since a key that is read is often put next */
    bool has_links;      /* not until an entry is superseded */
    bool is_plain;       /* then no hashes are kept */
    sl_dict_entry entries[];
} sl_dict;

size_t sl_dict_size(size_t capacity);

static inline uint32_t *sl_dict_hashes(const sl_dict *dict) {
    return dict->index + (dict->index_mask ? (size_t)dict->index_mask + 1 : 0);
}

static inline sl_dict_links *sl_dict_links_of(const sl_dict *dict) {
    return (sl_dict_links *)(sl_dict_hashes(dict) + dict->capacity);
}

/* Whether a view of `length` entries sees a later one of the same key. */
static inline bool sl_dict_is_superseded(const sl_dict *dict, size_t at, size_t length) {
    return dict->has_links && sl_dict_links_of(dict)[at].newer < length;
}

/* A key to look for: a String, or for a long text that is no value, just its tag. */
typedef struct sl_key {
    sl_value value;
    sl_str text;
} sl_key;

static inline bool sl_key_matches(const sl_key *key, const sl_value *candidate) {
    if (sl_is_short(key->value))
        return candidate->head == key->value.head && candidate->as.bits == key->value.as.bits;
    return sl_str_equal(sl_string_of(candidate), key->text);
}

const sl_value *sl_dict_find(sl_value dict, const sl_key *key);
const sl_value *sl_dict_find_short(sl_value dict, sl_value key);

/* A dictionary with the entries of any object, and room for `extra` more. */
bool sl_dict_from(sl_ctx *cx, sl_value object, size_t extra, sl_value *out);

size_t sl_dict_count(sl_value dict);

/* Where the value of a short key may be overwritten, if it was the last to be found; or NULL. */
static inline sl_value *sl_dict_last_place(sl_value dict, sl_value key) {
    sl_dict *storage = dict.as.dict;
    uint32_t at = storage->last_found, length = (uint32_t)sl_length(dict);
    sl_dict_entry *entry = storage->entries + at;
    return (dict.head & SL_TAG_COUNTED) && storage->count.refs == 1 && storage->used == length &&
                   at < length && sl_is_same(entry->key, key) &&
                   entry->value.head != SL_TAG_UNSET && !sl_dict_is_superseded(storage, at, length)
               ? &entry->value
               : NULL;
}

/* As sl_object_put; but with no value, removes a key that the dictionary has. */
bool sl_dict_put(sl_ctx *cx, sl_value *dict, sl_value key, sl_value value);

/* Steps through any object's entries in no stated order, from *cursor = 0. Gives the next value
 * and sets *key, or gives NULL at the end. */
static inline const sl_value *sl_object_next(sl_value object, size_t *cursor,
                                             const sl_value **key) {
    size_t length = sl_length(object);
    while (*cursor < length) {
        size_t at = (*cursor)++;
        if (sl_tag_of(object) == SL_TAG_RECORD) {
            *key = &object.as.record->shape->keys[at];
            return &object.as.record->values[at];
        }
        const sl_dict_entry *entry = &object.as.dict->entries[at];
        if (!sl_dict_is_superseded(object.as.dict, at, length) &&
            entry->value.head != SL_TAG_UNSET) {
            *key = &entry->key;
            return &entry->value;
        }
    }
    return NULL;
}

#endif
