/* type.h: Staal's types, and how a value of each is held at run time.
 * Types live in their program's arena. Aliases are gone by the time that one is made. */
#ifndef SL_STAAL_CORE_TYPE_H
#define SL_STAAL_CORE_TYPE_H

#include "base/arena.h"
#include "base/buf.h"
#include "effect/c_type.h"
#include "effect/grant.h"

typedef enum st_type_kind {
    ST_TYPE_ERROR, /* of an expression that has been reported; it causes no further error */
    ST_TYPE_UNIT,  /* null */
    ST_TYPE_BOOL,  /* a Boolean */
    ST_TYPE_INT,   /* an Integer */
    ST_TYPE_TEXT,  /* a String of at most ST_TEXT_MAX bytes */
    ST_TYPE_MONEY, /* see value/money.h */
    /* A List of the fields in declaration order. Response and Incoming are records too. */
    ST_TYPE_RECORD,
    ST_TYPE_TUPLE, /* likewise */
    /* A variant with no fields is its index, an Integer. Any other is a List of that, and then its
     * fields in declaration order. */
    ST_TYPE_ENUM,
    /* null, or the value itself; but an Optional inside another is put in a List of one. */
    ST_TYPE_OPTIONAL,
    ST_TYPE_LIST,     /* a List */
    ST_TYPE_MAP,      /* an Object; see value/map.h */
    ST_TYPE_SET,      /* likewise, with true for each value */
    ST_TYPE_FUNCTION, /* the VM's */
    ST_TYPE_PROPOSED, /* a List: the raw JSON value, and a Boolean that is true if from `parse` */
    ST_TYPE_RECEIPT,  /* a List of Strings: id, capability, method */
    ST_TYPE_OUTCOME,  /* a List; see st_outcome_part */
    ST_TYPE_DONE,     /* a List of its evidence, each item a List of its st_type_kind and itself */
    ST_TYPE_SECRET,   /* a List of Strings: the variable's name, and a template around {secret} */
    ST_TYPE_HEADER,   /* a List: the name, and a String or a Secret */
    ST_TYPE_CAPABILITY, /* the runtime's */
    ST_TYPE_PARAMETER,  /* a generic function's T; never in a function that runs */
    ST_TYPE_HOLE        /* what a bare `none` may hold */
} st_type_kind;

typedef enum st_outcome_part {
    ST_OUTCOME_OK,
    ST_OUTCOME_ERROR,
    ST_OUTCOME_FAILURE, /* the typed error, or null */
    ST_OUTCOME_PROOF,   /* an item as in a Done, if it holds a Receipt or a Done; else null */
    ST_OUTCOME_PARTS
} st_outcome_part;

enum {
    ST_TEXT_MAX = 16 << 20
};

typedef struct st_type st_type;

typedef struct st_field {
    sl_str name; /* empty in a tuple or a function type */
    const st_type *type;
} st_field;

typedef SL_VEC(st_field) st_fields;

typedef struct st_variant {
    sl_str name;
    st_fields fields;
} st_variant;

/* What performs a capability. */
typedef enum st_performer {
    ST_BY_ADAPTER,
    ST_BY_RUNTIME, /* net, fs and db */
    ST_BY_LIBRARY,
    ST_BY_FOREIGN
} st_performer;

struct st_type {
    st_type_kind kind;
    /* Of a record, an enum or a parameter, as declared; a capability's dotted path. Records and
     * enums are told apart by address, since two modules may use one name. */
    sl_str name;
    /* What an Optional, List, Set or Proposed holds; a Map's values; a function's result. */
    const st_type *item;
    const st_type *key; /* of a Map */
    uint64_t bound;     /* of a List, Set or Map */
    st_fields fields;   /* of a record or a tuple; a function's parameters */
    SL_VEC(st_variant) variants;
    bool is_built_in; /* a record that code can read but not build */
    st_performer performer;
    const struct st_action_row *own;   /* of a capability of net, fs, db or ffi */
    const sl_c_signature *c_signature; /* of the last */
    sl_grant limits; /* of a capability. Money without a currency is in whole units */

    /* The checker's. It makes each type once, so equal types have one address. */
    sl_str module_path;       /* of a record or an enum; empty in the first file */
    struct st_symbol *symbol; /* of a record, an enum or a parameter */
    uint16_t holds, depth;
};

/* Appends the type as source would spell it, cut short if it is very long. */
void st_type_write(sl_buf *out, const st_type *type);

#endif
