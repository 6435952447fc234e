/* The command line. Each command is a constant in its own file and a row in command_table.c:
 *
 *     static const struct command_option options[] = {
 *         {.name = "data-dir", .value_name = "DIR", .help = "The data directory"},
 *     };
 *     const struct command command_backup = {
 *         .name = "backup", .summary = "Copy the history", .usage = "FILE [--data-dir DIR]",
 *         .options = options, .option_count = COUNT_OF(options),
 *         .min_operands = 1, .max_operands = 1, .run = backup};
 *
 * A command writes its results to stdout and returns a status. Its caller prints the error, checks
 * that stdout was written, and chooses the exit code. Only the main thread may call these. */
#ifndef APP_CLI_COMMAND_H
#define APP_CLI_COMMAND_H
#include "base/array.h"
#include "base/buffer.h"

enum exit_code {
    EXIT_CODE_SUCCESS,
    EXIT_CODE_FAILURE,
    EXIT_CODE_USAGE
};

#define COMMAND_ANY_NUMBER SIZE_MAX

struct command_option {
    const char *name;       /* Without its dashes. */
    const char *value_name; /* Such as "DIR"; NULL for a switch. */
    const char *help;       /* One line, with no full stop. */
    bool repeatable;
    bool required;
};

/* The row of a command that can print its result as JSON. */
#define COMMAND_OPTION_JSON                                                                        \
    {                                                                                              \
        .name = "json", .help = "Print the result as JSON"                                         \
    }

struct invocation;

struct command {
    const char *name;
    const char *summary; /* One line, with no full stop. */
    const char *usage;   /* What follows the name. */
    const char *details; /* More for --help, in lines of up to 79 columns; or NULL. */
    bool is_hidden;      /* From the help, and from suggestions. */

    const struct command_option *options; /* --help is implied. */
    size_t option_count;
    /* If set, it also takes any option with a dot in its name, as windows_exporter's are, and is
     * the command meant by a line that has those and names none. */
    bool (*dotted_is_switch)(const char *name);
    size_t min_operands, max_operands;
    enum status (*run)(struct invocation *call, struct error *err);

    /* A command has either `run` or these. */
    const struct command *const *subcommands;
    size_t subcommand_count;
};

struct given_option {
    const struct command_option *option;
    const char *value; /* Never "", and NULL for a switch. */
};

struct dotted_option {
    char name[96];
    const char *value; /* May be "", and is NULL if there is none. */
};

/* A command line that fits its command's table. The texts last as long as the arguments. */
struct invocation {
    const struct command *command;
    char name[96]; /* The words that chose the command: "counterd config check". */
    const char **operands;
    size_t operand_count;
    struct given_option *given;
    size_t given_count;
    struct dotted_option *dotted;
    size_t dotted_count;
    bool wants_help;
    bool misused;  /* The failure is one of usage. */
    bool reported; /* The failure has been logged, so it is not printed again. */
};

/* These take an option's name, without dashes. */

bool command_has(const struct invocation *call, const char *option);
/* NULL if the option was not given. */
const char *command_value(const struct invocation *call, const char *option);
/* The values of a repeatable option, in order; NULL past the last. */
const char *command_value_at(const struct invocation *call, const char *option, size_t index);
/* Reads Unix seconds, RFC 3339, "now", a duration ago such as "-1h", or a time of day, which is the
 * latest such local time. Leaves *time_ms as it is if the option was not given. */
enum status command_time(struct invocation *call, const char *option, int64_t now_ms,
                         int64_t *time_ms, struct error *err);
/* The same, and a date without a zone is local. For a command that prints local times. */
enum status command_local_time(struct invocation *call, const char *option, int64_t now_ms,
                               int64_t *time_ms, struct error *err);
/* Finds the value among `count` names. Leaves *index as it is if the option was not given. */
enum status command_choice(struct invocation *call, const char *option, const char *const *names,
                           size_t count, size_t *index, struct error *err);

/* Makes the error that is already set one of usage: `return command_misuse(call, err)`. */
static inline enum status command_misuse(struct invocation *call, const struct error *err)
{
    call->misused = true;
    return status_failure(err->status);
}

/* Writes a result to stdout. Fails if the buffer has, or if the bytes cannot be written. */
enum status command_print(const struct buffer *result, struct error *err);
/* fprintf for a message that may not be ASCII. fprintf itself writes to a Windows console byte by
 * byte, which can garble a character of several. */
void command_say(FILE *stream, const char *format, ...) PRINTF_LIKE(2, 3);
/* Prints an error and its remedy to stderr: for one that the command goes on after. */
void command_report(const struct error *err);
/* Rewrites one line on stderr, at most ten times a second, and only if that is a terminal. */
void command_progress(const char *format, ...) PRINTF_LIKE(1, 2);
/* Erases that line. The two functions above do so too, as does the end of the command. */
void command_progress_end(void);

/* Runs the command of `root` that the arguments name. They are UTF-8, without the program's own
 * name. */
enum exit_code command_main(const struct command *root, size_t count, const char *const *arguments);

/* Every command of counterd. */
extern const struct command command_root;
#endif
