/* instructions.h: the instructions that are too long or too rare for the interpreter's loop.
 * Each is given its instruction in machine->at. False is a fault, recorded in the context. */
#ifndef SL_VM_INSTRUCTIONS_H
#define SL_VM_INSTRUCTIONS_H

#include "vm/native.h"
#include "vm/task.h"

/* FIELD, when its cache misses. */
bool sl_do_field(sl_ctx *cx, sl_field_cache *cache, sl_value *out, const sl_value *object,
                 const sl_value *key);

bool sl_do_list(sl_machine *machine, sl_task *task);

/* Calls a native whose arguments do not all plainly fit. */
bool sl_call_converted(sl_ctx *cx, const sl_native *native, const sl_value *arguments, size_t count,
                       sl_value *out);

/* These two give the failure to raise. */
bool sl_do_fail(sl_machine *machine, sl_task *task, sl_value *out);
/* Of the context's fault; false if it cannot be caught. */
bool sl_failure_from_fault(sl_machine *machine, const sl_task *task, sl_span span, sl_value *out);

void sl_do_try(sl_ctx *cx, sl_task *task, sl_value *registers);
void sl_do_end_try(sl_ctx *cx, sl_task *task, sl_value *registers);
bool sl_may_retry(const sl_value *registers, int64_t retries);
bool sl_do_retry(sl_machine *machine, sl_task *task, sl_value *registers);
bool sl_do_catch(sl_machine *machine, sl_task *task, sl_value *registers);

#endif
