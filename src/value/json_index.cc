#include "value/json_index.h"

#include <dlfcn.h>
#include <new>
#include <simdjson.h>

namespace {

/* Loading simdjson, and with it the shared C++ library, takes as long as the rest of the command's
 * start. So it waits until there has been enough text to repay that. */
constexpr size_t BYTES_BEFORE_LOADING = 64 << 10;

/* Only the first stage runs, so a kernel never allocates its document or string buffer. */
using kernel_pointer = std::unique_ptr<simdjson::internal::dom_parser_implementation>;

/* Everything after this one symbol is a virtual call. The library stays loaded. */
kernel_pointer load_kernel(size_t capacity) {
    kernel_pointer kernel;
    void *library = dlopen(SIMDJSON_SONAME, RTLD_LAZY);
    void *symbol = library ? dlsym(library, "_ZN8simdjson25get_active_implementationEv") : nullptr;
    auto *active = reinterpret_cast<decltype(&simdjson::get_active_implementation)>(symbol);
    if (!active || active()->create_dom_parser_implementation(capacity, 1, kernel))
        return nullptr;
    return kernel;
}

} // namespace

struct sl_json_index {
    kernel_pointer kernel;
    std::unique_ptr<uint32_t[]> own_offsets; /* until there is a kernel */
    size_t capacity, bytes_seen;
};

sl_json_index *sl_json_index_new(size_t capacity) {
    std::unique_ptr<uint32_t[]> offsets(new (std::nothrow) uint32_t[capacity + 1]);
    return offsets ? new (std::nothrow) sl_json_index{nullptr, std::move(offsets), capacity, 0}
                   : nullptr;
}

void sl_json_index_free(sl_json_index *index) {
    delete index;
}

bool sl_json_index_prepare(sl_json_index *index, size_t length) {
    index->bytes_seen += length;
    if (index->kernel || index->bytes_seen < BYTES_BEFORE_LOADING)
        return true;
    index->kernel = load_kernel(index->capacity);
    return index->kernel != nullptr;
}

uint32_t *sl_json_index_offsets(sl_json_index *index) {
    return index->kernel ? index->kernel->structural_indexes.get() : index->own_offsets.get();
}

size_t sl_json_index_fill(sl_json_index *index, const char *text, size_t length) {
    if (!index->kernel)
        return 0;
    const auto *bytes = reinterpret_cast<const uint8_t *>(text);
    const auto error = index->kernel->stage1(bytes, length, simdjson::stage1_mode::regular);
    return error == simdjson::SUCCESS ? index->kernel->n_structural_indexes : 0;
}
