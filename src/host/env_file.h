/* env_file.h: a file of NAME=value lines, as a server's `envFile` names. */
#ifndef SL_HOST_ENV_FILE_H
#define SL_HOST_ENV_FILE_H

#include "base/arena.h"
#include "base/error.h"

/* The name is valid during the call. The value ends in NUL, and lives in the arena. */
typedef bool sl_variable_setter(void *data, sl_str name, const char *value);

/* Allows comments, `export`, and quotes around a value. A mistake names its line, never its text.
 */
bool sl_env_file_read(sl_error *error, sl_arena *arena, const char *path, sl_variable_setter *set,
                      void *data);

#endif
