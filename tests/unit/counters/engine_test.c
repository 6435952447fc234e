/* The engine and the worker's code, on the simulator. */
#include "machine.h"

#include "base/clock.h"

static const struct counter_engine_settings no_retries, quick_retries = {.retry_ms = 5},
                                                        impatient = {.patience_ms = 5};

#define ASSERT_STATE(name, tick, expected)                                                         \
    ASSERT_THAT(machine_read(name, tick, MACHINE_WAIT_MS) == (expected), "%s is %s: %s", name,     \
                counter_state_names[machine.last.state], machine.last.problem.message)
#define ASSERT_PROBLEM(part) ASSERT_CONTAINS(error_text(&machine.last.problem).text, part)

static double cooked(size_t instance, const char *counter)
{
    const struct counter_object *object = machine.last.object;
    size_t position = counter_object_find(object, counter);
    ASSERT_THAT(position != COUNTER_NONE, "no %s", counter);
    struct counter_sample sample =
        counter_object_sample(object, &object->instances[instance], position);
    double value;
    ck_assert(counter_cook(object->counters[position].type, NULL, &sample, &value));
    return value;
}

static void await_hangs(unsigned count)
{
    for (unsigned hanging = 0; hanging != count; clock_sleep_ms(1)) {
        counter_engine_read(machine.engine, 0, 0, NULL, 0);
        MACHINE_DO(hanging = machine.sim.hanging);
    }
}

TEST(an_object_is_found_by_any_of_its_names_and_given_in_english)
{
    machine_start(no_retries);
    static const char *const names[] = {"Memory", "MEMORY", "arbeitsspeicher", "4"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        ASSERT_STATE(names[i], 1, COUNTER_OK);
        ck_assert_str_eq(machine.last.object->name, "Memory");
        ck_assert_str_eq(machine.last.object->counters[0].name, "Available Bytes");
        ck_assert_double_eq(cooked(0, "Verfügbare Bytes"), 8192);
    }
    machine_stop();
}

TEST(an_object_is_fetched_once_in_a_tick_and_core_objects_have_their_own_worker)
{
    machine_start(no_retries);
    ASSERT_STATE("Memory", 1, COUNTER_OK);
    ASSERT_STATE("memory", 1, COUNTER_OK);
    ck_assert_uint_eq(machine.objects[MEMORY].collections, 1);
    ASSERT_STATE("Memory", 2, COUNTER_OK);
    ASSERT_STATE("Process", 2, COUNTER_OK);
    ASSERT_STATE("Web Service", 2, COUNTER_OK);
    ASSERT_STATE("Shares", 2, COUNTER_OK);
    ck_assert_uint_eq(machine.objects[MEMORY].collections, 2);
    ck_assert_uint_eq(machine.objects[SQL_LOCKS].collections, 0);
    ck_assert_uint_eq(machine.objects[PROCESS].last_worker, 1);
    ck_assert_uint_eq(machine.objects[SHARES].last_worker, 2);
    ck_assert_uint_eq(machine.sim.started, 2);
    machine_stop();
}

TEST(parents_are_fetched_if_the_provider_does_not_bring_them)
{
    machine_start(no_retries);
    ASSERT_STATE("Thread", 1, COUNTER_OK);
    const struct counter_instance *threads = machine.last.object->instances;
    ck_assert_str_eq(threads[1].parent, "java");
    ck_assert_str_eq(threads[2].parent, "svchost");
    ck_assert_uint_eq(threads[1].ordinal, 0);
    ck_assert_uint_eq(threads[2].ordinal, 1);
    machine_stop();
}

TEST(v2_sets_have_their_bases_clocks_and_names)
{
    machine_start(no_retries);
    for (uint64_t tick = 1; tick < 40; tick++)
        ASSERT_STATE("warteschlangen", tick, COUNTER_OK);
    ck_assert_str_eq(machine.last.object->name, "Queues");
    ck_assert_str_eq(machine.last.object->instances[1].name, "out");
    ck_assert_double_eq(cooked(1, "Füllstand"), 75);
    ck_assert_double_eq(cooked(1, "Age"), 40);
    ASSERT_STATE("Gateway", 1, COUNTER_OK);
    ck_assert(!machine.last.object->has_instances);
    ck_assert_double_eq(cooked(0, "Available Bytes"), 77);
    machine_stop();
}

TEST(a_set_that_the_registry_names_but_does_not_show_is_read_as_v2)
{
    machine_start(no_retries);
    machine.objects[WEB].name = "Queues";
    machine.objects[WEB].conduct = SIM_SILENT;
    ASSERT_STATE("Queues", 1, COUNTER_OK);
    ASSERT_STATE("Queues", 2, COUNTER_OK);
    ck_assert_int_eq(machine.last.object->api, COUNTER_API_V2);
    ck_assert_uint_eq(machine.objects[WEB].collections, 1);
    machine_stop();
}

