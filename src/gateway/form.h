/* form.h: asks the client's user to approve a run's calls, by elicitation. The answer is recorded
 * as the owner's, and the run then goes on whether or not a call waits for it. */
#ifndef SL_GATEWAY_FORM_H
#define SL_GATEWAY_FORM_H

#include "gateway/gateway.h"
#include "host/state/approvals.h"

/* Does nothing if the client shows no forms, if the calls are too many to read in one, or if a form
 * for the run is open. */
void sl_form_show(sl_gateway *gateway, const sl_run_name *run, const sl_questions *questions);

bool sl_form_is_open(sl_gateway *gateway, const sl_run_name *run);

/* Takes back the form for a run that no longer awaits it, if there is one. */
void sl_form_withdraw(sl_gateway *gateway, const sl_run_name *run);

/* Once the endpoint is closed. */
void sl_forms_free(sl_gateway *gateway);

#endif
