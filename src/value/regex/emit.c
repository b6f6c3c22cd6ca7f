#include "value/regex/emit.h"

typedef struct emitter {
    sl_buf *out;
    const sl_re_alphabet *alphabet;
    bool is_probe;
} emitter;

/* `copies` is the product of the counts around the node. */
static void emit_node(const emitter *to, const sl_re_node *node, uint32_t copies);

static void emit_symbol(sl_buf *out, unsigned symbol) {
    static const char digits[] = "0123456789abcdef";
    const char escape[] = {'\\', 'x', digits[symbol / 16], digits[symbol % 16]};
    sl_buf_add(out, (sl_str){escape, sizeof escape});
}

static void emit_class(sl_buf *out, const sl_re_symbols *members) {
    unsigned count = 0;
    sl_buf_add_char(out, '[');
    for (unsigned first = 0; first < SL_RE_NO_SYMBOL; first++) {
        if (!sl_re_symbols_have(members, first))
            continue;
        unsigned last = first;
        while (sl_re_symbols_have(members, last + 1))
            last++;
        emit_symbol(out, first);
        sl_buf_add_char(out, '-');
        emit_symbol(out, last);
        count += last - first + 1;
        first = last;
    }
    /* An empty class cannot be written. And RE2 reads `[Aa]` as a literal that ignores case, which
     * some of its versions get wrong in `a|[Aa]`. */
    if (count == 0 || count == 2)
        emit_symbol(out, SL_RE_NO_SYMBOL);
    sl_buf_add_char(out, ']');
}

static void emit_leaf(const emitter *to, const sl_re_node *node) {
    static const char *const assertions[] = {
        [SL_RE_TEXT_START] = "\\A",    [SL_RE_TEXT_END] = "\\z",
        [SL_RE_LINE_START] = "(?m:^)", [SL_RE_LINE_END] = "(?m:$)",
        [SL_RE_WORD_BOUNDARY] = "\\b", [SL_RE_NOT_WORD_BOUNDARY] = "\\B"};
    if (node->kind == SL_RE_CHARACTER)
        emit_class(to->out, &to->alphabet->of_set[node->as.set]);
    else
        sl_buf_add_cstr(to->out, assertions[node->as.assertion]);
    if (to->is_probe)
        sl_buf_add_cstr(to->out, "|\\z");
}

/* A character that is repeated more often than RE2 allows is written in several pieces. */
static void emit_repeat(const emitter *to, const sl_re_node *node, uint32_t copies) {
    uint32_t min = node->as.repeat.min, max = node->as.repeat.max;
    uint32_t most = SL_RE_COPIES_MAX / copies;
    for (uint32_t left = sl_re_copies_of(node); left > 0;) {
        uint32_t piece = left < most ? left : most, required = min < piece ? min : piece;
        left -= piece;
        min -= required;
        emit_node(to, node->child, copies * piece);
        sl_buf_printf(to->out, "{%u,", required);
        if (left > 0 || max != SL_RE_UNBOUNDED)
            sl_buf_printf(to->out, "%u", max == 0 ? 0 : piece);
        sl_buf_add_cstr(to->out, node->as.repeat.lazy ? "}?" : "}");
    }
}

static void emit_node(const emitter *to, const sl_re_node *node, uint32_t copies) {
    sl_buf_add_cstr(to->out, node->kind == SL_RE_CAPTURE && !to->is_probe ? "(" : "(?:");
    if (node->kind == SL_RE_CHARACTER || node->kind == SL_RE_ASSERTION) {
        emit_leaf(to, node);
    } else if (node->kind == SL_RE_REPEAT) {
        emit_repeat(to, node, copies);
    } else {
        for (const sl_re_node *child = node->child; child; child = child->next) {
            emit_node(to, child, copies);
            if (node->kind == SL_RE_CHOICE && child->next)
                sl_buf_add_char(to->out, '|');
        }
    }
    sl_buf_add_char(to->out, ')');
}

void sl_re_emit(sl_buf *out, const sl_re_alphabet *alphabet, sl_re_form form) {
    emit_node(&(emitter){out, alphabet, form == SL_RE_PROBE}, alphabet->tree->root, 1);
}
