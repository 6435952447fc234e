/* Rankings, changes and the overview, on recordings whose answers can be worked out by hand. */
#include "rig.h"

#include "query/stretch/changes.h"
#include "query/stretch/overview.h"
#include "query/stretch/top.h"

#define CPU "windows_process_group_cpu_seconds_total"
#define MEMORY "windows_process_group_private_bytes"
#define IO "windows_process_group_io_bytes_total"

static struct top usage;

/* The groups of the stretch from 3 to 6 s, as "name value/before", with "!" for one that exited. */
static const char *ranked(struct store *store, enum top_measure measure, size_t limit)
{
    static char text[500];
    struct error err;
    top_free(&usage);
    ASSERT_OK(
        top_rank(store, (struct stretch){3000, 6000}, limit, &query_default_limits, &usage, &err));
    text[0] = '\0';
    for (size_t i = 0; i < usage.count; i++) {
        const struct top_group *group = &usage.groups[i];
        const double *in = group->figures[measure].in;
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s%s%s%s %g/%g", i ? ", " : "",
                 group->process, group->service, group->fate == TOP_EXITED ? "!" : "",
                 in[PERIOD_STRETCH], in[PERIOD_BEFORE]);
    }
    return text;
}

static void finish(void)
{
    top_free(&usage);
    rig_close();
}

TEST(groups_that_exited_are_ranked_and_the_rest_of_the_cpu_is_unaccounted)
{
    struct store *store = rig_open();
    rig_load(1000, CPU "{mode=\"user\",process=\"burst\"} _ _ _ 0 2 4 stale\n" CPU
                       "{mode=\"privileged\",process=\"burst\"} _ _ _ 0 0.5 1 stale\n" CPU
                       "{mode=\"user\",process=\"svchost\",service=\"Dns\"} 100+1x6\n" CPU
                       "{mode=\"user\",process=\"asleep\"} 7+0x6\n"
                       "windows_cpu_time_total{mode=\"idle\"} 0 3 6 9 9 9 11\n"
                       "windows_cpu_time_total{mode=\"user\"} 0 1 2 3 6 9 11\n"
                       "windows_cpu_time_total{mode=\"privileged\"} 0 0 0 0 1 2 2\n"
                       "windows_cpu_time_total{mode=\"dpc\"} 0+1x6");
    ck_assert_str_eq(ranked(store, TOP_CPU, 10), "burst! 5/0, svchostDns 3/3");
    ck_assert_str_eq(usage.measures[TOP_CPU].source, "processes");
    ck_assert(usage.capacity.in[PERIOD_STRETCH] == 12 && usage.busy.in[PERIOD_STRETCH] == 10);
    ck_assert(usage.unaccounted.in[PERIOD_STRETCH] == 2);
    ck_assert(usage.unaccounted.in[PERIOD_BEFORE] == 0);
    ck_assert(!usage.measures[TOP_DISK].source);
    ck_assert(isnan(usage.groups[0].figures[TOP_DISK].in[PERIOD_STRETCH]));
    finish();
}

TEST(a_reset_is_counted_from_zero_and_a_gap_is_not_counted)
{
    struct store *store = rig_open();
    rig_load(1000, CPU "{process=\"reset\"} _ _ _ 50 51 2 3\n" CPU
                       "{process=\"gap\"} _ _ _ 5 stale 90 91");
    ck_assert_str_eq(ranked(store, TOP_CPU, 10), "reset 4/0, gap 1/0");
    finish();
}

TEST(memory_growth_is_the_peak_above_the_start_and_each_ranking_keeps_its_leaders)
{
    struct store *store = rig_open();
    rig_load(1000,
             MEMORY "{process=\"large\"} 900+0x6\n" MEMORY "{process=\"leak\"} 100+10x6\n" MEMORY
                    "{process=\"brief\"} _ _ _ _ 400 500 stale\n" CPU "{process=\"large\"} 0+1x6");
    ck_assert_str_eq(ranked(store, TOP_MEMORY, 10), "large 0/0, brief 500/0, leak 30/30");
    ck_assert_str_eq(ranked(store, TOP_MEMORY, 1), "large 0/0, brief 500/0");
    ck_assert(usage.measures[TOP_MEMORY].total.in[PERIOD_STRETCH] == 530);
    finish();
}

TEST(the_start_of_recording_is_no_growth_and_what_came_before_it_is_unknown)
{
    struct store *store = rig_open();
    rig_load(1000, MEMORY "{process=\"large\"} _ _ _ _ 900 901 901");
    ck_assert_str_eq(ranked(store, TOP_MEMORY, 10), "large 1/nan");
    finish();
}

