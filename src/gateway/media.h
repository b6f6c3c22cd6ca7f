/* media.h: images, sounds and resources in a result, which a client takes as blocks of their own.
 */
#ifndef SL_GATEWAY_MEDIA_H
#define SL_GATEWAY_MEDIA_H

#include "base/buf.h"
#include "value/value.h"

/* Whether `json`, as sl_json_write wrote it, has any. If so, `lean` gets it with a short mark for
 * each, and `blocks` gets each after a comma. `cx` is frozen. */
bool sl_media_detach(sl_ctx *cx, sl_str json, sl_buf *lean, sl_buf *blocks);

#endif
