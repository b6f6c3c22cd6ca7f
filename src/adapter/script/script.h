/* script.h: a model that answers from a list, for tests and examples. */
#ifndef SL_ADAPTER_SCRIPT_SCRIPT_H
#define SL_ADAPTER_SCRIPT_SCRIPT_H

#include "effect/services.h"

typedef enum sl_script_answer {
    SL_SCRIPT_OUTPUT,
    SL_SCRIPT_ERROR,      /* a refusal, which uses no tokens */
    SL_SCRIPT_UNAVAILABLE /* no answer at all */
} sl_script_answer;

typedef struct sl_script_response {
    sl_script_answer answer;
    sl_value value; /* frozen: the output, or else a String that says why there is none */
    sl_str when;    /* it fits only a request whose JSON holds this text */
    int64_t output_tokens;
    bool has_input_tokens; /* if not, the reply reports what was counted */
    int64_t input_tokens;
} sl_script_response;

typedef struct sl_script sl_script;

/* Borrows the responses. A call uses up the first that fits. */
bool sl_script_open(sl_error *error, const sl_script_response *responses, size_t count,
                    sl_script **out);
const sl_model_tools *sl_script_tools(const sl_script *script);
/* `script` may be NULL. */
void sl_script_close(sl_script *script);

#endif
