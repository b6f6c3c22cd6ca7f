/* dict.h: objects whose keys come from data. Use them through value.h.
 * The storage is a log of entries and a hash index, and a value is a view of the log's start
 * (see repr.h). To replace a key in shared storage is to append an entry that supersedes the old
 * one for longer views only; an entry with no value removes its key. Growing the storage leaves
 * superseded entries behind. */
#ifndef SL_VALUE_DICT_H
#define SL_VALUE_DICT_H

#include "value/value.h"

#define SL_NO_ENTRY UINT32_MAX

typedef struct sl_dict_entry {
    sl_value key, value;
    uint32_t hash;
    uint32_t newer, older; /* the neighbouring entries of the same key */
    uint32_t much_older;   /* a shortcut along `older`, for views far behind the log's end */
} sl_dict_entry;

typedef struct sl_dict {
    sl_container_count count;
    uint32_t used, capacity;
    uint32_t index_mask;     /* 0 if the dictionary is small enough to scan */
    uint32_t key_count;      /* of the longest view */
    int64_t most_bytes_left; /* in its context, at any replacement so far */
    sl_hash_key hash_key;
    sl_dict_entry entries[]; /* then the index: for each key, its newest entry */
} sl_dict;

size_t sl_dict_size(size_t capacity);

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

/* A dictionary with the entries of any object, and room for `extra` more. */
bool sl_dict_from(sl_ctx *cx, sl_value object, size_t extra, sl_value *out);

size_t sl_dict_count(sl_value dict);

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
        if (entry->newer >= length && entry->value.head != SL_TAG_UNSET) {
            *key = &entry->key;
            return &entry->value;
        }
    }
    return NULL;
}

#endif
