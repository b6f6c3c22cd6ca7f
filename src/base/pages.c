#include "base/pages.h"

#include <stdlib.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20
};

void *sl_pages_alloc(size_t size) {
    void *memory = NULL;
    if (size < 2 * HUGE_PAGE_BYTES)
        return malloc(size);
    if (posix_memalign(&memory, HUGE_PAGE_BYTES, size) != 0)
        return NULL;
#ifdef MADV_HUGEPAGE
    (void)madvise(memory, size & -(size_t)HUGE_PAGE_BYTES, MADV_HUGEPAGE);
#endif
    return memory;
}
