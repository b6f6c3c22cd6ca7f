/* call.h: what the VM and the C that is emitted from its code both know. */
#ifndef SL_VM_COMPILED_CALL_H
#define SL_VM_COMPILED_CALL_H

#include "value/typed.h"

/* One call from the interpreter, with all that it calls in turn. */
typedef struct sl_compiled_call {
    int64_t fuel; /* the task's; a function keeps it in a local between its calls */
    sl_ctx *cx;
    const sl_value *constants;
    uint32_t failed_at; /* an instruction */
    sl_value failure;   /* none for the fault in the context */
    struct sl_machine *machine;
    struct sl_task *task;
} sl_compiled_call;

/* `room` is how many more calls may nest. It takes the parameters, and leaves them empty. It
 * borrows the function value that is applied, and gives no value if it has failed. */
typedef sl_value sl_compiled_function(sl_compiled_call *call, int64_t room, sl_value *parameters,
                                      sl_value applied);

typedef struct sl_compiled_entry {
    uint32_t first; /* its instruction */
    sl_compiled_function *function;
} sl_compiled_entry;

/* Where the interpreter would pause: renews the steps, and looks for an interrupt, which is a
 * fault. */
#define SL_BREATHE_BELOW (SL_STEPS_PER_OPERATION_MAX - 4000000)
SL_COLD bool sl_compiled_breathe(sl_compiled_call *call);

/* For fuel that has become negative. Gives the new fuel, which is negative after a fault. */
SL_COLD int64_t sl_compiled_refuel(sl_compiled_call *call, int64_t fuel);

/* Each of these fails. The second and third do instruction `at`. */
SL_COLD void sl_compiled_too_deep(sl_compiled_call *call);
SL_COLD void sl_compiled_fault(sl_compiled_call *call, uint32_t at);
SL_COLD void sl_compiled_fail(sl_compiled_call *call, uint32_t at, sl_value argument);

/* What the emitted C may call that is not inline. It gets them as pointers, in this order. */
/* clang-format off */
#define SL_COMPILED_IMPORTS(X)                                                                     \
    X(sl_compiled_refuel) X(sl_compiled_too_deep) X(sl_compiled_fault) X(sl_compiled_fail)         \
    X(sl_alloc) X(sl_free_storage) X(sl_list_new) X(sl_list_take) X(sl_op_append) X(sl_add_any)    \
    X(sl_string_append) X(sl_string_count) X(sl_equal) X(sl_order_any) X(sl_object_count)          \
    X(sl_object_find) X(sl_dict_find_short) X(sl_map_put_any) X(sl_op_map_remove)                  \
    X(sl_fail_integers) X(sl_fail_money) X(sl_fail_long_text) X(sl_fail_index) X(sl_fail_full)     \
    X(sl_fail_not_boolean) X(sl_fail_currencies) X(sl_compiled_breathe)
/* clang-format on */

#endif
