/* fields.h: reads a JSON object into a struct, by a table of its fields.
 * A field that is absent keeps the value that it had. What is stored borrows from the object, which
 * is frozen. A mistake is SL_FAULT_USAGE and names its path; it never quotes a String, which may be
 * a credential. */
#ifndef SL_HOST_FIELDS_H
#define SL_HOST_FIELDS_H

#include "base/buf.h"
#include "value/value.h"

/* Each kind is stored as the type beside it. */
typedef enum sl_field_kind {
    SL_FIELD_BOOLEAN, /* bool */
    SL_FIELD_INTEGER, /* int64_t, from `min` to `max` */
    SL_FIELD_NUMBER,  /* double, likewise */
    SL_FIELD_STRING,  /* sl_str */
    SL_FIELD_CHOICE,  /* int: an index into `choices` */
    SL_FIELD_LIST,    /* sl_value */
    SL_FIELD_OBJECT,  /* sl_value */
    SL_FIELD_ANY,     /* sl_value */
    SL_FIELD_GROUP    /* a struct, read by `fields` */
} sl_field_kind;

/* A table ends in a row with no key. */
typedef struct sl_field {
    const char *key;
    sl_field_kind kind;
    size_t offset;
    int64_t min, max;
    const char *const *choices; /* ends in NULL */
    const struct sl_field *fields;
    bool is_required;
    bool is_nullable; /* null stands for absent */
} sl_field;

/* A place in a document. NULL is the document itself. */
typedef struct sl_path {
    const struct sl_path *parent;
    sl_str key; /* its bytes are NULL for an item of a list */
    size_t index;
} sl_path;

/* Appends it as messages spell it. */
void sl_path_write(sl_buf *out, const sl_path *path);

typedef struct sl_reader {
    sl_ctx *cx; /* the document's */
    sl_error *error;
    bool is_lenient;  /* unknown keys are passed over, and null stands for absent everywhere */
    const char *file; /* from whose folder relative names start; NULL for the working directory */
} sl_reader;

bool sl_read_fields(const sl_reader *reader, const sl_path *path, sl_value object,
                    const sl_field *fields, void *target);

typedef bool sl_entry_reader(void *data, const sl_path *path, const sl_value *value);

/* Calls `read` on each entry of an Object in key order, until one fails. The key, which is that of
 * the path given, is valid only during the call. */
bool sl_read_entries(const sl_reader *reader, const sl_path *path, sl_value object,
                     sl_entry_reader *read, void *data);

/* Likewise on each item of a List. */
bool sl_read_items(const sl_path *path, sl_value list, sl_entry_reader *read, void *data);

/* A copy that ends in NUL, of a name that the system will be given. The second is for a file's. */
bool sl_read_name(const sl_reader *reader, const sl_path *path, sl_str name, const char **out);
bool sl_read_file_name(const sl_reader *reader, const sl_path *path, sl_str name, const char **out);

/* These record a mistake at the path, and return false. */
SL_PRINTF(3, 4)
bool sl_refuse_at(const sl_reader *reader, const sl_path *path, const char *format, ...);
bool sl_refuse_kind(const sl_reader *reader, const sl_path *path, const char *expected,
                    sl_value found);

#endif
