#include "host/document.h"

_Static_assert((int)SL_READ_PADDING >= (int)SL_JSON_PADDING, "a file is parsed where it lies");

static bool is_utf16(sl_str text) {
    return sl_str_starts_with(text, SL_STR("\xFF\xFE")) ||
           sl_str_starts_with(text, SL_STR("\xFE\xFF")) ||
           (text.length >= 4 &&
            ((!text.bytes[0] && !text.bytes[2]) || (!text.bytes[1] && !text.bytes[3])));
}

bool sl_text_file_read(sl_error *error, const char *path, sl_file *out) {
    bool is_standard_input = strcmp(path, "-") == 0;
    if (!(is_standard_input ? sl_file_read_standard_input(error, out)
                            : sl_file_read(error, path, out)))
        return false;
    if (!is_utf16(out->text))
        return true;
    sl_file_free(out);
    *out = (sl_file){0};
    return sl_error_set(error, SL_FAULT_USAGE, "%s: the text is UTF-16; save it as UTF-8",
                        is_standard_input ? "standard input" : path);
}

/* The second try, after a strict read has left its error in the context. A file's text is a private
 * copy, so it may be changed. */
static bool read_with_extensions(sl_ctx *cx, sl_str text, unsigned flags, sl_value *out) {
    return sl_json_blank_extensions((char *)text.bytes, text.length) &&
           sl_json_read(cx, text, flags, out);
}

bool sl_document_read(sl_error *error, sl_ctx *cx, const char *path, unsigned flags,
                      sl_value *out) {
    sl_file file = {0};
    if (!sl_text_file_read(error, path, &file))
        return false;
    flags |= SL_JSON_PADDED;
    bool ok =
        sl_json_read(cx, file.text, flags, out) || read_with_extensions(cx, file.text, flags, out);
    sl_file_free(&file);
    return ok || sl_error_set(error, SL_FAULT_USAGE, "%s: %s", path, cx->error.message);
}
