/* pages.h: large allocations that are about to be filled. */
#ifndef SL_BASE_PAGES_H
#define SL_BASE_PAGES_H

#include <stddef.h>

/* Like malloc, and freed with free(). Asks for huge pages where the size is worth them:
 * faulting megabytes in 4 KiB at a time costs more than parsing what goes into them. */
void *sl_pages_alloc(size_t size);

#endif
