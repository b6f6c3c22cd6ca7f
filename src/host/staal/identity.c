#include "host/staal/identity.h"

#include "host/journaling.h"
#include "staal/syntax/modules.h"
#include "value/json.h"

/* A program of one file has the hash of its text. */
bool st_fingerprint(const st_program *program, char out[SL_SHA256_HEX_SIZE]) {
    const st_modules *modules = program->modules;
    sl_buf text = {0};
    sl_digest digest;
    sl_digest_begin(&digest);
    for (size_t i = 0; i < modules->list.count; i++) {
        text.length = 0;
        sl_write_with_line_feeds(&text, modules->list.items[i]->source.text);
        sl_digest_text(&digest, modules->list.items[i]->path);
        sl_digest_text(&digest, sl_buf_str(&text));
    }
    if (modules->list.count == 1)
        sl_sha256_in_hex(sl_buf_str(&text), out);
    else
        sl_digest_end_in_hex(&digest, out);
    bool ok = !text.failed;
    sl_buf_free(&text);
    return ok;
}

bool st_identity_of(sl_error *error, const st_plan *plan, sl_identity *out) {
    *out = (sl_identity){SL_STAAL};
    sl_buf text = {0};
    bool ok = st_fingerprint(plan->program, out->program_sha256) &&
              sl_json_write(&plan->program->frozen, &text, plan->document) && !text.failed;
    sl_sha256_in_hex(sl_buf_str(&text), out->config_sha256);
    sl_buf_free(&text);
    return ok || sl_error_no_memory(error);
}
