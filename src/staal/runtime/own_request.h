/* own_request.h: an action of net, fs, db or ffi, put into words for the journal and for its tool.
 */
#ifndef SL_STAAL_RUNTIME_OWN_REQUEST_H
#define SL_STAAL_RUNTIME_OWN_REQUEST_H

#include "staal/runtime/action.h"

typedef struct st_own_request {
    sl_value target; /* a canonical String; none for a C call */
    bool may_be_private;
    sl_value intent;   /* has hashes in place of data, and secrets by name */
    sl_value argument; /* has them in full; see effect/services.h */
} st_own_request;

/* Checks the action's arguments, and fills the last two members. The caller releases those, whether
 * or not this succeeds. */
bool st_own_request_describe(const st_act *act, st_own_request *request);

#endif
