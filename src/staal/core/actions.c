#include "staal/core/actions.h"

const st_action_row st_actions[] = {
    {"net.http.get", SL_TARGET_URL, "tH", 1, 'P', "url[, headers]"},
    {"net.http.delete", SL_TARGET_URL, "tH", 1, 'P', "url[, headers]"},
    {"net.http.post", SL_TARGET_URL, "tBH", 2, 'P', "url, body[, headers]"},
    {"net.http.put", SL_TARGET_URL, "tBH", 2, 'P', "url, body[, headers]"},
    {"net.http.patch", SL_TARGET_URL, "tBH", 2, 'P', "url, body[, headers]"},
    {"net.tcp.exchange", SL_TARGET_ADDRESS, "ttt", 2, 't', "address, data[, until]"},
    {"net.tls.exchange", SL_TARGET_ADDRESS, "ttt", 2, 't', "address, data[, until]"},
    {"net.tcp.accept", SL_TARGET_ADDRESS, "tt", 1, 'C', "address[, until]"},
    {"net.tcp.reply", SL_TARGET_NONE, "tt", 2, 'R', "connection, data"},
    {"fs.read", SL_TARGET_PATH, "t", 1, 't', "path"},
    {"fs.write", SL_TARGET_PATH, "tt", 2, 'R', "path, content"},
    {"db.sqlite.query", SL_TARGET_PATH, "ttT", 2, 't', "database, sql[, params]"},
    {"db.sqlite.execute", SL_TARGET_PATH, "ttT", 2, 'R', "database, sql[, params]"},
    {"db.postgres.query", SL_TARGET_NONE, "ttT", 2, 't', "database, sql[, params]"},
    {"db.postgres.execute", SL_TARGET_NONE, "ttT", 2, 'R', "database, sql[, params]"},
};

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
