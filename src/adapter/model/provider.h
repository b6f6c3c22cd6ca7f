/* provider.h: a model behind an HTTP API.
 * A refusal by the API fails the call. An API that cannot be reached, stays overloaded or breaks
 * off loses it, and it may be made again. No message holds the key. */
#ifndef SL_ADAPTER_MODEL_PROVIDER_H
#define SL_ADAPTER_MODEL_PROVIDER_H

#include "adapter/service.h"

typedef struct sl_dialect sl_dialect;
extern const sl_dialect sl_anthropic_dialect, sl_openai_dialect;

enum {
    SL_PROVIDER_DELAY_MAX_MS = 60000
};

typedef struct sl_provider_options {
    const sl_dialect *dialect;
    sl_str model;
    sl_str key;      /* may be empty */
    sl_str base_url; /* canonical, with no query and no `/` at its end */
    sl_net_options net;
    int64_t retries, retry_delay_ms;
} sl_provider_options;

typedef struct sl_provider sl_provider;

/* Borrows the options. Failure is SL_FAULT_USAGE. */
bool sl_provider_open(sl_error *error, sl_loop *loop, const sl_provider_options *options,
                      sl_provider **out);
const sl_model_tools *sl_provider_tools(const sl_provider *provider);
/* `provider` may be NULL. */
void sl_provider_close(sl_provider *provider);

#endif
