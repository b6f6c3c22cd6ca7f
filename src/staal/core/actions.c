#include "staal/core/actions.h"

const st_action_row st_actions[] = {
    {"net.http.get", SL_TARGET_URL, "tH", 1, 'P', "url[, headers]", ST_OWN_HTTP, SL_EFFECT_PURE},
    {"net.http.delete", SL_TARGET_URL, "tH", 1, 'P', "url[, headers]", ST_OWN_HTTP,
     SL_EFFECT_UNSAFE, true},
    {"net.http.post", SL_TARGET_URL, "tBH", 2, 'P', "url, body[, headers]", ST_OWN_HTTP,
     SL_EFFECT_UNSAFE, true},
    {"net.http.put", SL_TARGET_URL, "tBH", 2, 'P', "url, body[, headers]", ST_OWN_HTTP,
     SL_EFFECT_UNSAFE, true},
    {"net.http.patch", SL_TARGET_URL, "tBH", 2, 'P', "url, body[, headers]", ST_OWN_HTTP,
     SL_EFFECT_UNSAFE, true},
    {"net.tcp.exchange", SL_TARGET_ADDRESS, "ttt", 2, 't', "address, data[, until]",
     ST_OWN_EXCHANGE, SL_EFFECT_UNSAFE, true},
    {"net.tls.exchange", SL_TARGET_ADDRESS, "ttt", 2, 't', "address, data[, until]",
     ST_OWN_EXCHANGE, SL_EFFECT_UNSAFE, true},
    {"net.tcp.accept", SL_TARGET_ADDRESS, "tt", 1, 'C', "address[, until]", ST_OWN_ACCEPT,
     SL_EFFECT_PURE, true},
    {"net.tcp.reply", SL_TARGET_NONE, "tt", 2, 'R', "connection, data", ST_OWN_REPLY,
     SL_EFFECT_IDEMPOTENT, true},
    {"fs.read", SL_TARGET_PATH, "t", 1, 't', "path", ST_OWN_READ, SL_EFFECT_PURE},
    {"fs.write", SL_TARGET_PATH, "tt", 2, 'R', "path, content", ST_OWN_WRITE, SL_EFFECT_IDEMPOTENT,
     true},
    {"db.sqlite.query", SL_TARGET_PATH, "ttT", 2, 't', "database, sql[, params]", ST_OWN_QUERY,
     SL_EFFECT_PURE, true},
    {"db.sqlite.execute", SL_TARGET_PATH, "ttT", 2, 'R', "database, sql[, params]", ST_OWN_EXECUTE,
     SL_EFFECT_UNSAFE, true},
    {"db.postgres.query", SL_TARGET_NONE, "ttT", 2, 't', "database, sql[, params]", ST_OWN_QUERY,
     SL_EFFECT_PURE, true},
    {"db.postgres.execute", SL_TARGET_NONE, "ttT", 2, 'R', "database, sql[, params]",
     ST_OWN_EXECUTE, SL_EFFECT_UNSAFE, true},
};

const st_action_row st_c_call = {"a C function", .form = ST_OWN_C_CALL, .effect = SL_EFFECT_UNSAFE};

const size_t st_action_count = SL_COUNT(st_actions);

const st_action_row *st_action_find(sl_str path) {
    for (size_t i = 0; i < st_action_count; i++)
        if (sl_str_equal(path, sl_str_of(st_actions[i].path)))
            return &st_actions[i];
    return NULL;
}

bool st_path_is_under(sl_str path, const char *family) {
    sl_str start = sl_str_of(family);
    return sl_str_starts_with(path, start) &&
           (path.length == start.length || path.bytes[start.length] == '.');
}

bool st_path_is_reserved(sl_str path) {
    return st_path_is_under(path, "net") || st_path_is_under(path, "fs") ||
           st_path_is_under(path, "db");
}
