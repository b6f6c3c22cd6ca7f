#include "staal/lower/lower.h"

#include "staal/lower/lowering.h"
#include "vm/failure.h"

enum {
    CONSTANT_MAX_BYTES = 128 << 20,
    CONSTANTS_MAX_BYTES = 1 << 30
};

/* Ends the code that a task starts in: calls the function with the items of list `arguments`, from
 * its parameter number `first` on. */
static void call_and_finish(st_lowering *l, const st_function *function, sl_operand arguments,
                            uint32_t first) {
    sl_operand result = st_reserve(l, ST_COUNTED);
    for (uint32_t i = first; i < function->parameters.count; i++)
        ST_EMIT(l, PART, .a = st_argument_place(l, i), .b = arguments, .c = i - first);
    ST_EMIT(l, ENTER, .a = result, .c = st_entry_of(l, function));
    ST_EMIT(l, PAY, .x = 0);
    ST_EMIT(l, FINISH, .a = result);
    st_frame_close(l);
}

static void lower_start(st_lowering *l, const st_function *entry) {
    st_frame_open(l, NULL, 0);
    sl_operand arguments = st_reserve(l, ST_COUNTED);
    l->builder.span = entry->span;
    st_emit_routine(l, (st_site){{st_begin}, .function = entry}, arguments, NULL, 0);
    call_and_finish(l, entry, arguments, 0);
}

static void lower_task(st_lowering *l, const st_expr *parallel) {
    st_frame_open(l, NULL, SL_LOOP_REGISTERS);
    l->builder.span = parallel->span;
    ST_EMIT(l, MOVE, .a = st_argument_place(l, 0), .b = SL_LOOP_ELEMENT);
    call_and_finish(l, parallel->as.function, SL_LOOP_LIST, 1);
}

static bool finish(sl_error *error, st_lowering *l, sl_code **out) {
    sl_code *code = l->builder.code;
    code->register_count = code->largest_frame / SL_REGISTER_SIZE;
    code->fault_code = st_fault_kind;
    return sl_builder_finish(error, &l->builder, out);
}

static void do_jobs(st_lowering *l, uint32_t first) {
    for (uint32_t i = first; i < l->jobs.count; i++) {
        st_job job = l->jobs.items[i];
        sl_label_here(&l->builder, job.label);
        if (job.function)
            st_lower_function(l, job.function);
        else
            lower_task(l, job.parallel);
    }
}

/* The start comes last, so that it moves nothing else. */
static void lower_all_entries(st_lowering *l, const st_core *core) {
    sl_label start = sl_label_new(&l->builder);
    ST_EMIT(l, JUMP, .a = start);
    for (uint32_t i = 0; i < core->functions.count; i++)
        if (core->functions.items[i]->may_be_entry)
            (void)st_entry_of(l, core->functions.items[i]);
    do_jobs(l, 0);
    sl_label_here(&l->builder, start);
}

static bool lower(sl_error *error, const st_core *core, const st_function *entry, bool wants_all,
                  sl_code **out) {
    st_lowering l = {0};
    if (!sl_builder_open(error, &l.builder))
        return false;
    l.entries = SL_NEW_ARRAY(&l.builder.scratch, uint32_t, core->functions.count + 1);
    if (l.entries && wants_all)
        lower_all_entries(&l, core);
    uint32_t done = l.jobs.count;
    if (l.entries && entry)
        lower_start(&l, entry);
    do_jobs(&l, done);
    return finish(error, &l, out);
}

bool st_lower(sl_error *error, const st_core *core, const st_function *entry, sl_code **out) {
    return lower(error, core, entry, false, out);
}

bool st_lower_all(sl_error *error, const st_core *core, const st_function *entry, sl_code **out) {
    return lower(error, core, entry, true, out);
}

static bool run_constant(sl_ctx *frozen, const sl_code *code, sl_value *out) {
    sl_machine machine = {0};
    sl_ctx_init(&machine.cx, frozen->workspace);
    sl_ctx_limit(&machine.cx, SL_STEPS_PER_OPERATION_MAX, CONSTANT_MAX_BYTES);
    bool ok =
        sl_machine_open(&machine, code, NULL) && sl_machine_run(&machine) == SL_MACHINE_FINISHED;
    if (!ok || frozen->arena.reserved_bytes > CONSTANTS_MAX_BYTES) {
        ok = sl_fail(frozen, SL_FAULT_LIMIT, "a constant may take %d MiB, and all of them %d MiB",
                     CONSTANT_MAX_BYTES >> 20, CONSTANTS_MAX_BYTES >> 20);
    } else if (sl_is_failure(machine.result)) {
        sl_failure failure = sl_failure_of(machine.result);
        ok = sl_fail(frozen, SL_FAULT_OPERAND, "%.*s", SL_STR_ARG(sl_string_of(&failure.message)));
    } else {
        ok = sl_copy_counted(frozen, machine.result, out);
    }
    sl_machine_close(&machine);
    sl_ctx_destroy(&machine.cx);
    return ok;
}

bool st_evaluate(sl_ctx *frozen, const st_expr *expr, sl_value *out) {
    if (expr->kind == ST_EXPR_VALUE) {
        *out = expr->as.value;
        return true;
    }
    st_lowering l = {0};
    sl_code *code;
    if (!sl_builder_open(&frozen->error, &l.builder))
        return false;
    st_frame_open(&l, NULL, 0);
    sl_operand result = st_register(&l, expr);
    ST_EMIT(&l, FINISH, .a = result);
    st_frame_close(&l);
    if (!finish(&frozen->error, &l, &code))
        return false;
    bool ok = run_constant(frozen, code, out);
    sl_code_free(code);
    return ok;
}
