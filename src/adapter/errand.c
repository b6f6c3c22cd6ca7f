#include "adapter/errand.h"

static void perform(sl_work *work) {
    sl_errand *errand = SL_CONTAINER_OF(work, sl_errand, work);
    errand->has_succeeded = !errand->is_abandoned && errand->kind->perform(errand);
}

static void finish(sl_work *work) {
    sl_errand *errand = SL_CONTAINER_OF(work, sl_errand, work);
    if (errand->call && !errand->has_succeeded)
        sl_answer_mishap(errand->call, errand->mishap, errand->error.message);
    else if (errand->call && errand->text.failed)
        sl_answer_mishap(errand->call, SL_MISHAP_UNKNOWN, "the system is out of memory");
    else if (errand->call)
        errand->kind->answer(errand);
    if (errand->kind->tidy)
        errand->kind->tidy(errand);
    sl_buf_free(&errand->text);
    sl_arena_free(&errand->arena);
    free(errand);
}

void *sl_errand_new(const sl_errand_kind *kind, sl_call *call) {
    sl_errand *errand = call->adapter_data.pointer = calloc(1, kind->size);
    if (!errand) {
        sl_answer_mishap(call, SL_MISHAP_UNSENT, "the system is out of memory");
        return NULL;
    }
    errand->kind = kind;
    errand->work = (sl_work){perform, finish};
    errand->call = call;
    return errand;
}

sl_str sl_errand_copy(sl_errand *errand, sl_str text) {
    return (sl_str){sl_arena_copy(&errand->arena, text), text.length};
}

void sl_errand_start(sl_errand *errand, sl_loop *loop) {
    if (errand->arena.failed ? sl_error_no_memory(&errand->error)
                             : sl_work_start(&errand->error, loop, &errand->work))
        return;
    errand->mishap = SL_MISHAP_UNSENT;
    finish(&errand->work);
}

void sl_errand_abandon(sl_call *call, bool notify) {
    (void)notify;
    sl_errand *errand = call->adapter_data.pointer;
    errand->call = NULL;
    errand->is_abandoned = true;
}

void sl_errand_give_text(sl_errand *errand) {
    sl_answer(errand->call, SL_MEMBERS({"text", .text = sl_buf_str(&errand->text)}));
}

void sl_errand_give_receipt(sl_errand *errand) {
    sl_answer(errand->call, SL_MEMBERS({"receipt", .text = sl_buf_str(&errand->text)}));
}
