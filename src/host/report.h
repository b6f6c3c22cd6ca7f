/* report.h: how an execution ended, as JSON for programs and as text for people and models. */
#ifndef SL_HOST_REPORT_H
#define SL_HOST_REPORT_H

#include "host/execution.h"

const char *sl_status_name(sl_status status);
int sl_status_exit_code(sl_status status);

/* Appends one object on one line. Printing the result may change the status, so read that after. */
void sl_report_json(sl_buf *out, sl_execution *execution);

/* The same object for an ending that no execution gives. `code` is NULL for the status error;
 * `recovery` is NULL but for a stop. */
void sl_report_json_plain(sl_buf *out, sl_status status, const char *code, const char *message,
                          const sl_recovery *recovery);

/* Appends all but the result: errors, or warnings and the failure, each quoting its line; then the
 * calls in doubt, the writes sent and how to go on. Appends nothing for a clean success. */
void sl_report_text(sl_buf *out, sl_execution *execution, bool colour);

/* Appends a line with the number of writes sent, and the tools that the program writes with.
 * Gives false, and appends nothing, if there were none. */
bool sl_report_writes(sl_buf *out, const sl_execution *execution);

/* Appends `tool({…})` with the whole argument. The second gives each call a numbered line. */
void sl_report_call(sl_buf *out, const sl_execution *execution, const sl_open_call *call);
void sl_report_calls(sl_buf *out, const sl_execution *execution, const sl_open_calls *calls);

/* A line for a bad command line, file or config. */
void sl_report_error_text(sl_buf *out, const sl_error *error);

#endif
