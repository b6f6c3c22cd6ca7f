/* services.h: the tools behind a language's own effects. Each takes one Object. */
#ifndef SL_EFFECT_SERVICES_H
#define SL_EFFECT_SERVICES_H

#include "effect/tool.h"

/* Both take a request: {instruction, data, output_schema, max_output_tokens}. */
typedef struct sl_model_tools {
    sl_tool *count; /* gives its number of tokens */
    sl_tool *reply; /* gives {output or error, input_tokens, output_tokens} */
} sl_model_tools;

typedef struct sl_console_tools {
    sl_tool *print;  /* takes {text}, and gives null */
    sl_tool *clock;  /* gives Unix milliseconds */
    sl_tool *random; /* takes {lo, hi}, and gives an Integer from lo to hi */
    sl_tool *input;  /* gives a line, or null at the end of input */
} sl_console_tools;

#endif
