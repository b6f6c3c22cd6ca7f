/* adoption.h: copies the servers of another client's file into our own config. */
#ifndef SL_HOST_ADOPTION_H
#define SL_HOST_ADOPTION_H

#include "host/config.h"

typedef struct sl_adoption {
    const char *client_path;
    const char *config_path; /* NULL for the user's own; it need not exist */
    const char *executable;  /* that the client is to start */
} sl_adoption;

/* A server that the config has is left as it is, and so is the rest of its text. Appends to `notes`
 * what became of each server, and to `entry` the JSON to put in their place. Failure is
 * SL_FAULT_USAGE, and changes no file. */
bool sl_adopt(sl_error *error, const sl_adoption *adoption, sl_buf *notes, sl_buf *entry);

#endif
