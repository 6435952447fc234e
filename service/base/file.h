/* Files by UTF-8 path. Errors name the path. Files are binary and no child process inherits one. */
#ifndef BASE_FILE_H
#define BASE_FILE_H
#include "base/buffer.h"

enum file_mode {
    FILE_READ,    /* Never locks out a writer. */
    FILE_REPLACE, /* Natively, a file that these two create is for its owner alone. */
    FILE_APPEND,
};

struct file_info {
    bool is_directory;
    uint64_t size_bytes;
    int64_t modified_ms;
};

/* Close *out with fclose. */
enum status file_open(const char *path, enum file_mode mode, FILE **out, struct error *err);
/* Waits until what was written is on the disk. `path` is for the message. */
enum status file_sync(FILE *file, const char *path, struct error *err);
/* STATUS_NOT_FOUND if nothing is there. */
enum status file_inspect(const char *path, struct file_info *out, struct error *err);
/* Replaces `to` in one step. */
enum status file_rename(const char *from, const char *to, struct error *err);
/* STATUS_BUSY if the file is open in a way that would fail a rename, which only Windows has. */
enum status file_check_movable(const char *path, struct error *err);
/* Removes a file or an empty directory. It is no error if nothing is there. */
enum status file_remove(const char *path, struct error *err);
/* Makes one directory with the default permissions. It is no error if it exists. */
enum status file_make_directory(const char *path, struct error *err);
/* Calls `visit` with the name of each entry but "." and "..", in no particular order. */
enum status file_list(const char *directory, void (*visit)(void *context, const char *name),
                      void *context, struct error *err);

/* Where this account keeps temporary files. The caller frees *out. */
enum status file_temporary_directory(char **out, struct error *err);

/* Held by one process at a time, until released or until that process ends in any way. */
struct file_lock;
/* Creates the file if need be. STATUS_BUSY at once if it is held. */
enum status file_lock_acquire(const char *path, struct file_lock **out, struct error *err);
void file_lock_release(struct file_lock *lock);

extern const char file_separator;
/* The caller frees the result, which is NULL when memory runs out. */
char *file_join(const char *directory, const char *name);
/* The path's last part, after either kind of slash. */
const char *file_name_in(const char *path);
bool file_exists(const char *path);
/* Appends the whole file; STATUS_OVER_LIMIT if it has more than max_bytes. */
enum status file_read_all(const char *path, size_t max_bytes, struct buffer *out,
                          struct error *err);
/* The same. Where Windows allows, a writer that would be refused meanwhile waits for the end. */
enum status file_read_unnoticed(const char *path, size_t max_bytes, struct buffer *out,
                                struct error *err);
/* After a crash the file has either its old contents or these. */
enum status file_write_all(const char *path, const void *bytes, size_t length, struct error *err);
#endif
