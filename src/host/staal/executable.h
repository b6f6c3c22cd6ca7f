/* executable.h: a program as one file that runs by itself. That is a copy of `staalc`, followed by
 * the program's sources and native code, and with a mark in its data that says where those lie.
 * Failure is SL_FAULT_USAGE. */
#ifndef SL_HOST_STAAL_EXECUTABLE_H
#define SL_HOST_STAAL_EXECUTABLE_H

#include "host/staal/native.h"

/* `runtime` is a `staalc` of this version; NULL for this one. `native` has its object. */
bool st_executable_write(sl_error *error, const char *runtime, const st_program *program,
                         const st_native *native, const char *path);

/* Whether this process is such a file. */
bool st_is_executable(void);

/* Checks its program again, and loads its code if both are as they were built. Free both either
 * way. */
bool st_executable_load(sl_error *error, st_program **program, st_native *native);

#endif
