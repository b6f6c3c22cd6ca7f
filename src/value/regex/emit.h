/* emit.h: writes a pattern in RE2's syntax, over the symbols of an alphabet. */
#ifndef SL_VALUE_REGEX_EMIT_H
#define SL_VALUE_REGEX_EMIT_H

#include "base/buf.h"
#include "value/regex/alphabet.h"

typedef enum sl_re_form {
    SL_RE_EXACT,
    /* Every part also matches at the end of the text. So on a prefix of a subject, the probe's
     * match stops short of the end only if the exact form would have looked no further. */
    SL_RE_PROBE,
    SL_RE_FORM_COUNT
} sl_re_form;

void sl_re_emit(sl_buf *out, const sl_re_alphabet *alphabet, sl_re_form form);

#endif
