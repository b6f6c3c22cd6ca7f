/* foreign.c: calls of C functions. */
#include "adapter/errand.h"
#include "os/pinned.h"
#include "value/digest.h"

#define FAIL(errand, ...) sl_error_set(&(errand)->error, SL_FAULT_ACTION, __VA_ARGS__)

enum {
    TEXT_MAX = 1 << 20
};

/* Every argument is in an integer register, and a function ignores those that it does not take. */
typedef uint64_t c_function(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);

#if defined(__x86_64__) || defined(__aarch64__)
static const bool passes_in_registers = true;
#else
static const bool passes_in_registers = false;
#endif

typedef struct library {
    sl_str sha256;
    sl_lane lane; /* its calls go one at a time, since it may not bear threads */
    struct library *next;
} library;

typedef struct service {
    sl_loop *loop;
    sl_arena arena;
    library *libraries;
} service;

typedef struct binding {
    sl_loop *loop;
    c_function *function;
    const sl_c_type *result;
} binding;

typedef struct c_call {
    sl_errand errand;
    binding bound;
    uint64_t words[SL_C_PARAMETERS_MAX];
    sl_value result; /* unless it is text */
} c_call;

/* ---- Calling. ---- */

static bool take_text(sl_errand *errand, const char *returned) {
    if (!returned)
        return FAIL(errand, "it returned NULL, which is no text");
    sl_str text = {returned, strnlen(returned, TEXT_MAX + 1)};
    if (text.length > TEXT_MAX || !sl_is_utf8(text))
        return FAIL(errand, "the text that it returned is %s",
                    text.length > TEXT_MAX ? "longer than 1 MiB" : "not UTF-8");
    sl_buf_add(&errand->text, text);
    return true;
}

static bool perform(sl_errand *errand) {
    c_call *made = SL_CONTAINER_OF(errand, c_call, errand);
    const uint64_t *words = made->words;
    const sl_c_type *type = made->bound.result;
    uint64_t word =
        made->bound.function(words[0], words[1], words[2], words[3], words[4], words[5]);
    if (type->kind == SL_STRING)
        return take_text(errand, (const char *)(uintptr_t)word);
    made->result = type->kind == SL_NULL      ? sl_null()
                   : type->kind == SL_BOOLEAN ? sl_boolean(sl_c_integer(type, word) != 0)
                                              : sl_integer(sl_c_integer(type, word));
    return type->is_signed || made->result.as.integer >= 0 ||
           FAIL(errand, "it returned %ju, which is too large for an Int", (uintmax_t)word);
}

static void answer(sl_errand *errand) {
    sl_value result = SL_CONTAINER_OF(errand, c_call, errand)->result;
    sl_answer(errand->call,
              SL_MEMBERS({"value", result, result.head ? (sl_str){0} : sl_buf_str(&errand->text)}));
}

static void start(sl_call *call) {
    static const sl_errand_kind calling = {sizeof(c_call), perform, answer};
    c_call *made = sl_errand_new(&calling, call);
    if (!made)
        return;
    made->bound = *(const binding *)call->tool->owner;
    sl_value args = sl_asked(call, "args");
    for (size_t i = 0; i < sl_length(args); i++) {
        const sl_value *given = &sl_list_items(args)[i];
        made->words[i] = sl_is_string(*given)
                             ? (uintptr_t)sl_errand_copy(&made->errand, sl_string_of(given)).bytes
                             : given->as.bits;
    }
    sl_errand_start(&made->errand, made->bound.loop);
}

/* ---- Loading. ---- */

static const char *approve(sl_error *error, sl_str contents, const void *data) {
    const sl_terms *terms = data;
    char hash[SL_SHA256_HEX_SIZE];
    sl_sha256_in_hex(contents, hash);
    if (sl_str_equal(sl_str_of(hash), terms->library_sha256))
        return terms->library_sha256.bytes;
    sl_error_set(error, SL_FAULT_USAGE, "its SHA-256 is %s, not the grant's \"sha256\"", hash);
    return NULL;
}

static library *library_of(service *owner, sl_str sha256) {
    library *found = owner->libraries;
    while (found && !sl_str_equal(found->sha256, sha256))
        found = found->next;
    if (!found && (found = SL_NEW(&owner->arena, library))) {
        *found = (library){sha256, .next = owner->libraries};
        sl_lane_init(&found->lane);
        owner->libraries = found;
    }
    return found;
}

static bool bind_function(sl_error *error, const sl_terms *terms, sl_tool *tool) {
    static const sl_adapter adapter = {.start = start, .abandon = sl_errand_abandon};
    service *owner = tool->owner;
    binding *bound = SL_NEW(&owner->arena, binding);
    library *home = library_of(owner, terms->library_sha256);
    const char *path = sl_arena_copy(&owner->arena, tool->name);
    if (owner->arena.failed)
        return sl_error_no_memory(error);
    void *handle, *function;
    if (!sl_pinned_load(error, terms->library, approve, terms, &handle) ||
        !sl_pinned_find(error, handle, strrchr(path, '.') + 1, &function))
        return sl_error_set(error, SL_FAULT_USAGE, "%s: %s", terms->library, error->message);
    *bound = (binding){owner->loop, (c_function *)function, terms->signature->result};
    tool->adapter = &adapter;
    tool->owner = bound;
    tool->lane = &home->lane;
    tool->goes_alone = true;
    return true;
}

static bool open_foreign(sl_error *error, const sl_access *access, void **out) {
    if (!passes_in_registers)
        return sl_error_set(error, SL_FAULT_USAGE, "C is called only on x86-64 and AArch64");
    if (!sl_service_new(error, sizeof(service), out))
        return false;
    ((service *)*out)->loop = access->loop;
    return true;
}

static void close_foreign(void *data) {
    sl_arena_free(&((service *)data)->arena);
    free(data);
}

const sl_service sl_foreign_service = {open_foreign, bind_function, close_foreign};
