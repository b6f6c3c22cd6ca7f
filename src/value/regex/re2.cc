#include "value/regex/re2.h"

#include <memory>
#include <new>
#include <vector>

#include <re2/re2.h>

struct sl_re2 {
    RE2 program;
    std::vector<re2::StringPiece> groups;

    sl_re2(const re2::StringPiece &pattern, const RE2::Options &options)
        : program(pattern, options),
          groups(program.ok() ? program.NumberOfCapturingGroups() + 1 : 0) {}
};

sl_re2 *sl_re2_new(const char *pattern, size_t length, size_t max_bytes) try {
    RE2::Options options;
    options.set_encoding(RE2::Options::EncodingLatin1);
    options.set_log_errors(false);
    options.set_max_mem(static_cast<int64_t>(max_bytes));
    auto made = std::make_unique<sl_re2>(re2::StringPiece(pattern, length), options);
    return made->program.ok() ? made.release() : nullptr;
} catch (const std::bad_alloc &) {
    return nullptr;
}

void sl_re2_free(sl_re2 *re2) {
    delete re2;
}

bool sl_re2_find(sl_re2 *re2, const char *text, size_t length, size_t from, sl_re_span *spans,
                 size_t span_count, bool *found) try {
    *found = re2->program.Match({text, length}, from, length, RE2::UNANCHORED, re2->groups.data(),
                                static_cast<int>(span_count));
    for (size_t i = 0; *found && i < span_count; i++) {
        const re2::StringPiece &group = re2->groups[i];
        spans[i].start =
            group.data() ? static_cast<uint32_t>(group.data() - text) : SL_RE_UNMATCHED;
        spans[i].end = spans[i].start + static_cast<uint32_t>(group.size());
    }
    return true;
} catch (const std::bad_alloc &) {
    return false;
}
