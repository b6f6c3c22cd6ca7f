/* file.h: a whole file in memory. A zeroed sl_file is empty, and may be freed. */
#ifndef SL_OS_FILE_H
#define SL_OS_FILE_H

#include "base/error.h"

enum {
    SL_READ_PADDING =
        64 /* readable bytes after whatever is read here, for parsers that overshoot */
};

typedef struct sl_file {
    sl_str text; /* without a leading byte order mark; a private copy, followed by the padding */
    char *memory;
    size_t mapped_bytes;
} sl_file;

/* The file may be a pipe or a device. Failure is SL_FAULT_USAGE, with the path and the cause. */
bool sl_file_read(sl_error *error, const char *path, sl_file *out);
bool sl_file_read_standard_input(sl_error *error, sl_file *out);

/* Maps the first `size` bytes of an open regular file, with any byte order mark. Gives 0 or an
 * errno. Free `out` either way. */
int sl_file_map(int fd, size_t size, sl_file *out);

void sl_file_free(sl_file *file);

/* False if either is missing. */
bool sl_is_same_file(const char *path, const char *other_path);

/* With those above it. New ones are only their user's. Failure is SL_FAULT_USAGE. */
bool sl_make_folder(sl_error *error, const char *path);

/* Puts a file that only its user can read in the place of any other, by one rename, and with no
 * sync. Failure is SL_FAULT_USAGE. */
bool sl_file_replace(sl_error *error, const char *path, sl_str contents);

enum {
    SL_MEMORY_PATH_SIZE = 32
};

/* For a library that reads only files: gives a descriptor, until whose closing `path` names these
 * contents. Failure is -1, and sets errno. */
int sl_file_in_memory(sl_str contents, char path[SL_MEMORY_PATH_SIZE]);

/* To a file that blocks. Failure sets errno. */
bool sl_write_all(int fd, sl_str bytes);

static inline sl_str sl_without_byte_order_mark(sl_str text) {
    sl_str mark = SL_STR("\xEF\xBB\xBF");
    size_t skipped = sl_str_starts_with(text, mark) ? mark.length : 0;
    return (sl_str){text.bytes + skipped, text.length - skipped};
}

#endif