TEST(large_answers_and_a_busy_registry_are_asked_for_again)
{
    static struct sim_instance many[5000];
    machine_start(no_retries);
    for (size_t i = 0; i < COUNT_OF(many); i++)
        many[i] = (struct sim_instance){.name = "same", {0, i}};
    machine.objects[PROCESS].instances = machine.objects[QUEUES].instances = many;
    machine.objects[PROCESS].instance_count = machine.objects[QUEUES].instance_count = 5000;
    machine.sim.busy_answers = 2;
    ASSERT_STATE("Process", 1, COUNTER_OK);
    ck_assert_double_eq(cooked(4999, "ID Process"), 4999);
    ASSERT_STATE("Queues", 1, COUNTER_OK);
    ck_assert_uint_eq(machine.last.object->instances[4999].ordinal, 4999);
    machine_stop();
}

TEST(each_failure_has_its_cause_and_spares_the_rest)
{
    machine_start(no_retries);
    machine.objects[PROCESS].is_disabled = true;
    machine.objects[WEB].conduct = SIM_GARBLES;
    machine.objects[SHARES].refusal = machine.objects[QUEUES].refusal = 5;
    ASSERT_STATE("Process", 1, COUNTER_ABSENT);
    ASSERT_PROBLEM("Process: its provider PerfProc is disabled; run lodctr /e:\"PerfProc\"");
    ASSERT_STATE("Nonsense", 1, COUNTER_ABSENT);
    ASSERT_PROBLEM("no such object");
    ASSERT_STATE("Web Service", 1, COUNTER_FAILED);
    ASSERT_PROBLEM("Web Service: object 1 of 1 does not fit the block");
    ASSERT_STATE("Shares", 1, COUNTER_DENIED);
    ASSERT_STATE("Queues", 1, COUNTER_DENIED);
    ASSERT_PROBLEM("Performance Monitor Users");
    ck_assert_uint_eq(machine.sim.open_queries, 0);
    MACHINE_DO(machine.sim.add_status = 87);
    ASSERT_STATE("Gateway", 1, COUNTER_FAILED);
    ASSERT_PROBLEM("error 87");
    ASSERT_STATE("MSSQL$A:Locks", 1, COUNTER_OK);
    ASSERT_STATE("Web Service", 2, COUNTER_FAILED);
    ck_assert_uint_eq(machine.objects[WEB].collections, 1);
    machine_stop();
}

TEST(set_without_an_active_instance_is_absent_and_no_failure)
{
    static const uint32_t statuses[] = {3, 4200};
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        machine_start(no_retries);
        MACHINE_DO(machine.sim.add_status = statuses[i]);
        ASSERT_STATE("Gateway", 1, COUNTER_ABSENT);
        machine_stop();
    }
}

TEST(one_bad_reading_costs_only_its_own_tick)
{
    machine_start(no_retries);
    ASSERT_STATE("Shares", 1, COUNTER_OK);
    MACHINE_DO(machine.objects[SHARES].conduct = SIM_GARBLES);
    ASSERT_STATE("Shares", 2, COUNTER_FAILED);
    MACHINE_DO(machine.objects[SHARES].conduct = SIM_WELL);
    ASSERT_STATE("Shares", 3, COUNTER_OK);
    machine_stop();
}

TEST(fixed_indexes_stand_in_for_a_damaged_name_table)
{
    machine_start(no_retries);
    machine.sim.names_are_damaged = machine.sim.lacks_v2 = true;
    ASSERT_STATE("Process", 1, COUNTER_ABSENT);
    ASSERT_PROBLEM("lodctr /R");
    ck_assert(counter_engine_assume_name(machine.engine, 4, "Memory"));
    ck_assert(counter_engine_assume_name(machine.engine, 24, "Available Bytes"));
    ASSERT_STATE("Memory", 1, COUNTER_OK);
    ck_assert_double_eq(cooked(0, "Available Bytes"), 8192);
    ck_assert_str_eq(machine.last.object->counters[1].name, "28");
    machine_stop();
}

