/* json_index.h: the part of simdjson that we use: its vectorised search for tokens, in the kernel
 * that suits the processor. */
#ifndef SL_VALUE_JSON_INDEX_H
#define SL_VALUE_JSON_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sl_json_index sl_json_index;

/* For texts of up to `capacity` bytes. NULL when out of memory. */
sl_json_index *sl_json_index_new(size_t capacity);
void sl_json_index_free(sl_json_index *index);

/* Call it before each text. False if simdjson is now due and cannot be loaded. */
bool sl_json_index_prepare(sl_json_index *index, size_t length);

/* Room for `capacity` + 1 offsets, which lasts until the next text. */
uint32_t *sl_json_index_offsets(sl_json_index *index);

/* Writes the offset of each token and gives their number. Gives 0 if the text is not UTF-8, ends
 * inside a string, or has a control character in one; and also until simdjson is loaded. */
size_t sl_json_index_fill(sl_json_index *index, const char *text, size_t length);

#ifdef __cplusplus
}
#endif

#endif
