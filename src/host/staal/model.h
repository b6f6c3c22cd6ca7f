/* model.h: a run config's `model`. What is read lives in the reader's context. */
#ifndef SL_HOST_STAAL_MODEL_H
#define SL_HOST_STAAL_MODEL_H

#include "adapter/model/provider.h"
#include "adapter/script/script.h"
#include "effect/secrets.h"
#include "host/fields.h"

/* A zeroed one is a script with no replies. */
typedef struct st_model {
    SL_VEC(sl_script_response) responses;
    sl_provider_options provider; /* has no dialect for a script */
} st_model;

/* A provider's key is added to `secrets`. Where that is NULL, only a script will do. */
bool st_model_read(const sl_reader *reader, const sl_path *path, sl_value value,
                   sl_secrets *secrets, st_model *out);

#endif
