/* errand.h: a call that blocks, performed on another thread.
 * An errand outlives a call that is abandoned, and perhaps its service, so it holds copies of all
 * that `perform` reads. A service keeps its own facts after it, in a larger struct. */
#ifndef SL_ADAPTER_ERRAND_H
#define SL_ADAPTER_ERRAND_H

#include <stdatomic.h>

#include "adapter/service.h"
#include "base/buf.h"
#include "os/work.h"

typedef struct sl_errand sl_errand;

typedef struct sl_errand_kind {
    size_t size;
    bool (*perform)(sl_errand *errand); /* false fills `error` and `mishap` */
    /* The rest are called from the loop. The first is for a success that is still wanted. The
     * second comes last in any case, and may be NULL. */
    void (*answer)(sl_errand *errand);
    void (*tidy)(sl_errand *errand);
} sl_errand_kind;

struct sl_errand {
    const sl_errand_kind *kind;
    sl_work work;
    sl_call *call; /* not for `perform` */
    atomic_bool is_abandoned;
    sl_arena arena;
    sl_buf text; /* the result */
    bool has_succeeded;
    sl_mishap mishap;
    sl_error error;
};

/* Zeroed. With no memory it answers the call, and gives NULL. */
void *sl_errand_new(const sl_errand_kind *kind, sl_call *call);

/* It ends in NUL. */
sl_str sl_errand_copy(sl_errand *errand, sl_str text);

void sl_errand_start(sl_errand *errand, sl_loop *loop);

/* An adapter's `abandon`. */
void sl_errand_abandon(sl_call *call, bool notify);

/* An `answer`: the errand's text, as {text} or as {receipt}. */
void sl_errand_give_text(sl_errand *errand);
void sl_errand_give_receipt(sl_errand *errand);

#endif
