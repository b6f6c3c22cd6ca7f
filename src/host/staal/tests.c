#include "host/staal/tests.h"

#include <errno.h>
#include <fnmatch.h>
#include <fts.h>

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool is_passed_over(const char *folder) {
    return folder[0] == '.' || strcmp(folder, "target") == 0 || strcmp(folder, "node_modules") == 0;
}

static bool visit(sl_error *error, sl_arena *arena, FTS *walk, FTSENT *entry,
                  st_test_files *files) {
    bool is_named = entry->fts_level == FTS_ROOTLEVEL;
    switch (entry->fts_info) {
    case FTS_D:
        if (!is_named && is_passed_over(entry->fts_name))
            (void)fts_set(walk, entry, FTS_SKIP);
        return true;
    case FTS_DP:
    case FTS_DC:
        return true;
    case FTS_DNR:
    case FTS_ERR:
    case FTS_NS:
        return sl_error_set(error, SL_FAULT_USAGE, "cannot read %s: %s", entry->fts_path,
                            strerror(entry->fts_errno));
    default:
        if (!is_named && fnmatch("*_test.staal", entry->fts_name, FNM_PERIOD) != 0)
            return true;
        const char *path = sl_arena_copy(arena, sl_str_of(entry->fts_path));
        return (path && SL_PUSH(arena, files, path)) || sl_error_no_memory(error);
    }
}

bool st_test_files_add(sl_error *error, sl_arena *arena, const char *path, st_test_files *files) {
    char *roots[] = {(char *)path, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
    if (!walk)
        return sl_error_set(error, SL_FAULT_USAGE, "cannot read %s: %s", path, strerror(errno));
    bool ok = true;
    for (FTSENT *entry; ok && (entry = fts_read(walk));)
        ok = visit(error, arena, walk, entry, files);
    (void)fts_close(walk);
    return ok;
}

/* A generic one is found too, so that it is refused and not passed over. */
bool st_is_test(const st_function *function) {
    sl_str name = function->name;
    return function->kind == ST_FUNCTION_DECLARED &&
           (function->may_be_entry || function->is_template) &&
           sl_str_starts_with(name, SL_STR("test_")) && !memchr(name.bytes, '.', name.length);
}

static sl_str after_start(sl_str log) {
    const char *end = memchr(log.bytes, '\n', log.length);
    return end ? (sl_str){end, log.length - (size_t)(end - log.bytes)} : log;
}

bool st_test_logs_agree(sl_str one, sl_str other) {
    return sl_str_equal(after_start(one), after_start(other));
}
