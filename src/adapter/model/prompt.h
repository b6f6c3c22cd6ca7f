/* prompt.h: a model call's request as texts, and the value in the model's answer.
 * The model answers with an object of the one member `value`, since APIs take no other root. */
#ifndef SL_ADAPTER_MODEL_PROMPT_H
#define SL_ADAPTER_MODEL_PROMPT_H

#include "base/buf.h"
#include "value/value.h"

typedef struct sl_prompt {
    sl_buf system; /* the instruction; no data is ever here */
    sl_buf user;   /* the data */
    sl_buf schema; /* JSON */
    int64_t output_limit;
} sl_prompt;

/* `request` is as effect/services.h says. A type that no schema can state is SL_FAULT_PROVIDER.
 * Free the prompt whether or not this succeeds. */
bool sl_prompt_of(sl_ctx *cx, sl_value request, bool states_schema, sl_prompt *out);
void sl_prompt_free(sl_prompt *prompt);

/* Any other text is a catchable fault. Nothing is repaired. */
bool sl_prompt_read_answer(sl_ctx *cx, sl_str text, sl_value *out);

#endif