TEST(what_starts_or_is_installed_later_is_picked_up)
{
    machine_start(quick_retries);
    machine.objects[WEB].conduct = SIM_SILENT;
    machine.objects[SHARES].is_uninstalled = machine.objects[QUEUES].is_uninstalled = true;
    static const char *const names[] = {"Web Service", "Shares", "Queues"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        ASSERT_STATE(names[i], 1, COUNTER_ABSENT);
    MACHINE_DO(machine.objects[WEB].conduct = SIM_WELL);
    MACHINE_DO(machine.objects[SHARES].is_uninstalled = false);
    MACHINE_DO(machine.objects[QUEUES].is_uninstalled = false);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        machine_await(names[i], COUNTER_OK);
    machine_stop();
}

TEST(a_hung_provider_holds_up_no_other_and_is_quarantined_with_all_that_waits_for_it)
{
    machine_start(impatient);
    machine.objects[SQL_LOCKS].conduct = machine.objects[SQL_LATCHES].conduct = SIM_HANGS;
    ck_assert_int_eq(machine_read("MSSQL$A:Locks", 1, 0), COUNTER_LATE);
    ck_assert_int_eq(machine_read("MSSQL$A:Latches", 1, 0), COUNTER_LATE);
    await_hangs(1);
    for (uint64_t tick = 1; tick < 5; tick++)
        ASSERT_STATE("Web Service", tick, COUNTER_OK);

    MACHINE_DO(machine.sim.hangs_time_out = true);
    ASSERT_STATE("MSSQL$A:Latches", 5, COUNTER_QUARANTINED);
    ASSERT_STATE("MSSQL$A:Locks", 5, COUNTER_QUARANTINED);
    ASSERT_PROBLEM("MSSQL$A:Locks is quarantined: its provider SQL (SQL.dll) hung for 15 s");
    ASSERT_PROBLEM("lodctr /d:\"SQL\"");
    ASSERT_STATE("Web Service", 6, COUNTER_OK);
    ck_assert_uint_eq(machine.objects[SQL_LOCKS].collections, 1);
    ck_assert_uint_eq(machine.objects[SQL_LATCHES].collections, 0);
    machine_stop();
}

TEST(a_crashing_provider_is_quarantined_until_it_is_mended)
{
    machine_start(quick_retries);
    machine.objects[SHARES].conduct = SIM_CRASHES;
    ASSERT_STATE("Shares", 1, COUNTER_QUARANTINED);
    ASSERT_PROBLEM("Lanman (Lanman.dll) crashed, and the worker ended with code 0xC0000005");
    ASSERT_STATE("Web Service", 1, COUNTER_OK);
    MACHINE_DO(machine.objects[SHARES].conduct = SIM_WELL);
    machine_await("Shares", COUNTER_OK);
    machine_stop();
}

TEST(a_worker_that_was_killed_while_idle_is_no_fault_of_the_next_object)
{
    machine_start(no_retries);
    static const char *const names[] = {"Queues", "Shares", "Web Service"};
    ASSERT_STATE(names[0], 1, COUNTER_OK);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        MACHINE_DO(machine.sim.deaths_due = 1);
        ASSERT_STATE(names[i], 2, COUNTER_OK);
    }
    machine_stop();
}

TEST(the_engine_stops_while_providers_hang)
{
    machine_start(no_retries);
    machine.objects[MEMORY].conduct = machine.objects[QUEUES].conduct = SIM_HANGS;
    machine_read("Memory", 1, 0);
    machine_read("Queues", 1, 0);
    await_hangs(2);
    machine_stop();
}

static void assert_found(const char *pattern, const char *expected)
{
    struct counter_name_list names = {0};
    struct buffer text = {0};
    struct error err;
    ASSERT_OK(counter_engine_find(machine.engine, pattern, MACHINE_WAIT_MS, &names, &err));
    for (size_t i = 0; i < names.count; i++)
        buffer_printf(&text, "%s;", names.names[i]);
    ck_assert_str_eq(buffer_text(&text), expected);
    buffer_free(&text);
    counter_name_list_free(&names);
}

TEST(patterns_find_objects_and_not_counters)
{
    machine_start(no_retries);
    assert_found("mssql$*:L*", "MSSQL$A:Latches;MSSQL$A:Locks;");
    ck_assert_uint_eq(machine.objects[WEB].collections, 0);
    assert_found("Pro*", "Process;");
    assert_found("W*", "Queues;Web Service;");
    assert_found("Requests*", "");
    MACHINE_DO(machine.objects[SQL_LOCKS].conduct = SIM_CRASHES);
    assert_found("*:Locks", "MSSQL$A:Locks;");
    assert_found("*", "Gateway;Memory;Process;Queues;Shares;Thread;Web Service;");
    ASSERT_STATE("MSSQL$A:Locks", 1, COUNTER_QUARANTINED);
    assert_found("*", "Gateway;Memory;Process;Queues;Shares;Thread;Web Service;MSSQL$A:Locks;");
    assert_found("*:Locks", "MSSQL$A:Locks;");
    assert_found("Pro*", "Process;");
    machine_stop();
}

static void read_many_ticks(void *failures)
{
    for (uint64_t tick = 1; tick <= 200; tick++) {
        struct counter_request requests[] = {
            {.name = "Memory"}, {.name = "Queues"}, {.name = "Thread"}, {.name = "Shares"}};
        counter_engine_read(machine.engine, tick, MACHINE_WAIT_MS, requests, COUNT_OF(requests));
        for (size_t i = 0; i < COUNT_OF(requests); i++) {
            *(unsigned *)failures += requests[i].state != COUNTER_OK;
            counter_object_release(requests[i].object);
        }
    }
}

TEST(many_threads_read_at_once)
{
    struct thread *threads[4];
    unsigned failures[4] = {0};
    struct error err;
    machine_start(impatient);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        ASSERT_OK(thread_start(read_many_ticks, &failures[i], &threads[i], &err));
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        thread_join(threads[i]);
        ck_assert_uint_eq(failures[i], 0);
    }
    machine_stop();
}
