#include "base/pages.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20
};

void *sl_pages_alloc(size_t size) {
    char *memory = malloc(size);
#ifdef MADV_HUGEPAGE
    size_t lead = -(uintptr_t)memory % HUGE_PAGE_BYTES;
    if (memory && size >= lead + HUGE_PAGE_BYTES)
        (void)madvise(memory + lead, (size - lead) & -(size_t)HUGE_PAGE_BYTES, MADV_HUGEPAGE);
#endif
    return memory;
}
