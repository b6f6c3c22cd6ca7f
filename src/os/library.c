#include "os/library.h"

#include <dlfcn.h>
#include <pthread.h>

static bool fill_table(sl_error *error, const sl_library *library) {
    void *handle = dlopen(library->soname, RTLD_LAZY | RTLD_NODELETE), *found = handle;
    for (size_t i = 0; found && library->symbols[i]; i++) {
        found = dlsym(handle, library->symbols[i]);
        memcpy((char *)library->table + i * sizeof found, &found, sizeof found);
    }
    return found || sl_error_set(error, SL_FAULT_USAGE, "%s; install the package %s", dlerror(),
                                 library->package);
}

bool sl_library_load(sl_error *error, sl_library *library) {
    static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;
    (void)pthread_mutex_lock(&loading);
    bool is_loaded = library->is_loaded = library->is_loaded || fill_table(error, library);
    (void)pthread_mutex_unlock(&loading);
    return is_loaded;
}
