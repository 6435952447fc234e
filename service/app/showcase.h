/* The store that `view` serves: one that exists, or a temporary one made from files. */
#ifndef APP_SHOWCASE_H
#define APP_SHOWCASE_H
#include "app/importing.h"
#include "store/store.h"

struct showcase {
    struct store *store;
    struct importing_findings findings; /* Its kind may also be "store". */
    char *temporary_directory;
};

/* Opens what the operands name. Start from {0}, and close it after a failure too. */
enum status showcase_open(struct showcase *showcase, struct invocation *call, struct error *err);
void showcase_close(struct showcase *showcase);
#endif
