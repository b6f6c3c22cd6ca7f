/* secrets.h: values that come only from the environment, and must never be shown.
 * A zeroed sl_secrets is empty and ready. */
#ifndef SL_EFFECT_SECRETS_H
#define SL_EFFECT_SECRETS_H

#include "base/buf.h"
#include "value/value.h"

typedef struct sl_secrets {
    struct sl_secret *first;
} sl_secrets;

/* Reads an environment variable. One that holds no usable secret is SL_FAULT_USAGE. */
bool sl_secrets_read(sl_error *error, sl_secrets *secrets, const char *variable);
/* Copies a value, which is UTF-8, under a name that no other has. One too short to be told from
 * ordinary text is passed over. */
bool sl_secrets_add(sl_error *error, sl_secrets *secrets, sl_str name, sl_str value);
void sl_secrets_free(sl_secrets *secrets);

/* In the rest, `secrets` may be NULL. */

/* No bytes if none has that name. */
sl_str sl_secrets_value(const sl_secrets *secrets, sl_str name);

bool sl_secrets_occur(const sl_secrets *secrets, sl_str text);

/* The first appends `text`, with a marker in place of each secret. The second is for JSON as
 * sl_json_write spells it, which stays JSON: a number that holds a secret becomes a string. */
typedef void sl_secrets_remover(const sl_secrets *secrets, sl_str text, sl_buf *out);
sl_secrets_remover sl_secrets_remove, sl_secrets_remove_from_json;

/* Likewise from one String to another. Takes `text`, even on failure. */
bool sl_secrets_clean(sl_ctx *cx, const sl_secrets *secrets, sl_secrets_remover *remove,
                      sl_value text, sl_value *out);

/* For JSON that must be read back as it was. In what sl_json_write wrote, the first puts each
 * secret's name in its place, between two `\/`, which that writer never uses. The second undoes it.
 */
void sl_secrets_mask(const sl_secrets *secrets, sl_str json, sl_buf *out);
void sl_secrets_unmask(const sl_secrets *secrets, sl_str json, sl_buf *out);

#endif
