#include "value/dict.h"

#include "value/map.h"
#include "value/storage.h"

enum {
    SCANNED_CAPACITY = 8,
    LEAST_CAPACITY = 4,
    STRETCH = 512, /* `much_older` leads out of an entry's stretch of the log */
    /* Superseded values stay alive in the log. Once the run has grown by this much for each entry,
     * a copy without them has been paid for, and is made. */
    GROWTH_BYTES_PER_ENTRY = 1024,
    STEPS_PER_ENTRY = 4,
    PREFETCH_DISTANCE = 16,
    PLAIN_REACH = 4 /* the places at which a key may be, in a plain index */
};

/* Where a search for a key ended. */
typedef struct search {
    uint32_t entry; /* the newest that the view can see, or SL_NO_ENTRY */
    uint32_t hash;
    uint32_t *place; /* the key's in the index; NULL if there is no index, or no room in reach */
} search;

static size_t index_length(size_t capacity) {
    if (capacity <= SCANNED_CAPACITY)
        return 0;
    return (size_t)1 << (64 - __builtin_clzll(capacity + capacity / 2));
}

size_t sl_dict_size(size_t capacity) {
    return sizeof(sl_dict) + index_length(capacity) * sizeof(uint32_t) +
           capacity * (sizeof(sl_dict_entry) + sizeof(uint32_t) + sizeof(sl_dict_links));
}

static inline uint32_t hash_of(const sl_dict *dict, const sl_key *key) {
    if (SL_LIKELY(sl_is_short(key->value)))
        return sl_hash_words(&dict->hash_key, key->value.head, key->value.as.bits);
    return (uint32_t)sl_hash(&dict->hash_key, key->text);
}

static inline uint32_t plain_hash_of(sl_value key) {
    return sl_is_short(key) ? (uint32_t)sl_map_integer(key).as.bits : 0;
}

static bool has_value(const sl_dict *dict, uint32_t at) {
    return at != SL_NO_ENTRY && dict->entries[at].value.head != SL_TAG_UNSET;
}

static uint32_t older_than(const sl_dict *dict, uint32_t at) {
    return dict->has_links ? sl_dict_links_of(dict)[at].older : SL_NO_ENTRY;
}

size_t sl_dict_count(sl_value dict) {
    const sl_dict *storage = dict.as.dict;
    uint32_t length = (uint32_t)sl_length(dict), count = storage->key_count;
    /* Each entry changes the count by at most one. Start from the nearer end of the log. */
    bool from_start = length < storage->used - length;
    uint32_t change = 0;
    for (uint32_t at = from_start ? 0 : length; at < (from_start ? length : storage->used); at++)
        change += (uint32_t)has_value(storage, at) - has_value(storage, older_than(storage, at));
    return from_start ? change : count - change;
}

/* The version of entry `at` that a view of `length` entries, which ends before it, can see. */
static uint32_t version_within(const sl_dict *dict, uint32_t at, uint32_t length) {
    if (!dict->has_links)
        return SL_NO_ENTRY;
    const sl_dict_links *links = sl_dict_links_of(dict);
    while (at != SL_NO_ENTRY && at >= length)
        at = at / STRETCH * STRETCH >= length ? links[at].much_older : links[at].older;
    return at;
}

static inline __attribute__((always_inline)) search search_for(sl_value view, const sl_key *key) {
    const sl_dict *dict = view.as.dict;
    uint32_t length = (uint32_t)sl_length(view), mask = dict->index_mask;
    if (!mask) {
        while (length-- > 0)
            if (sl_key_matches(key, &dict->entries[length].key))
                return (search){length};
        return (search){SL_NO_ENTRY};
    }
    uint32_t hash = dict->is_plain ? plain_hash_of(key->value) : hash_of(dict, key);
    for (uint32_t probe = hash;; probe++) {
        uint32_t *place = &dict->index[probe & mask], at = *place & mask;
        if (*place == SL_NO_ENTRY)
            return (search){SL_NO_ENTRY, hash, place};
        if ((*place ^ hash) <= mask && sl_key_matches(key, &dict->entries[at].key))
            return (search){SL_LIKELY(at < length) ? at : version_within(dict, at, length), hash,
                            place};
        if (dict->is_plain && probe - hash == PLAIN_REACH - 1)
            return (search){SL_NO_ENTRY};
    }
}

