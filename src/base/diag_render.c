/* diag_render.c: a diagnostic as text for a terminal or a model. */
#include <stdio.h>
#include <unictype.h>
#include <uniwidth.h>

#include "base/diag.h"

enum {
    /* How much of a long line is quoted. */
    BYTES_BEFORE_SPAN = 100,
    BYTES_FROM_SPAN = 120,
    BYTES_OF_REPLACEMENT = 160,
    /* A fixed width keeps the carets right wherever the terminal has its tab stops. */
    TAB_WIDTH = 4
};

typedef struct palette {
    const char *severity, *strong, *gutter, *plain;
} palette;

static bool is_hidden(uint32_t character) {
    return uc_is_general_category_withtable(character, UC_CATEGORY_MASK_Cc | UC_CATEGORY_MASK_Cf |
                                                           UC_CATEGORY_MASK_Zl |
                                                           UC_CATEGORY_MASK_Zp);
}

/* Appends the character at *offset and moves past it. Gives the columns that it takes. */
static size_t add_character(sl_buf *out, const sl_source *source, uint32_t *offset) {
    uint32_t character;
    sl_str bytes = {source->text.bytes + *offset, sl_source_read(source, *offset, &character)};
    *offset += (uint32_t)bytes.length;
    size_t before = out->length;
    if (character == '\t') {
        sl_buf_printf(out, "%*s", TAB_WIDTH, "");
    } else if (character == SL_NOT_UTF8) {
        sl_buf_printf(out, "<0x%02X>", (unsigned char)bytes.bytes[0]);
    } else if (is_hidden(character)) {
        sl_buf_printf(out, "<U+%04X>", character);
    } else {
        sl_buf_add(out, bytes);
        return (size_t)uc_width(character, "UTF-8");
    }
    return out->length - before;
}

static size_t add_span(sl_buf *out, const sl_source *source, uint32_t start, uint32_t end) {
    size_t columns = 0;
    while (start < end)
        columns += add_character(out, source, &start);
    return columns;
}

/* Messages and names may quote a source or a server, so they are no safer than those. */
static void add_text(sl_buf *out, sl_str text, const char *line_feed) {
    sl_source source = {.text = text};
    for (uint32_t offset = 0; offset < text.length;) {
        if (text.bytes[offset] == '\n') {
            sl_buf_add_cstr(out, line_feed);
            offset++;
        } else {
            add_character(out, &source, &offset);
        }
    }
}

static bool ends_line(sl_str text, uint32_t offset) {
    sl_str rest = {text.bytes + offset, text.length - offset};
    return rest.length == 0 || rest.bytes[0] == '\n' || sl_str_starts_with(rest, SL_STR("\r\n"));
}

static bool starts_line(const sl_source *source, uint32_t offset) {
    return offset <= sl_source_start(source) || source->text.bytes[offset - 1] == '\n';
}

/* The part of the line around `offset` that is quoted, cut between characters. */
static sl_span window_around(const sl_source *source, uint32_t offset) {
    sl_span window = {offset, offset};
    while (!starts_line(source, window.start) && offset - window.start < BYTES_BEFORE_SPAN)
        window.start--;
    while (!starts_line(source, window.start) && window.start < offset &&
           (source->text.bytes[window.start] & 0xC0) == 0x80)
        window.start++;
    uint32_t character;
    while (!ends_line(source->text, window.end) && window.end - offset < BYTES_FROM_SPAN)
        window.end += sl_source_read(source, window.end, &character);
    return window;
}

static uint32_t clamp(uint32_t value, uint32_t least, uint32_t most) {
    if (value < least)
        return least;
    return value > most ? most : value;
}

static void add_quote(sl_buf *out, const sl_source *source, sl_span span, uint32_t line,
                      const palette *ink) {
    uint32_t start = clamp(span.start, sl_source_start(source), (uint32_t)source->text.length);
    if (start > 0 && source->text.bytes[start - 1] == '\r' && ends_line(source->text, start))
        start--;
    sl_span window = window_around(source, start);
    uint32_t end = clamp(span.end, start, window.end);
    const char *cut_before = starts_line(source, window.start) ? "" : "...";
    const char *cut_after = ends_line(source->text, window.end) ? "" : "...";

    sl_buf_printf(out, "%s %u |%s %s", ink->gutter, line, ink->plain, cut_before);
    size_t indent = strlen(cut_before) + add_span(out, source, window.start, start);
    size_t carets = add_span(out, source, start, end);
    add_span(out, source, end, window.end);

    int digits = snprintf(NULL, 0, "%u", line);
    sl_buf_printf(out, "%s\n%s %*s |%s %*s%s^", cut_after, ink->gutter, digits, "", ink->plain,
                  (int)indent, "", ink->severity);
    for (size_t i = 1; i < carets; i++)
        sl_buf_add_char(out, '^');
    sl_buf_printf(out, "%s\n", ink->plain);
}

static void add_fix(sl_buf *out, const sl_fix *fix, const palette *ink) {
    sl_buf_printf(out, "  %shelp:%s ", ink->strong, ink->plain);
    add_text(out, sl_str_of(fix->description), "\n        ");
    sl_str replacement = sl_str_of(fix->replacement);
    while (replacement.length > 0 && replacement.bytes[0] == ' ')
        replacement = (sl_str){replacement.bytes + 1, replacement.length - 1};
    while (replacement.length > 0 && replacement.bytes[replacement.length - 1] == ' ')
        replacement.length--;
    bool is_told = memmem(fix->description, strlen(fix->description), replacement.bytes,
                          replacement.length) != NULL;
    if (!is_told && replacement.length <= BYTES_OF_REPLACEMENT && !strchr(fix->replacement, '\n')) {
        sl_buf_add_cstr(out, ": `");
        add_text(out, replacement, "");
        sl_buf_add_char(out, '`');
    }
    sl_buf_add_char(out, '\n');
}

void sl_diag_render(sl_buf *out, const sl_source *source, const sl_diag *diag, bool colour) {
    static const struct {
        const char *word, *colour;
    } severities[] = {
        [SL_SEVERITY_ERROR] = {"error", "\033[1;31m"},
        [SL_SEVERITY_WARNING] = {"warning", "\033[1;33m"},
        [SL_SEVERITY_NOTE] = {"note", "\033[1;36m"},
    };
    palette ink = {"", "", "", ""};
    if (colour)
        ink = (palette){severities[diag->severity].colour, "\033[1m", "\033[34m", "\033[0m"};
    sl_position position =
        diag->position.line ? diag->position : sl_source_position(source, diag->span.start);

    sl_buf_add_cstr(out, ink.strong);
    add_text(out, sl_str_of(source->name), "<U+000A>");
    sl_buf_printf(out, ":%u:%u:%s %s%s", position.line, position.column, ink.plain, ink.severity,
                  severities[diag->severity].word);
    if (diag->code) {
        sl_buf_add_char(out, '[');
        add_text(out, sl_str_of(diag->code), "<U+000A>");
        sl_buf_add_char(out, ']');
    }
    sl_buf_printf(out, ":%s ", ink.plain);
    add_text(out, sl_str_of(diag->message), "\n    ");
    sl_buf_add_char(out, '\n');
    add_quote(out, source, diag->span, position.line, &ink);
    for (uint32_t i = 0; i < diag->fixes.count; i++)
        add_fix(out, &diag->fixes.items[i], &ink);
}
