/* dialect.h: what differs between the APIs of models: how they are asked, and how they answer. */
#ifndef SL_ADAPTER_MODEL_DIALECT_H
#define SL_ADAPTER_MODEL_DIALECT_H

#include "adapter/model/prompt.h"
#include "adapter/model/provider.h"

/* Both start empty. */
typedef struct sl_api_request {
    sl_buf url, body;
} sl_api_request;

typedef void sl_api_writer(const sl_provider_options *options, const sl_prompt *prompt,
                           sl_api_request *out);

typedef struct sl_completion {
    int64_t input_tokens, output_tokens; /* negative if the reply does not say */
    sl_buf text;
    sl_buf flaw; /* why the text is not the model's whole answer; else empty */
} sl_completion;

struct sl_dialect {
    const char *request_id_header;
    bool states_schema; /* in the prompt too, since the API keeps it from the model */
    void (*add_headers)(sl_str key, sl_buf *headers);
    sl_api_writer *write_count, *write_request;
    int64_t (*read_count)(sl_value reply); /* negative if there is none */
    /* At least the prompt's tokens, for a server that does not count. NULL if all do. */
    int64_t (*bound)(const sl_prompt *prompt);
    void (*read_reply)(sl_value reply, sl_completion *out);
};

/* A member that counts tokens; `absent` if it is absent or null, and -1 if it is no count. */
static inline int64_t sl_token_count(sl_value object, const char *key, int64_t absent) {
    sl_value count = sl_member_value(object, key);
    if (!count.head || sl_is_null(count))
        return absent;
    return sl_is_integer(count) && count.as.bits <= INT32_MAX ? count.as.integer : -1;
}

#endif
