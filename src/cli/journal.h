/* journal.h: what both executables do with --journal: read it, print the commands that go on with
 * a run, and `resolve`. */
#ifndef SL_CLI_JOURNAL_H
#define SL_CLI_JOURNAL_H

#include "cli/options.h"
#include "host/journaling.h"

/* Of a `run` or a `resume`. */
sl_journaling sl_journaling_of(const sl_options *options);

/* Likewise. `needless` are the options that a resume takes from the journal. Free the recovery. */
sl_recovery sl_recovery_of(const sl_options *options, unsigned needless);

/* These are of a `resolve`. The second is for --journal. */
bool sl_resolution_of(sl_error *error, const sl_options *options, sl_resolution *out);
int sl_command_resolve(const sl_options *options, sl_console *console);

#endif