static const sl_value *value_at(const sl_dict *dict, uint32_t at) {
    return has_value(dict, at) ? &dict->entries[at].value : NULL;
}

static search search_for_any(sl_value view, const sl_key *key) {
    return search_for(view, key);
}

/* The compiler drops all that concerns long keys from this copy. */
static inline __attribute__((always_inline)) search search_for_short(sl_value view, sl_value key) {
    if (!sl_is_short(key))
        __builtin_unreachable();
    return search_for(view, &(sl_key){key});
}

static __attribute__((noinline)) search search_for_string(sl_value view, sl_value key) {
    return search_for_any(view, &(sl_key){key, sl_string_of(&key)});
}

const sl_value *sl_dict_find(sl_value dict, const sl_key *key) {
    return value_at(dict.as.dict, search_for_any(dict, key).entry);
}

__attribute__((noinline)) const sl_value *sl_dict_find_short(sl_value dict, sl_value key) {
    uint32_t at = search_for_short(dict, key).entry;
    /* Frozen storage is never written, since other threads may read it. */
    if (at != SL_NO_ENTRY && (dict.head & SL_TAG_COUNTED))
        dict.as.dict->last_found = at;
    return value_at(dict.as.dict, at);
}

static void link_entry(sl_dict *dict, uint32_t at, uint32_t older) {
    sl_dict_links *links = sl_dict_links_of(dict);
    if (!dict->has_links)
        memset(links, 0xFF, at * sizeof *links);
    dict->has_links = true;
    uint32_t much_older = older;
    if (older != SL_NO_ENTRY) {
        links[older].newer = at;
        if (older / STRETCH == at / STRETCH)
            much_older = links[older].much_older;
    }
    links[at] = (sl_dict_links){SL_NO_ENTRY, older, much_older};
}

/* Appends an entry to storage that has room, after a search of all of it. Takes key and value. */
static inline void append(sl_dict *dict, sl_value key, sl_value value, search found) {
    uint32_t at = dict->used++;
    if (dict->has_links || found.entry != SL_NO_ENTRY)
        link_entry(dict, at, found.entry);
    dict->entries[at] = (sl_dict_entry){key, value};
    dict->key_count += (uint32_t)has_value(dict, at) - has_value(dict, found.entry);
    if (found.place) {
        if (!dict->is_plain)
            sl_dict_hashes(dict)[at] = found.hash;
        *found.place = (found.hash & ~dict->index_mask) | at;
    }
}

/* Indexes entries whose keys all differ. */
static void fill_index(sl_dict *dict) {
    uint32_t *index = dict->index, *hashes = sl_dict_hashes(dict), mask = dict->index_mask;
    memset(index, 0xFF, ((size_t)mask + 1) * sizeof *index);
    for (uint32_t at = 0, used = dict->used; at < used; at++) {
        if (at + PREFETCH_DISTANCE < used)
            __builtin_prefetch(&index[hashes[at + PREFETCH_DISTANCE] & mask]);
        uint32_t probe = hashes[at];
        while (index[probe & mask] != SL_NO_ENTRY)
            probe++;
        index[probe & mask] = (hashes[at] & ~mask) | at;
    }
}

/* Likewise, unless the keys do not suit a plain index. */
static bool fill_plain_index(sl_dict *dict) {
    uint32_t *index = dict->index, mask = dict->index_mask;
    if (dict->used == 0 || sl_tag_of(dict->entries[0].key) != sl_tag_of(sl_map_key(sl_integer(0))))
        return false;
    memset(index, 0xFF, ((size_t)mask + 1) * sizeof *index);
    for (uint32_t at = 0; at < dict->used; at++) {
        uint32_t hash = plain_hash_of(dict->entries[at].key), probe = hash;
        while (index[probe & mask] != SL_NO_ENTRY)
            if (++probe - hash == PLAIN_REACH)
                return false;
        index[probe & mask] = (hash & ~mask) | at;
    }
    return true;
}

