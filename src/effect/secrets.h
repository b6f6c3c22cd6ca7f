/* secrets.h: values that come only from the environment, and must never be shown.
 * A zeroed sl_secrets is empty and ready. */
#ifndef SL_EFFECT_SECRETS_H
#define SL_EFFECT_SECRETS_H

#include "base/buf.h"
#include "base/error.h"

typedef struct sl_secrets {
    struct sl_secret *first;
} sl_secrets;

/* Reads an environment variable. One that holds no usable secret is SL_FAULT_USAGE. */
bool sl_secrets_read(sl_error *error, sl_secrets *secrets, const char *variable);
void sl_secrets_free(sl_secrets *secrets);

/* Appends `text`, with a marker in place of each secret. `secrets` may be NULL. */
void sl_secrets_remove(const sl_secrets *secrets, sl_str text, sl_buf *out);

/* Likewise, within the strings of what sl_json_write wrote. */
void sl_secrets_remove_from_json(const sl_secrets *secrets, sl_str json, sl_buf *out);

#endif
