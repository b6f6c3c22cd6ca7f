/* tests.h: finds tests: the files that hold them, and the functions that are them. */
#ifndef SL_HOST_STAAL_TESTS_H
#define SL_HOST_STAAL_TESTS_H

#include "staal/core/core.h"

typedef SL_VEC(const char *) st_test_files;

/* Adds `path` if it is a file, and otherwise every *_test.staal below it, in order of name. Links
 * to folders are not followed. What cannot be read is SL_FAULT_USAGE. */
bool st_test_files_add(sl_error *error, sl_arena *arena, const char *path, st_test_files *files);

/* Whether it is a test_* function of its program's first file. */
bool st_is_test(const st_function *function);

/* Whether two runs of a test have logged the same, but for their ids. A log ends with the outcome.
 */
bool st_test_logs_agree(sl_str one, sl_str other);

#endif
