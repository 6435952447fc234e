#include "base/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    READ_BYTES = 16 * 1024
};

const char *file_name_in(const char *path)
{
    const char *name = path;
    for (const char *at = path; *at; at++)
        if (strchr("/\\", at[0]) && at[1])
            name = at + 1;
    return name;
}

char *file_join(const char *directory, const char *name)
{
    struct buffer path = {0};
    size_t length = strlen(directory);
    buffer_append(&path, directory, length);
    if (length && directory[length - 1] != '/' && directory[length - 1] != file_separator)
        buffer_append_char(&path, file_separator);
    buffer_append_text(&path, name);
    return buffer_take(&path);
}

bool file_exists(const char *path)
{
    struct file_info info;
    struct error ignored;
    return file_inspect(path, &info, &ignored) == STATUS_OK;
}

static enum status refuse_size(const char *path, size_t max_bytes, struct error *err)
{
    return error_set(err, STATUS_OVER_LIMIT, "%s is larger than the limit of %zu bytes", path,
                     max_bytes);
}

static enum status read_rest(FILE *file, const char *path, size_t max_bytes, struct buffer *out,
                             struct error *err)
{
    for (size_t total = 0; total <= max_bytes;) {
        char *room = buffer_reserve(out, READ_BYTES);
        if (!room)
            return error_no_memory(err);
        size_t count = fread(room, 1, READ_BYTES, file);
        buffer_commit(out, count);
        if (count == 0)
            return ferror(file) ? error_from_errno(err, errno, "read %s", path) : STATUS_OK;
        total += count;
    }
    return refuse_size(path, max_bytes, err);
}

enum status file_read_all(const char *path, size_t max_bytes, struct buffer *out, struct error *err)
{
    struct file_info info;
    struct error told_on_opening;
    if (file_inspect(path, &info, &told_on_opening) == STATUS_OK && !info.is_directory &&
        info.size_bytes > max_bytes)
        return refuse_size(path, max_bytes, err);
    FILE *file;
    enum status status = file_open(path, FILE_READ, &file, err);
    if (status != STATUS_OK)
        return status;
    status = read_rest(file, path, max_bytes, out, err);
    fclose(file);
    return status;
}

static enum status write_synced(const char *path, const void *bytes, size_t length,
                                struct error *err)
{
    FILE *file;
    enum status status = file_open(path, FILE_REPLACE, &file, err);
    if (status != STATUS_OK)
        return status;
    if (length && fwrite(bytes, 1, length, file) != length)
        status = error_from_errno(err, errno, "write %s", path);
    else
        status = file_sync(file, path, err);
    fclose(file);
    return status;
}

enum status file_write_all(const char *path, const void *bytes, size_t length, struct error *err)
{
    struct buffer partial = {0};
    buffer_printf(&partial, "%s.partial", path);
    enum status status = buffer_status(&partial, err);
    if (status != STATUS_OK)
        return status;

    status = write_synced(partial.data, bytes, length, err);
    if (status == STATUS_OK)
        status = file_rename(partial.data, path, err);
    if (status != STATUS_OK) {
        struct error ignored;
        file_remove(partial.data, &ignored);
    }
    buffer_free(&partial);
    return status;
}
