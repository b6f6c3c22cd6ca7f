/* crash_points.c: preloaded into a command, which it kills at the CRASH_AT-th of its crash points.
 * Those are the moments, in any thread, just before a call that changes the world or waits for it.
 */
#include <dlfcn.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

/* None of them takes more than six words. */
typedef intptr_t any_call(intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t);

static any_call *pass_point(const char *name) {
    static atomic_long passed;
    const char *chosen = getenv("CRASH_AT");
    if (chosen && ++passed == strtol(chosen, NULL, 10))
        (void)raise(SIGKILL);
    return (any_call *)dlsym(RTLD_NEXT, name);
}

/* The label keeps it apart from the prototype in the system's headers. */
#define CRASH_POINT(name)                                                                          \
    any_call before_##name __asm__(#name);                                                         \
    intptr_t before_##name(intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e,             \
                           intptr_t f) {                                                           \
        return pass_point(#name)(a, b, c, d, e, f);                                                \
    }

CRASH_POINT(accept4)
CRASH_POINT(connect)
CRASH_POINT(fdatasync)
CRASH_POINT(fsync)
CRASH_POINT(pwrite)
CRASH_POINT(pwrite64)
CRASH_POINT(recv)
CRASH_POINT(renameat)
CRASH_POINT(send)
CRASH_POINT(shutdown)
CRASH_POINT(unlink)
CRASH_POINT(unlinkat)
CRASH_POINT(write)
CRASH_POINT(writev)
