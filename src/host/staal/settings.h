/* settings.h: the parts of a run config that hold for any entry function.
 * What is read lives in the reader's context. */
#ifndef SL_HOST_STAAL_SETTINGS_H
#define SL_HOST_STAAL_SETTINGS_H

#include "adapter/script/script.h"
#include "adapter/simulated/simulated.h"
#include "host/fields.h"
#include "staal/runtime/run.h"

typedef struct st_settings {
    st_limits limits;
    bool has_model, has_simulated;
    SL_VEC(sl_script_response) responses;
    sl_simulated_options simulated;
} st_settings;

extern const st_settings st_default_settings;

/* Reads `limits`, `model` and `adapters`, and passes over the document's other keys. */
bool st_settings_read(const sl_reader *reader, sl_value document, st_settings *settings);

/* Likewise for `net` and `fs`, which are only checked. */
bool st_settings_check_access(const sl_reader *reader, sl_value document);

/* A copy that ends in NUL, of a name that the system will be given. */
bool st_read_name(const sl_reader *reader, const sl_path *path, sl_str name, const char **out);

#endif
