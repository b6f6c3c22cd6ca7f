/* transient.h: which of a tool's failures may pass if it is simply asked again. */
#ifndef SL_EFFECT_TRANSIENT_H
#define SL_EFFECT_TRANSIENT_H

#include "base/str.h"

/* For a tool that gave only a message: whether that speaks of a status such as 503, a rate limit, a
 * time-out or being unavailable. */
bool sl_sounds_transient(sl_str message);

#endif
