/* Process records, and the bundles that carry them. */
#include "rig.h"

#include "base/file.h"
#include "store/bundle.h"
#include "store/process_records.h"

static void add_spell(struct store *store, uint32_t pid, int64_t from_s, int64_t cpu_ms,
                      int64_t exit_s)
{
    store_add_process(store,
                      &(struct process_record){.pid = pid,
                                               .start_ms = EPOCH_MS,
                                               .exit_ms = exit_s ? EPOCH_MS + exit_s * 1000 : 0,
                                               .busy_from_ms = EPOCH_MS + from_s * 1000,
                                               .busy_until_ms = EPOCH_MS + from_s * 1000 + 5000,
                                               .cpu_ms = cpu_ms,
                                               .texts = {"Job", "", "", "", "", "/secret"}});
}

static void describe(void *text, const struct process_record *record)
{
    buffer_printf(text, "%u:%d%s%s ", (unsigned)record->pid, (int)record->cpu_ms,
                  record->exit_ms ? "!" : "", record->texts[PROCESS_TEXT_COMMAND_LINE]);
}

static void expect_processes(struct store *store, int64_t start_s, int64_t end_s, const char *name,
                             const char *expected)
{
    struct error err;
    struct buffer text = {0};
    struct process_filter filter = {EPOCH_MS + start_s * 1000, EPOCH_MS + end_s * 1000, name, NULL,
                                    SIZE_MAX};
    ASSERT_OK(store_visit_processes(store, &filter, describe, &text, &err));
    ck_assert_str_eq(buffer_text(&text), expected);
    buffer_free(&text);
}

static struct store *record_two_processes(void)
{
    struct error err;
    struct store *store = rig_open("data");
    add_spell(store, 1, 0, 10, 0);
    add_spell(store, 1, 0, 20, 0);
    add_spell(store, 2, 0, 25, 0);
    add_spell(store, 1, 100, 7, 200);
    ASSERT_OK(store_commit(store, &err));
    return store;
}

TEST(a_process_is_listed_once_with_the_spells_that_touch_the_stretch)
{
    struct store *store = record_two_processes();
    expect_processes(store, 0, 200, NULL, "1:27!/secret 2:25/secret ");
    expect_processes(store, 4, 50, "job", "2:25/secret 1:20!/secret ");
    expect_processes(store, 6, 99, NULL, "");
    expect_processes(store, 0, 200, "other", "");
    store_close(store);
}

TEST(process_records_are_bounded_in_the_queue_in_number_and_in_age)
{
    struct error err;
    struct store *store = rig_open("data");
    store_set_limits(store, &(struct store_limits){
                                10 * HOUR_MS, UINT64_C(100) * STORE_BYTES_PER_PROCESS_RECORD, 9});
    for (uint32_t i = 0; i < 2050; i++)
        add_spell(store, i, INT64_C(10) * i, 1, 0);
    ck_assert_uint_eq(rig_stats(store).process_records_dropped, 2);
    ASSERT_OK(store_commit(store, &err));
    ASSERT_OK(store_maintain(store, HOUR_MS, &err));
    expect_processes(store, 0, 19480, NULL, "1948:1/secret ");
    ASSERT_OK(store_maintain(store, 10 * HOUR_MS, &err));
    expect_processes(store, 0, 99999, NULL, "");
    store_close(store);
}

static enum status carry_on(void *context, struct error *err)
{
    (void)context;
    (void)err;
    return STATUS_OK;
}

TEST(a_bundle_has_its_stretch_and_no_command_line_unasked)
{
    struct error err;
    struct store *store = record_two_processes(), *opened;
    for (int64_t i = 0; i < 5; i++) {
        rig_record(store, "a", i * 50000, i == 3 ? sample_stale() : (double)i);
        store_add_event(store, &(struct event){0, EPOCH_MS + i * 100000, "kind", "", NULL});
    }
    ASSERT_OK(store_commit(store, &err));
    rig_record(store, "uncommitted", 60000, 7);

    struct bundle *bundle;
    struct bundle_order order = {EPOCH_MS + 50000, EPOCH_MS + 150000, false, carry_on, NULL, 0};
    ASSERT_OK(file_make_directory(test_path("spool"), &err));
    ASSERT_OK(bundle_begin(store, test_path("spool"), &order, &bundle, &err));
    ASSERT_OK(bundle_end(bundle, STATUS_OK, &err));
    ASSERT_OK(file_rename(test_path("spool/" STORE_FILE_NAME), test_path("one.db"), &err));
    ASSERT_OK(store_open_read_only(test_path("one.db"), &opened, &err));
    ck_assert_str_eq(rig_text(opened, "a"), "50=1 100=2 150=stale");
    ck_assert_str_eq(rig_text(opened, "uncommitted"), "60=7");
    ck_assert_str_eq(rig_event_kinds(opened), "kind ");
    expect_processes(opened, 0, 999, NULL, "1:7! ");
    ck_assert(!file_exists(test_path("one.db-wal")));
    store_close(opened);
    store_close(store);
}
