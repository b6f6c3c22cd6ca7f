/* journaling.h: an execution's hold on its journal, in either language.
 * A resumed execution opens its journal first, so a bad one starts no server. A new one creates it
 * last, so a bad program or config leaves none behind. Each refusal is SL_FAULT_USAGE. */
#ifndef SL_HOST_JOURNALING_H
#define SL_HOST_JOURNALING_H

#include "effect/journal.h"
#include "effect/secrets.h"
#include "host/launch.h"
#include "value/digest.h"

typedef struct sl_journaling {
    const char *path; /* NULL for a run without a journal */
    bool resumes;
    /* For a new one. */
    bool syncs_late;    /* nothing is durable before the first write is to be sent */
    const char *run_id; /* NULL for a random one */
} sl_journaling;

bool sl_journaling_create(sl_error *error, const sl_journaling *journaling, sl_identity identity,
                          sl_journal **out);

/* Refuses the journal of another program, and of another config unless that hash is empty. */
bool sl_journaling_open(sl_error *error, const char *path, const sl_identity *identity,
                        sl_journal **out);

/* For a run that never started: closes the journal, which may be NULL, and removes a new one. */
void sl_journaling_give_up(const sl_journaling *journaling, sl_journal **journal);

/* Starts the error's message, which says what changed, with the journal that this rules out. */
bool sl_journaling_refuse(sl_error *error, const char *path);

/* Adds what the servers get in their `env`, each under the name SERVER.VARIABLE. */
bool sl_secrets_add_servers(sl_error *error, sl_secrets *secrets, const sl_launches *servers);

/* Appends a program's text with LF for CRLF, so that saving it the other way changes no identity.
 */
void sl_write_with_line_feeds(sl_buf *out, sl_str program);

#endif
