/* quota.h: what bounds a manifest's tool across its calls: its `quota` and its `once`.
 * The tool has its plan, and what is read lives in its config. */
#ifndef SL_HOST_STAAL_QUOTA_H
#define SL_HOST_STAAL_QUOTA_H

#include "host/staal/toolbox.h"

bool st_quota_read(const sl_reader *reader, const sl_path *path, sl_value value, st_tool *tool);
bool st_once_read(const sl_reader *reader, const sl_path *path, sl_value value, st_tool *tool);

/* Appends a line that says how much of it is used, in the caller's transaction. */
void st_quota_write(sl_db *db, const st_tool *tool, sl_buf *out);

#endif
