#include "app/showcase.h"

#include "app/host/database_file.h"
#include "app/host/scratch.h"
#include "base/file.h"
#include "base/log.h"

static bool is_store(const char *path)
{
    struct file_info info;
    struct error ignored;
    return file_inspect(path, &info, &ignored) == STATUS_OK &&
           (info.is_directory || database_file_is_at(path));
}

static enum status load_files(struct showcase *showcase, struct invocation *call, struct error *err)
{
    struct store_import_summary summary;
    enum status status = scratch_make(&showcase->temporary_directory, err);
    if (status != STATUS_OK)
        return error_advise(err, "make the temporary directory writable, or import the files into "
                                 "a data directory and view that");
    status = store_open(showcase->temporary_directory, &showcase->store, err);
    if (status == STATUS_OK)
        status = importing_read_operands(call, showcase->store, &summary, &showcase->findings, err);
    command_progress_end();
    if (status == STATUS_OK && !summary.samples)
        log_write(LOG_WARNING, "there are no samples to show");
    return status;
}

enum status showcase_open(struct showcase *showcase, struct invocation *call, struct error *err)
{
    for (size_t i = 0; i < call->operand_count; i++) {
        const char *path = call->operands[i];
        if (!is_store(path))
            continue;
        showcase->findings.kind = "store";
        if (call->operand_count == 1)
            return store_open_read_only(path, &showcase->store, err);
        error_set(err, STATUS_INVALID, "%s is a data directory or a backup, which is viewed alone",
                  path);
        return error_advise(err, "to see it with other files, export it and view the export");
    }
    return load_files(showcase, call, err);
}

void showcase_close(struct showcase *showcase)
{
    store_close(showcase->store);
    scratch_remove(showcase->temporary_directory);
    buffer_free(&showcase->findings.warnings);
    *showcase = (struct showcase){0};
}
