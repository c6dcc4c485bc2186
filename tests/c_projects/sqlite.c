// Runs workload.sql on a database in a file, and prints every row and every error.
#include <stdio.h>

#include "sqlite3.h"

static void digest_step(sqlite3_context *context, int count, sqlite3_value **values) {
    sqlite3_uint64 *hash = sqlite3_aggregate_context(context, sizeof *hash);
    for (int i = 0; i < count; i++) {
        const unsigned char *text = sqlite3_value_text(values[i]);
        while (text && *text) *hash = (*hash ^ *text++) * 0x100000001b3;
    }
}

static void digest_final(sqlite3_context *context) {
    sqlite3_uint64 *hash = sqlite3_aggregate_context(context, sizeof *hash);
    sqlite3_result_text(context, sqlite3_mprintf("%016llx", *hash), -1, sqlite3_free);
}

int main(void) {
    static char script[1 << 16];
    FILE *file = fopen(WORKLOADS "/workload.sql", "r");
    sqlite3 *database;
    remove("workload.db");
    if (!file || !fread(script, 1, sizeof script - 1, file)) return 1;
    if (sqlite3_open("workload.db", &database) != SQLITE_OK) return 1;
    sqlite3_create_function(database, "digest", -1, SQLITE_UTF8, 0, 0, digest_step, digest_final);
    for (const char *rest = script; *rest;) {
        sqlite3_stmt *statement;
        if (sqlite3_prepare_v2(database, rest, -1, &statement, &rest) != SQLITE_OK) {
            fprintf(stderr, "%s\n", sqlite3_errmsg(database));
            return 1;
        }
        while (statement && sqlite3_step(statement) == SQLITE_ROW) {
            for (int i = 0; i < sqlite3_column_count(statement); i++) {
                const unsigned char *text = sqlite3_column_text(statement, i);
                printf("%s%s", i > 0 ? "|" : "", text ? (const char *)text : "NULL");
            }
            puts("");
        }
        if (sqlite3_finalize(statement) != SQLITE_OK) printf("error: %s\n", sqlite3_errmsg(database));
    }
    return sqlite3_close(database);
}