TEST(etw_gives_disk_and_network_where_it_has_samples_and_process_io_otherwise)
{
    struct store *store = rig_open();
    rig_load(1000, IO "{mode=\"read\",process=\"a\"} 0+10x6\n" IO
                      "{mode=\"write\",process=\"a\"} 0+20x6\n" IO
                      "{mode=\"other\",process=\"a\"} 0+5x6\n"
                      "windows_etw_network_bytes_total{process=\"a\"} 0 1 stale");
    ck_assert_str_eq(ranked(store, TOP_DISK, 10), "a 90/90");
    ck_assert_str_eq(ranked(store, TOP_NETWORK, 10), "a 15/15");
    ck_assert_str_eq(usage.measures[TOP_NETWORK].source, "process_io");
    rig_load(1000, "windows_etw_disk_bytes_total{direction=\"read\",process=\"a\"} 0+1x6");
    ck_assert_str_eq(ranked(store, TOP_DISK, 10), "a 3/3");
    ck_assert_str_eq(usage.measures[TOP_DISK].source, "etw");
    finish();
}

static void assert_burst(struct store *store, const char *process, int64_t end_ms, double amount)
{
    struct error err;
    top_free(&usage);
    ASSERT_OK(top_rank(store, (struct stretch){0, 99000}, 1, &query_default_limits, &usage, &err));
    const struct top_burst *burst = &usage.measures[TOP_CPU].burst;
    ck_assert_pstr_eq(burst->process, process);
    ck_assert_int_eq(burst->reading.end_ms, end_ms);
    ck_assert_double_eq(burst->amount, amount);
    ck_assert_ptr_null(usage.measures[TOP_MEMORY].burst.process);
}

TEST(a_burst_is_the_largest_excess_over_a_groups_own_mean_and_not_the_largest_use)
{
    struct store *store = rig_open();
    rig_load(1000, CPU "{mode=\"user\",process=\"steady\"} 0+8x20 169+8x20\n" MEMORY
                       "{process=\"steady\"} 0+0x9 900");
    assert_burst(store, NULL, 0, 0);
    rig_load(1000, CPU "{process=\"slight\"} 0+0x9 1+0x9");
    assert_burst(store, NULL, 0, 0);
    rig_load(1000, CPU "{mode=\"user\",process=\"brief\"} _x5 0 4 stale\n" CPU
                       "{mode=\"privileged\",process=\"brief\"} _x5 0 0.5 stale");
    assert_burst(store, "brief", 6000, 4.5);
    ck_assert_int_eq(usage.measures[TOP_CPU].burst.reading.start_ms, 5000);
    rig_load(1000, CPU "{mode=\"privileged\",process=\"steady\"} 0+0x29 6+0x9");
    assert_burst(store, "steady", 30000, 14);
    finish();
}

TEST(a_busy_groups_sudden_rise_is_a_burst_and_its_usual_jitter_is_not)
{
    struct store *store = rig_open();
    rig_load(1000, CPU "{process=\"jittery\"} 0 2 6 8 12 14 18 20 24 26 30 32 36 38 42 44 48 50");
    assert_burst(store, NULL, 0, 0);
    rig_load(1000, CPU "{process=\"blip\"} 0+0x14 2+0x2\n" CPU "{process=\"busy\"} 0+4x12 55+7x4");
    assert_burst(store, "busy", 13000, 7);
    finish();
}

TEST(neither_an_idle_machine_nor_a_traces_fine_samples_make_a_burst)
{
    struct store *store = rig_open();
    rig_load(1000, CPU "{process=\"woke\"} 0+0x9 0.125+0x9");
    rig_load(100, CPU "{process=\"traced\"} 0+0x9 3+0x9");
    assert_burst(store, NULL, 0, 0);
    finish();
}

TEST(neither_a_gap_nor_a_late_reading_makes_a_burst)
{
    struct store *store = rig_open();
    rig_load(1000, CPU "{process=\"restarted\"} 0+1x5 stale _x70 0+1x5");
    rig_load(100, CPU "{process=\"late\"} 0 _x49 5 _x18 6 7 _x29 10");
    assert_burst(store, NULL, 0, 0);
    ck_assert_double_eq(usage.measures[TOP_CPU].recorded.in[PERIOD_STRETCH], 10);
    finish();
}

TEST(a_stretch_before_that_is_partly_recorded_says_how_much)
{
    struct store *store = rig_open();
    rig_load(1000, CPU "{process=\"a\"} _ _ 0+1x4\n" CPU "{process=\"b\"} _x5 0 2");
    ck_assert_str_eq(ranked(store, TOP_CPU, 10), "a 3/1, b 2/0");
    const double *seconds = usage.measures[TOP_CPU].recorded.in;
    ck_assert(seconds[PERIOD_STRETCH] == 3 && seconds[PERIOD_BEFORE] == 1);
    finish();
}

