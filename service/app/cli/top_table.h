/* Lays out what /api/v1/top and /api/v1/processes answer, for a terminal. */
#ifndef APP_CLI_TOP_TABLE_H
#define APP_CLI_TOP_TABLE_H
#include "base/buffer.h"

#include <cjson/cJSON.h>

/* Each is the `data` of its reply, and may have any shape. `store`, of status/store, may be NULL.
 */
enum status top_table_render(const cJSON *top, const cJSON *processes, const cJSON *store,
                             struct buffer *out, struct error *err);
#endif
