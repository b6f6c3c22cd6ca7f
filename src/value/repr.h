/* repr.h: how a value is laid out. Code outside src/value and src/vm uses value.h.
 *
 * A value is two words. Scalars and strings of up to 15 bytes fit in them. A longer string, a list
 * or a dictionary is a *view*: a length, and a pointer to storage that only ever grows at its end.
 * 1. What a view can see never changes while another reference to its storage exists.
 * 2. So the longest view may append in place even when the storage is shared. That makes growing
 *    a collection amortised O(1) wherever it is kept, with no analysis of who else holds it.
 * 3. Everything in a container's storage is of lower height than the container, and shared storage
 *    takes only items that keep this true. So storage never reaches itself, and counts free all.
 * 4. A string of up to 15 bytes is always short and padded with zeros.
 * 5. A list or string that a program grows at its front gets *backward* storage, which mirrors all
 *    of this: it fills from its end, and a view sees its last items. */
#ifndef SL_VALUE_REPR_H
#define SL_VALUE_REPR_H

#include "base/str.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "a short string lies after the tag, which must be a value's first byte"
#endif

typedef struct sl_value {
    uint64_t head; /* from the low end: 8 bits of tag, 8 of flags, 16 of height, 32 of length */
    union {
        uint64_t bits;
        int64_t integer;
        double number;
        uint32_t *refs; /* every kind of storage starts with its count */
        struct sl_string *string;
        struct sl_list *list;
        struct sl_record *record;
        struct sl_dict *dict;
        struct sl_wide *wide;
        void *pointer;
    } as;
} sl_value;

typedef enum sl_tag {
    /* The states of a VM register that holds no value. */
    SL_TAG_UNSET,
    SL_TAG_PENDING,
    SL_TAG_FAILURE, /* stored as a list */

    SL_TAG_NULL,
    SL_TAG_BOOLEAN,
    SL_TAG_INTEGER,
    SL_TAG_NUMBER,
    SL_TAG_WIDE,       /* a Number read from an integer beyond 64 bits, which keeps its digits */
    SL_TAG_BYTES,      /* stored as a long string */
    SL_TAG_MONEY,      /* the flags hold its currency; it has no sl_kind, and no JSON of its own */
    SL_TAG_CAPABILITY, /* the broker's, and stored as a list; likewise */

    SL_TAG_CONTAINER = 0x20, /* a bit */
    SL_TAG_LIST = 0x20,
    SL_TAG_RECORD,
    SL_TAG_DICT,

    SL_TAG_STRING = 0x40, /* a bit */
    SL_TAG_SHORT = 0x40,  /* plus the length */
    SL_TAG_LONG = 0x50,

    SL_TAG_COUNTED = 0x80 /* a bit, added when the storage is not frozen */
} sl_tag;

enum {
    SL_SHORT_MAX = 15,
    SL_FLAG_ASCII = 0x100, /* of a long string */
    SL_FLAG_BACKWARD = 0x200,
    SL_HEIGHT_SHIFT = 16,
    SL_HEIGHT_MAX = 0xFFFF, /* and anything higher */
    SL_LENGTH_SHIFT = 32,
    SL_RECORD_MAX = 128 /* keys; a larger object is a dictionary */
};

/* The most bytes in a string, or items in a list or an object. */
#define SL_LENGTH_MAX ((size_t)INT32_MAX)

typedef struct sl_string {
    uint32_t refs, used, capacity;
    char bytes[];
} sl_string;

typedef struct sl_wide {
    uint32_t refs, length;
    double number;
    char digits[];
} sl_wide;

/* Once the count is 0, the word links the containers that wait to be freed. */
typedef union sl_container_count {
    uint32_t refs;
    uintptr_t next_dead;
} sl_container_count;

typedef struct sl_list {
    sl_container_count count;
    uint32_t used, capacity;
    sl_value items[];
} sl_list;

/* The keys of records, in byte order. Frozen, and shared by the records of one context. */
typedef struct sl_shape {
    size_t count;
    const sl_value *keys;
} sl_shape;

typedef struct sl_record {
    sl_container_count count;
    const sl_shape *shape;
    sl_value values[];
} sl_record;

#endif
