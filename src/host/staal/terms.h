/* terms.h: what a grant says beyond its limits: its databases, or its C library.
 * What is read lives in the reader's context. */
#ifndef SL_HOST_STAAL_TERMS_H
#define SL_HOST_STAAL_TERMS_H

#include "adapter/service.h"
#include "effect/secrets.h"
#include "host/fields.h"

/* `databases` is an Object. Their passwords are added to the secrets, and borrowed from there. */
bool st_databases_read(const sl_reader *reader, const sl_path *path, sl_value databases,
                       sl_secrets *secrets, sl_terms *terms);

/* `grant` is the path of the grant that has these members. */
bool st_pin_read(const sl_reader *reader, const sl_path *grant, sl_str library, sl_str sha256,
                 sl_terms *terms);

#endif
