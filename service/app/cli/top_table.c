#include "app/cli/top_table.h"

#include "app/cli/table.h"
#include "base/array.h"
#include "base/text.h"
#include "base/time_zone.h"
#include "model/series.h"

#include <math.h>
#include <string.h>

enum {
    MOST_ROWS = 10,
    AMOUNT_TEXT_SIZE = 64
};

/* The least part of each other's recorded time that two stretches must have. */
#define COMPARABLE 0.9

static const struct {
    const char *name, *title, *heading, *process_io_title;
} measures[] = {
    {"cpu", "CPU", "USED", NULL},
    {"memory", "MEMORY GROWTH", "GREW", NULL},
    {"disk", "DISK", "MOVED", "READS AND WRITES (process I/O, cached too)"},
    {"network", "NETWORK", "MOVED", "NETWORK AND DEVICES (other process I/O)"},
};

static const cJSON *member(const cJSON *object, const char *name)
{
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

static const char *text_of(const cJSON *object, const char *name)
{
    const char *text = cJSON_GetStringValue(member(object, name));
    return text ? text : "";
}

/* NaN if there is none. */
static double number_of(const cJSON *object, const char *name)
{
    return cJSON_GetNumberValue(member(object, name));
}

static const cJSON *first_of(const cJSON *list)
{
    return cJSON_IsArray(list) ? list->child : NULL;
}

/* A unit that starts with "bytes" is scaled. */
static const char *format_amount(double amount, const char *unit, char text[AMOUNT_TEXT_SIZE])
{
    static const char *const sizes[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    bool is_bytes = text_starts_with(unit, "bytes");
    size_t size = 0;
    for (; is_bytes && amount >= 1024 && size + 1 < COUNT_OF(sizes); size++)
        amount /= 1024;
    if (is_bytes)
        snprintf(text, AMOUNT_TEXT_SIZE, "%.*f %s%s", size > 0, amount, sizes[size],
                 unit + strlen("bytes"));
    else if (strcmp(unit, "seconds") == 0)
        snprintf(text, AMOUNT_TEXT_SIZE, "%.2f s", amount);
    else if (strcmp(unit, "share") == 0)
        snprintf(text, AMOUNT_TEXT_SIZE, "%.1f%%", 100 * amount);
    else
        snprintf(text, AMOUNT_TEXT_SIZE, fabs(amount) < 1000 ? "%.4g%s%s" : "%.0f%s%s", amount,
                 *unit ? " " : "", unit);
    return isfinite(amount) ? text : "-";
}

static void add_amount(struct table *table, double amount, const char *unit)
{
    char text[AMOUNT_TEXT_SIZE];
    table_add(table, format_amount(amount, unit, text));
}

static void add_periods(struct table *table, const cJSON *figure, const char *unit)
{
    add_amount(table, number_of(figure, "value"), unit);
    add_amount(table, number_of(figure, "before"), unit);
}

static const char *time_of(const cJSON *object, const char *name, char text[TIMESTAMP_TEXT_SIZE])
{
    int64_t time_ms;
    if (!timestamp_from_seconds(number_of(object, name), &time_ms) || time_ms == 0)
        return "-";
    return time_zone_format(&(struct time_zone){.kind = TIME_ZONE_NAMED}, time_ms, text);
}

/* Puts the groups that used most in order, and returns how many there are. */
static size_t rank(const cJSON *top, const char *measure, const cJSON *rows[MOST_ROWS + 1])
{
    size_t count = 0;
    for (const cJSON *group = first_of(member(top, "groups")); group; group = group->next) {
        double value = number_of(member(group, measure), "value");
        if (!(value > 0))
            continue;
        size_t place = count;
        for (; place && number_of(member(rows[place - 1], measure), "value") < value; place--)
            rows[place] = rows[place - 1];
        rows[place] = group;
        count += count < MOST_ROWS;
    }
    return count;
}

static void add_row(struct table *table, const cJSON *group, const cJSON *figure, const char *unit,
                    double whole)
{
    table_add(table, group ? text_of(group, "process") : "(no process accounts for it)");
    table_add(table, text_of(group, "service"));
    add_periods(table, figure, unit);
    add_amount(table, number_of(figure, "value") / whole, "share");
    table_add(table, cJSON_IsTrue(member(group, "exited")) ? "exited" : "");
}

static void render_remarks(const cJSON *measure, struct buffer *out)
{
    char amount[AMOUNT_TEXT_SIZE], time[TIMESTAMP_TEXT_SIZE];
    const cJSON *burst = member(measure, "burst"), *recorded = member(measure, "recorded_seconds");
    if (cJSON_IsObject(burst)) {
        buffer_append_text(out, "Sharpest burst: ");
        table_append_safely(out, text_of(burst, "process"));
        buffer_append_text(out, *text_of(burst, "service") ? " " : "");
        table_append_safely(out, text_of(burst, "service"));
        buffer_append_text(out, ", ");
        table_append_safely(
            out, format_amount(number_of(burst, "value"), text_of(measure, "unit"), amount));
        buffer_printf(out, " in the %.3g s to %s\n",
                      number_of(burst, "end") - number_of(burst, "start"),
                      time_of(burst, "end", time));
    }
    double now = number_of(recorded, "value"), before = number_of(recorded, "before");
    if (!isnan(number_of(measure, "before")) && fmin(now, before) < COMPARABLE * fmax(now, before))
        buffer_printf(out, "Readings cover %g s of this stretch, but %g s of the one before\n", now,
                      before);
}

static enum status render_measure(const cJSON *top, size_t index, struct buffer *out,
                                  struct error *err)
{
    const char *name = measures[index].name;
    const cJSON *measure = member(member(top, "measures"), name);
    const char *source = text_of(measure, "source"), *unit = text_of(measure, "unit");
    bool is_io = measures[index].process_io_title && strcmp(source, "process_io") == 0;
    buffer_printf(out, "\n%s%s%s", is_io ? measures[index].process_io_title : measures[index].title,
                  strncmp(source, "etw", strlen("etw")) == 0 ? " (ETW)" : "",
                  *source ? "" : ": not recorded");
    struct table table =
        TABLE_HEADED("PROCESS", "SERVICE", measures[index].heading, "BEFORE", "SHARE", "");
    const cJSON *machine = strcmp(name, "cpu") == 0 ? member(top, "cpu") : NULL;
    double whole = number_of(machine ? member(machine, "capacity") : measure, "value");
    const cJSON *rows[MOST_ROWS + 1];
    for (size_t i = 0, count = rank(top, name, rows); i < count; i++)
        add_row(&table, rows[i], member(rows[i], name), unit, whole);
    if (number_of(member(machine, "unaccounted"), "value") > 0)
        add_row(&table, NULL, member(machine, "unaccounted"), unit, whole);
    if (!table_has_rows(&table))
        buffer_append_text(out, *source ? ": none\n" : "\n");
    enum status status = table_finish_if_any(&table, out, err);
    render_remarks(measure, out);
    return status;
}

static enum status render_processes(const cJSON *processes, struct buffer *out, struct error *err)
{
    struct table table =
        TABLE_HEADED("BUSY PROCESS", "PID", "PARENT", "USER", "CPU", "START", "EXIT", "PATH");
    for (const cJSON *process = first_of(processes); process; process = process->next) {
        char time[TIMESTAMP_TEXT_SIZE];
        const char *command_line = text_of(process, "command_line");
        table_add(&table, text_of(process, "process"));
        add_amount(&table, number_of(process, "pid"), "");
        table_add(&table, text_of(process, "parent"));
        table_add(&table, text_of(process, "user"));
        add_amount(&table, number_of(process, "cpu_seconds"), "seconds");
        table_add(&table, time_of(process, "start", time));
        table_add(&table, time_of(process, "exit", time));
        table_add(&table, *command_line ? command_line : text_of(process, "path"));
    }
    return table_finish_if_any(&table, out, err);
}

static enum status render_changes(const cJSON *changes, struct buffer *out, struct error *err)
{
    static const char *const units[2][2] = {{"", "/s"}, {"bytes", "bytes/s"}};
    struct table table = TABLE_HEADED("MEAN", "BEFORE", "ALSO CHANGED");
    struct buffer key = {0};
    for (const cJSON *change = first_of(changes); change; change = change->next) {
        const cJSON *metric = member(change, "metric");
        struct label labels[SERIES_MAX_LABELS];
        size_t count = 0;
        for (const cJSON *label = cJSON_IsObject(metric) ? metric->child : NULL;
             label && count < COUNT_OF(labels); label = label->next)
            labels[count++] = (struct label){label->string, cJSON_GetStringValue(label)};
        buffer_clear(&key);
        series_key_append(&key, text_of(metric, LABEL_METRIC_NAME), labels, count);
        bool is_rate = strcmp(text_of(change, "kind"), "rate") == 0;
        bool is_bytes = strstr(text_of(metric, LABEL_METRIC_NAME), "_bytes") != NULL;
        add_periods(&table, change, units[is_bytes][is_rate]);
        table.cells.failed |= key.failed;
        table_add(&table, buffer_text(&key));
    }
    buffer_free(&key);
    return table_finish_if_any(&table, out, err);
}

enum status top_table_render(const cJSON *top, const cJSON *processes, const cJSON *store,
                             struct buffer *out, struct error *err)
{
    char start[TIMESTAMP_TEXT_SIZE], end[TIMESTAMP_TEXT_SIZE];
    buffer_printf(out, "From %s to %s. BEFORE is the stretch of that length before it.\n",
                  time_of(top, "start", start), time_of(top, "end", end));
    if (number_of(top, "end") < number_of(store, "first_time") ||
        number_of(top, "start") > number_of(store, "last_time"))
        buffer_printf(out, "That is outside the stored history, %s to %s.\n",
                      time_of(store, "first_time", start), time_of(store, "last_time", end));
    enum status status = STATUS_OK;
    for (size_t i = 0; i < COUNT_OF(measures) && status == STATUS_OK; i++)
        status = render_measure(top, i, out, err);
    if (status == STATUS_OK)
        status = render_processes(processes, out, err);
    return status == STATUS_OK ? render_changes(member(top, "changes"), out, err) : status;
}
