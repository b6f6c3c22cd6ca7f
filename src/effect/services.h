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

/* The tools of net, fs, db and ffi. A `target` is canonical, and null stands for what is left out.
 * A request or a statement whose tool is idempotent carries the call's key.
 *
 *   an HTTP request   {target, may_be_private, method, headers, body} -> {status, body, complete}
 *   an exchange       {target, may_be_private, data, until}           -> {text}
 *   accept            {target, until}                                 -> {connection, data}
 *   reply             {target, data}                                  -> {receipt}
 *   read              {target}                                        -> {text}
 *   write             {target, data, sha256}                          -> {receipt}
 *   query, execute    {target, sql, params}                           -> {text}, {receipt}
 *   a C function      {args}                                          -> {value}
 *
 * A failure's message starts with the first of these if nothing left, and goes on with the second
 * if that is why. */
#define SL_NOT_SENT "not sent: "
#define SL_PRIVATE_ADDRESS "private address"
#define SL_NAME_THE_HOST "which is reached only if a pattern in the grant's \"only\" names the host"

#endif
