/* What `import` and `view` share: reading files of every known format into a store. */
#ifndef APP_IMPORTING_H
#define APP_IMPORTING_H
#include "app/cli/command.h"
#include "store/import.h"

/* The rows of a command that calls the function below. */
/* clang-format off */
#define IMPORTING_OPTIONS                                                                          \
    {.name = "timezone", .value_name = "ZONE",                                                     \
     .help = "Of a PerfMon log: UTC, local, +09:00 or a name"},                                    \
    {.name = "code-page", .value_name = "NUMBER",                                                  \
     .help = "Of a log's counter names, such as 1251"},                                            \
    {.name = "date-order", .value_name = "ORDER",                                                  \
     .help = "Of a log that a spreadsheet saved: mdy or dmy"}
/* clang-format on */

/* What reading told of the files. Start from {0}, and free `warnings`. */
struct importing_findings {
    const char *kind;       /* "trace", "log", "metrics" or "mixed". */
    struct buffer warnings; /* The first few, as JSON strings with commas between them. */
    size_t warning_count;
};

/* Finds wrong usage of those options, so that a command can do so before it creates anything. */
enum status importing_check_options(struct invocation *call, struct error *err);
/* Stores all the files that the operands name, or none, showing warnings and progress.
 * `findings` may be NULL. */
enum status importing_read_operands(struct invocation *call, struct store *store,
                                    struct store_import_summary *summary,
                                    struct importing_findings *findings, struct error *err);
#endif
