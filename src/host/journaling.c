#include "host/journaling.h"

#include <unistd.h>
#include <unistr.h>

bool sl_journaling_create(sl_error *error, const sl_journaling *journaling, sl_identity identity,
                          sl_journal **out) {
    sl_store *store;
    identity.run_id = journaling->run_id;
    return sl_file_store_open(error, journaling->path, true, &store) &&
           (journaling->syncs_late ? sl_journal_begin : sl_journal_create)(error, store, &identity,
                                                                           out);
}

bool sl_journaling_refuse(sl_error *error, const char *path) {
    return sl_error_set(error, SL_FAULT_USAGE, "cannot resume the run in %s: %s", path,
                        error->message);
}

typedef struct opening {
    const char *path;
    const sl_identity *identity;
} opening;

static bool is_the_same_run(sl_error *error, const sl_history *history, void *data) {
    const opening *wanted = data;
    const sl_identity *now = wanted->identity, *then = &history->identity;
    if (strcmp(now->program_sha256, then->program_sha256) != 0)
        sl_error_set(error, SL_FAULT_USAGE, "the program%s has changed since the run began",
                     now->language == SL_STAAL ? ", or a module of it," : "");
    else if (now->config_sha256[0] && strcmp(now->config_sha256, then->config_sha256) != 0)
        sl_error_set(error, SL_FAULT_USAGE,
                     "the config, which includes the entry and the inputs, has changed since the "
                     "run began");
    else
        return true;
    return sl_journaling_refuse(error, wanted->path);
}

bool sl_journaling_open(sl_error *error, const char *path, const sl_identity *identity,
                        sl_journal **out) {
    sl_store *store;
    return sl_file_store_open(error, path, false, &store) &&
           sl_journal_open(error, store, identity->language, is_the_same_run,
                           &(opening){path, identity}, out);
}

void sl_journaling_give_up(const sl_journaling *journaling, sl_journal **journal) {
    if (*journal && !journaling->resumes)
        (void)unlink(journaling->path);
    sl_journal_close(*journal);
    *journal = NULL;
}

/* A value that is not UTF-8 cannot be in any text of a run. */
static bool add_variable(sl_error *error, sl_secrets *secrets, sl_str server,
                         const sl_mcp_variable *variable) {
    if (!variable->value || u8_check((const uint8_t *)variable->value, strlen(variable->value)))
        return true;
    sl_buf name = {0};
    sl_buf_printf(&name, "%.*s.%s", SL_STR_ARG(server), variable->name);
    bool ok = (!name.failed || sl_error_no_memory(error)) &&
              sl_secrets_add(error, secrets, sl_buf_str(&name), sl_str_of(variable->value));
    sl_buf_free(&name);
    return ok;
}

bool sl_secrets_add_servers(sl_error *error, sl_secrets *secrets, const sl_launches *servers) {
    for (size_t i = 0; i < servers->list.count; i++) {
        const sl_launch *launch = servers->list.items[i];
        for (size_t j = 0; j < launch->variables.count; j++)
            if (!add_variable(error, secrets, launch->name, &launch->variables.items[j]))
                return false;
    }
    return true;
}

void sl_write_with_line_feeds(sl_buf *out, sl_str program) {
    const char *bytes = program.bytes;
    size_t done = 0;
    for (size_t at = 0; at + 1 < program.length; at++) {
        /* After another CR, dropping this one would make a new CRLF, and so change a string. */
        if (bytes[at] == '\r' && bytes[at + 1] == '\n' && (at == 0 || bytes[at - 1] != '\r')) {
            sl_buf_add(out, (sl_str){bytes + done, at - done});
            done = at + 1;
        }
    }
    sl_buf_add(out, (sl_str){bytes + done, program.length - done});
}
