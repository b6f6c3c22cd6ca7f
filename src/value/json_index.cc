#include "value/json_index.h"

#include <new>
#include <simdjson.h>

/* Only the first stage runs, so the parser never allocates its document or string buffer. */
struct sl_json_index {
    simdjson::dom::parser parser;
};

sl_json_index *sl_json_index_new(size_t capacity) {
    auto *index = new (std::nothrow) sl_json_index;
    if (index && index->parser.allocate(capacity, 1) != simdjson::SUCCESS) {
        delete index;
        return nullptr;
    }
    return index;
}

void sl_json_index_free(sl_json_index *index) {
    delete index;
}

uint32_t *sl_json_index_offsets(sl_json_index *index) {
    return index->parser.implementation->structural_indexes.get();
}

size_t sl_json_index_fill(sl_json_index *index, const char *text, size_t length) {
    auto &kernel = *index->parser.implementation;
    const auto *bytes = reinterpret_cast<const uint8_t *>(text);
    const auto error = kernel.stage1(bytes, length, simdjson::stage1_mode::regular);
    return error == simdjson::SUCCESS ? kernel.n_structural_indexes : 0;
}

bool sl_json_is_utf8(const char *text, size_t length) {
    return simdjson::validate_utf8(text, length);
}
