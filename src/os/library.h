/* library.h: a shared library that is loaded when it is first needed, so that a run which does not
 * use it starts as quickly without. Its table of functions is written once for the process, and the
 * library is never unloaded. */
#ifndef SL_OS_LIBRARY_H
#define SL_OS_LIBRARY_H

#include "base/error.h"

typedef struct sl_library {
    const char *soname, *package;
    const char *const *symbols; /* ends in NULL */
    void *table;                /* a function pointer for each */
    bool is_loaded;
} sl_library;

#define SL_LIBRARY_POINTER(symbol) __typeof__(symbol) *(symbol);
#define SL_LIBRARY_SYMBOL(symbol) #symbol,
#define SL_LIBRARY_ROW(name, soname, package, FUNCTIONS)                                           \
    static sl_library name##_library = {                                                           \
        soname, package, (const char *const[]){FUNCTIONS(SL_LIBRARY_SYMBOL) NULL}, &(name)}

/* Declares the table NAME, with a member for each X(function) of FUNCTIONS. */
#define SL_LIBRARY_DECLARE(name, FUNCTIONS)                                                        \
    extern struct name { FUNCTIONS(SL_LIBRARY_POINTER) }(name)

/* Defines that table, and NAME_library. */
#define SL_LIBRARY_DEFINE(name, soname, package, FUNCTIONS)                                        \
    struct name(name);                                                                             \
    SL_LIBRARY_ROW(name, soname, package, FUNCTIONS)

/* Both, for a table that one file uses. */
#define SL_LIBRARY(name, soname, package, FUNCTIONS)                                               \
    static struct { FUNCTIONS(SL_LIBRARY_POINTER) }(name);                                         \
    SL_LIBRARY_ROW(name, soname, package, FUNCTIONS)

/* Any thread may call it, any number of times. Failure is SL_FAULT_USAGE, and names the package. */
bool sl_library_load(sl_error *error, sl_library *library);

#endif
