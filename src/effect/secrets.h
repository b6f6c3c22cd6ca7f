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
/* Copies a value, which is UTF-8, under a name that no other has. One too short to be told from
 * ordinary text is passed over. */
bool sl_secrets_add(sl_error *error, sl_secrets *secrets, sl_str name, sl_str value);
void sl_secrets_free(sl_secrets *secrets);

/* Appends `text`, with a marker in place of each secret. `secrets` may be NULL. */
void sl_secrets_remove(const sl_secrets *secrets, sl_str text, sl_buf *out);

/* Likewise, within the strings of what sl_json_write wrote. */
void sl_secrets_remove_from_json(const sl_secrets *secrets, sl_str json, sl_buf *out);

/* For JSON that must be read back as it was. In what sl_json_write wrote, the first puts each
 * secret's name in its place, between two `\/`, which that writer never uses. The second undoes it.
 */
void sl_secrets_mask(const sl_secrets *secrets, sl_str json, sl_buf *out);
void sl_secrets_unmask(const sl_secrets *secrets, sl_str json, sl_buf *out);

#endif