TEST(a_step_outscores_noise_and_a_metric_is_listed_once)
{
    struct store *store = rig_open();
    rig_load(1000, "queue{disk=\"0\"} 0 0 0 0 8 8 8\nqueue{disk=\"1\"} 4 4 4 4 8 8 8\n"
                   "noisy 0 9 1 5 1 9 6\nsteady 1000+1x6\nless 9 9 9 9 3 3 3\n"
                   "counterd_own 0 0 0 0 8 8 8\nnew _ _ _ _ 1 1 1");
    struct error err;
    struct changes changes;
    ASSERT_OK(
        changes_find(store, (struct stretch){3000, 6000}, &query_default_limits, &changes, &err));
    ck_assert_uint_eq(changes.count, 2);
    ck_assert_str_eq(labels_get(changes.items[0].labels, "disk"), "0");
    ck_assert_double_eq_tol(changes.items[0].score, 20, 1e-9);
    ck_assert_str_eq(labels_get(changes.items[1].labels, LABEL_METRIC_NAME), "less");
    ck_assert(changes.items[1].means[PERIOD_BEFORE] == 9);
    ck_assert(changes.items[1].means[PERIOD_STRETCH] == 3);
    changes_free(&changes);
    rig_close();
}

TEST(a_total_that_is_no_counter_is_compared_by_its_rate_unless_it_falls)
{
    struct store *store = rig_open();
    rig_load(1000, "steady_total 0+100x6\nsurging_total 0 1 2 3 53 103 153\n"
                   "held_total 9 9 9 9 3 3 3");
    struct error err;
    struct changes changes;
    ASSERT_OK(
        changes_find(store, (struct stretch){3000, 6000}, &query_default_limits, &changes, &err));
    ck_assert_uint_eq(changes.count, 2);
    ck_assert_str_eq(labels_get(changes.items[0].labels, LABEL_METRIC_NAME), "surging_total");
    ck_assert(changes.items[0].is_rate && changes.items[0].means[PERIOD_STRETCH] == 50);
    ck_assert(!changes.items[1].is_rate && changes.items[1].means[PERIOD_STRETCH] == 3);
    changes_free(&changes);
    rig_close();
}

static void assert_point(const struct overview_point *point, size_t count, double least,
                         double most, double sum)
{
    ASSERT_THAT(point->count == count && point->least == least && point->most == most &&
                    point->sum == sum,
                "%zu readings from %g to %g sum to %g", point->count, point->least, point->most,
                point->sum);
}

TEST(the_overview_has_the_extremes_of_the_machine_and_not_of_its_parts)
{
    struct store *store = rig_open();
    rig_load(1000, "windows_cpu_time_total{core=\"0\",mode=\"idle\"} 0 0 1 2 2\n"
                   "windows_cpu_time_total{core=\"0\",mode=\"user\"} 0 1 1 1 2\n"
                   "windows_cpu_time_total{core=\"1\",mode=\"idle\"} 0 1 1 2 2\n"
                   "windows_cpu_time_total{core=\"1\",mode=\"privileged\"} 0 0 1 1 2\n"
                   "windows_net_bytes_sent_total{nic=\"a\"} 0 5 10 15 20\n"
                   "windows_net_bytes_sent_total{nic=\"b\"} _ _ 70 71 stale\n"
                   "windows_memory_physical_total_bytes 16+0x4\n"
                   "windows_memory_available_bytes 9 9 2 stale");
    struct error err;
    struct overview overview;
    ASSERT_OK(overview_read(store, (struct query_steps){2000, 7000, 2000}, &query_default_limits,
                            &overview, &err));
    ck_assert_uint_eq(overview.count, 3);
    assert_point(&overview.points[0][OVERVIEW_CPU_BUSY], 2, 0.5, 0.5, 1);
    assert_point(&overview.points[1][OVERVIEW_CPU_BUSY], 2, 0, 1, 1);
    assert_point(&overview.points[1][OVERVIEW_NETWORK_SENT], 2, 5, 6, 11);
    assert_point(&overview.points[0][OVERVIEW_MEMORY_USED], 2, 7, 14, 21);
    ck_assert_uint_eq(overview.points[1][OVERVIEW_MEMORY_USED].count, 0);
    ck_assert_uint_eq(overview.points[2][OVERVIEW_CPU_BUSY].count, 0);
    free(overview.points);
    rig_close();
}

TEST(the_overview_counts_every_reading_once_across_the_stores_windows)
{
    struct store *store = rig_open();
    rig_load(60000, "windows_net_bytes_sent_total{nic=\"a\"} 0+60x600\n"
                    "windows_net_bytes_sent_total{nic=\"b\"} _x300 0+120x300");
    struct error err;
    struct overview overview;
    ASSERT_OK(overview_read(store, (struct query_steps){36000000, 36000000, 36000000},
                            &query_default_limits, &overview, &err));
    assert_point(&overview.points[0][OVERVIEW_NETWORK_SENT], 600, 1, 3, 1200);
    free(overview.points);

    /* This is long enough to be read in parts. */
    ASSERT_OK(overview_read(store, (struct query_steps){3600000, 36000000, 3600000},
                            &query_default_limits, &overview, &err));
    for (size_t i = 0; i < 10; i++) {
        double rate = i < 5 ? 1 : 3;
        assert_point(&overview.points[i][OVERVIEW_NETWORK_SENT], 60, rate, rate, 60 * rate);
    }
    free(overview.points);
    rig_close();
}
