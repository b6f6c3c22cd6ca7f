/* settings.h: the parts of a run config that hold for any entry function.
 * What is read lives in the reader's context. */
#ifndef SL_HOST_STAAL_SETTINGS_H
#define SL_HOST_STAAL_SETTINGS_H

#include "adapter/simulated/simulated.h"
#include "host/staal/model.h"
#include "staal/runtime/run.h"

typedef struct st_settings {
    st_limits limits;
    bool has_model, has_simulated;
    st_model model;
    sl_access access; /* lacks its loop */
    sl_simulated_options simulated;
} st_settings;

extern const st_settings st_default_settings;

/* Reads `limits`, `model`, `adapters`, `net` and `fs`, and passes over the document's other keys.
 * `secrets` is as for st_model_read. */
bool st_settings_read(const sl_reader *reader, sl_value document, sl_secrets *secrets,
                      st_settings *settings);

#endif
