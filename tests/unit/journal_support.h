/* journal_support.h: journals written out by hand, in which ' stands for " and ~ for NUL. */
#ifndef SL_TESTS_JOURNAL_SUPPORT_H
#define SL_TESTS_JOURNAL_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "crash_store.h"
#include "effect/journal.h"

#define HEX_16 "0123456789abcdef"
#define RUN_ID HEX_16 HEX_16
#define HEX_60 RUN_ID HEX_16 "0123456789ab"
#define HASH HEX_60 "cdef"
#define START_WITH(members)                                                                        \
    "{'j':'start','version':2,'run_id':'" RUN_ID "','program_sha256':'" HASH                       \
    "','config_sha256':'" HASH "'" members "}\n"
#define START START_WITH("")
#define RUNLET_START START_WITH(",'language':'runlet'")
#define INTENT(t, n, op, body)                                                                     \
    "{'j':'intent'," t "'n':" #n ",'op':'" op "','key':'k','body':" body "}\n"
#define RESULT(t, n) "{'j':'result'," t "'n':" #n ",'ok':null}\n"
#define RETRY(n) "{'j':'retry','n':" #n "}\n"
#define ATTEMPT(n) "{'j':'attempt','n':" #n "}\n"
#define END "{'j':'end','ok':true,'result':4}\n"
#define IN(stream) "'t':'" stream "',"

static inline char real_byte(char written) {
    if (written == '~')
        return '\0';
    return written == '\'' ? '"' : written;
}

static inline void load(crash_store *disk, const char *written) {
    crash_store_init(disk, 1, sl_str_of(written));
    for (size_t i = 0; i < disk->bytes.length; i++)
        disk->bytes.bytes[i] = real_byte(written[i]);
}

static inline void assert_text(sl_str text, const char *written) {
    bool same = text.length == strlen(written);
    for (size_t i = 0; same && i < text.length; i++)
        same = text.bytes[i] == real_byte(written[i]);
    if (!same)
        fail_msg("expected %s\nfound    %.*s", written, SL_STR_ARG(text));
}

/* Checks a refusal, and that the store was closed untouched. Frees it. */
static inline void assert_refused(crash_store *disk, const char *written, const sl_error *error,
                                  const char *cause) {
    if (!strstr(error->message, cause))
        fail_msg("expected %s\nfound    %s", cause, error->message);
    assert_int_equal(error->fault, SL_FAULT_USAGE);
    assert_text(sl_buf_str(&disk->bytes), written);
    assert_true(disk->is_closed && !disk->is_discarded);
    assert_int_equal(disk->appends + disk->syncs, 0);
    crash_store_free(disk);
}

#endif