static bool copy_entries(sl_ctx *cx, sl_value object, size_t extra, bool may_be_plain,
                         sl_value *out) {
    size_t capacity = sl_object_count(object) + extra;
    if (!sl_length_fits(cx, capacity) || !sl_spend(cx, STEPS_PER_ENTRY * sl_length(object)))
        return false;
    sl_dict *dict = sl_alloc(cx, sl_dict_size(capacity));
    if (!dict)
        return false;
    *dict = (sl_dict){.count.refs = 1,
                      .capacity = (uint32_t)capacity,
                      .index = (uint32_t *)(void *)(dict->entries + capacity)};

    size_t places = index_length(capacity);
    bool has_hashes =
        sl_tag_of(object) == SL_TAG_DICT && object.as.dict->index_mask && !object.as.dict->is_plain;
    dict->index_mask = places > 0 ? (uint32_t)(places - 1) : 0;
    const uint32_t *known = has_hashes ? sl_dict_hashes(object.as.dict) : NULL;
    uint32_t *hashes = sl_dict_hashes(dict), used = 0;
    const sl_value *key, *value;
    for (size_t cursor = 0; (value = sl_object_next(object, &cursor, &key)); used++) {
        dict->entries[used] = (sl_dict_entry){sl_retain(*key), sl_retain(*value)};
        if (known)
            hashes[used] = known[cursor - 1];
    }
    dict->used = dict->key_count = used;
    dict->is_plain = places > 0 && may_be_plain && fill_plain_index(dict);
    if (places > 0 && !dict->is_plain) {
        dict->hash_key = has_hashes ? object.as.dict->hash_key : *sl_ctx_hash_key(cx);
        for (uint32_t at = 0; !known && at < used; at++) {
            key = &dict->entries[at].key;
            hashes[at] = hash_of(dict, &(sl_key){*key, sl_string_of(key)});
        }
        fill_index(dict);
    }
    *out = sl_container(cx, SL_TAG_DICT, sl_height(object), dict->used, dict);
    return true;
}

bool sl_dict_from(sl_ctx *cx, sl_value object, size_t extra, sl_value *out) {
    return copy_entries(cx, object, extra, true, out);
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

static bool is_crowded_out(const sl_dict *dict, search found) {
    return dict->is_plain && !found.place;
}

/* Gives *dict storage of its own with room for the key, and searches that. */
static __attribute__((noinline)) bool renew(sl_ctx *cx, sl_value *dict, sl_value key,
                                            search *found) {
    do {
        sl_value fresh;
        if (!copy_entries(cx, *dict, sl_dict_count(*dict) + LEAST_CAPACITY,
                          !is_crowded_out(dict->as.dict, *found), &fresh))
            return false;
        sl_assign(cx, dict, fresh);
        *found = search_for_string(fresh, key);
    } while (is_crowded_out(dict->as.dict, *found));
    return true;
}

bool sl_dict_put(sl_ctx *cx, sl_value *dict, sl_value key, sl_value value) {
    sl_dict *storage = dict->as.dict;
    search found =
        SL_LIKELY(sl_is_short(key)) ? search_for_short(*dict, key) : search_for_string(*dict, key);
    unsigned height = sl_height_with(sl_height(*dict), value);
    bool is_known = found.entry != SL_NO_ENTRY;
    bool shrinks = value.head == SL_TAG_UNSET && is_mostly_removed(storage);
    if (is_known && sl_is_unique(*dict) && storage->used == sl_length(*dict) && !shrinks) {
        storage->key_count +=
            (uint32_t)(value.head != SL_TAG_UNSET) - has_value(storage, found.entry);
        if (SL_UNLIKELY(height > sl_height(*dict)))
            *dict = sl_container(cx, SL_TAG_DICT, height, storage->used, storage);
        sl_assign(cx, &storage->entries[found.entry].value, value);
        return true;
    }
    if (SL_UNLIKELY(shrinks || is_crowded_out(storage, found) ||
                    !may_append(cx, *dict, height, is_known))) {
        if (!renew(cx, dict, key, &found)) {
            sl_release(cx, value);
            return false;
        }
        storage = dict->as.dict;
    }
    append(storage, sl_retain(key), value, found);
    *dict = sl_container(cx, SL_TAG_DICT, height, storage->used, storage);
    return true;
}
