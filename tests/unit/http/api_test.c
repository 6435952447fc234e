#include "rig.h"

#define HALL "{'__name__':'room_celsius','room':'hall'}"
#define ATTIC "{'__name__':'room_celsius','room':'attic'}"
#define AS_FORM "Content-Type: application/x-www-form-urlencoded; charset=UTF-8\r\n"

TEST(each_type_of_result_has_the_shape_that_prometheus_gives_it)
{
    rig_prepare_and_start();
    rig_expect_data("query?query=1%2B2&time=5.25", "{'resultType':'scalar','result':[5.25,'3']}");
    rig_expect_data("query?query=%22a%22&time=1970-01-01T00:00:05Z",
                    "{'resultType':'string','result':[5,'a']}");
    rig_expect_data("query?query=absent_metric", "{'resultType':'vector','result':[]}");
    rig_expect_data("query?query=room_celsius+>+20&time=1015",
                    "{'resultType':'vector','result':[{'metric':" HALL ",'value':[1015,'21.5']}]}");
    rig_expect_data("query_range?query=sum(room_celsius)&start=990&end=1010&step=10s",
                    "{'resultType':'matrix','result':[{'metric':{},"
                    "'values':[[1000,'27.5'],[1010,'29.5']]}]}");
    rig_stop();
}

TEST(a_form_is_read_before_the_url)
{
    rig_prepare_and_start();
    ASSERT_CODE(rig_ask("POST /api/v1/query?query=1&time=7", AS_FORM, "query=2+%2B+2"), 200);
    ASSERT_CONTAINS(REPLY_BODY, "[7,\"4\"]");
    ASSERT_CODE(rig_ask("POST /api/v1/query?query=1&time=7", "", NULL), 200);
    ASSERT_CONTAINS(REPLY_BODY, "[7,\"1\"]");
    ASSERT_REFUSED(rig_ask("POST /api/v1/query", "Content-Type: application/json\r\n", "{}"), 415,
                   "not a form");
    rig_stop();
}

TEST(a_wrong_parameter_is_named)
{
    static const char *const cases[][2] = {
        {"query", "query"},
        {"query?query=sum(", "query"},
        {"query?query=%FF", "query"},
        {"query?query=1&time=noon", "time"},
        {"query?query=1&timeout=soon", "timeout"},
        {"query?query=1&limit=-1", "limit"},
        {"query_range?query=1&end=2&step=1", "start"},
        {"query_range?query=1&start=2&end=1&step=1", "end"},
        {"query_range?query=1&start=1&end=2&step=0", "step"},
        {"query_range?query=1&start=1&end=2&step=-1", "step"},
        {"query_range?query=1&start=1&end=2&step=NaN", "step"},
        {"query_range?query=1&start=0&end=11001&step=1", "step"},
        {"series", "match[]"},
        {"labels?match[]=a%7B", "match[]"},
        {"snapshot?match[]=1", "match[]"},
        {"events?limit=few", "limit"},
        {"export?format=xml", "format"},
    };
    rig_prepare_and_start();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char target[200], blame[100];
        snprintf(target, sizeof target, "/api/v1/%s", cases[i][0]);
        snprintf(blame, sizeof blame,
                 "\"bad_data\",\"error\":\"invalid parameter \\\"%s\\\": ", cases[i][1]);
        ASSERT_REFUSED(rig_get(target), 400, blame);
    }
    ASSERT_CODE(rig_get("/api/v1/query_range?query=1&start=0&end=11000&step=1"), 200);
    rig_stop();
}

TEST(a_query_past_its_limits_is_refused_as_prometheus_would)
{
    rig_prepare_and_start();
    ASSERT_REFUSED(rig_get("/api/v1/query?query=room_celsius%2Bon()room_celsius&time=1020"), 422,
                   "\"execution\"");
    ASSERT_CONTAINS(REPLY_BODY, ",\"reason\":\"no_answer\"}");
    rig.setup.settings.query_max_samples = 2;
    http_server_configure(rig.server, &rig.setup.settings);
    ASSERT_REFUSED(rig_get("/api/v1/query?query=room_celsius[1h]&time=1020"), 422, "\"execution\"");
    ASSERT_CONTAINS(REPLY_BODY, ",\"reason\":\"over_limit\"}");
    rig.setup.settings.query_timeout_ms = 0;
    http_server_configure(rig.server, &rig.setup.settings);
    ASSERT_REFUSED(rig_get("/api/v1/query?query=1&timeout=1h"), 503, "\"timeout\"");
    rig_stop();
}

TEST(a_large_result_is_gzipped_when_that_is_accepted)
{
    rig_prepare_and_start();
    ASSERT_CODE(rig_ask("GET /api/v1/query_range?query=1&start=0&end=9999&step=1", WITH_GZIP, NULL),
                200);
    ASSERT_CONTAINS(REPLY_HEAD, "Content-Encoding: gzip");
    ASSERT_CONTAINS(REPLY_BODY, "[9999,\"1\"]]}]}}\n");
    rig_stop();
}

TEST(lookups_list_what_is_stored)
{
    rig_prepare_and_start();
    rig_expect_data("series?match[]=room_celsius", "[" ATTIC "," HALL "]");
    rig_expect_data("series?match[]=room_celsius&start=900000", "[]");
    rig_expect_data("series?match[]=room_celsius&limit=1",
                    "[" ATTIC "],'warnings':['results truncated due to limit']");
    rig_expect_data("labels?start=-292273086-05-16T16:47:06Z&end=", "['__name__','room']");
    rig_expect_data("label/room/values", "['attic','hall']");
    rig_expect_data("label/room/values?match[]=%7Broom=~%22h.*%22%7D", "['hall']");
    rig_expect_data("metadata?limit=-1",
                    "{'room_celsius':[{'type':'gauge','help':'How warm it is.','unit':''}]}");
    rig_expect_data("metadata?metric=other", "{}");
    ASSERT_REFUSED(rig_get("/api/v1/label/a-b/values"), 400, "not a label name");
    ASSERT_CODE(rig_get("/api/v1/status/store"), 200);
    ASSERT_CONTAINS(REPLY_BODY, "\"first_time\":1000,\"last_time\":1020,\"series\":2,");
    ASSERT_CONTAINS(REPLY_BODY,
                    "\"retention\":{\"age_seconds\":1296000,\"size_bytes\":2147483648}");
    rig_stop();
}

TEST(events_are_filtered_by_time_kind_and_number)
{
    rig_prepare();
    rig_store_events();
    rig_start();
    /* The first two ids went to the rig's imports. */
    static const char step[] =
        "[{'id':4,'time':2.5,'kind':'clock_step','message':'a \\'step\\'','details':{'by':3}}]";
    rig_expect_data("events?end=2",
                    "[{'id':3,'time':1,'kind':'start','message':'up','details':{}}]");
    rig_expect_data("events?start=2&end=3", step);
    rig_expect_data("events?kind=clock_step&limit=0", step);
    rig_expect_data("events?limit=1", step);
    rig_stop();
}

TEST(the_snapshot_and_the_sources_show_the_running_service)
{
    rig_prepare_and_start();
    rig_expect_data("snapshot?match[]=free_bytes&match[]=jobs",
                    "{'resultType':'vector','time':2000,'result':["
                    "{'metric':{'__name__':'free_bytes','volume':'C:\\\\'},'value':[2000,'1.5'],"
                    "'source':'disk'},"
                    "{'metric':{'__name__':'jobs'},'value':[2000,'2.5'],'source':'push'}]}");
    rig_expect_data(
        "sources",
        "[{'name':'cpu','collector':'cpu','state':'ok','cause':'','remedy':'','interval_seconds':1,"
        "'duration_seconds':0.0015,'last_success':2000.5,'series':1,'failures':0},"
        "{'name':'disk','collector':'disk','state':'denied','cause':'open "
        "\\'C:\\\\\\'','remedy':'elevate',"
        "'interval_seconds':10,'duration_seconds':0,'last_success':null,'series':0,"
        "'failures':3}]");
    rig_stop();
}

TEST(a_push_is_passed_on_untouched_whatever_its_content_type)
{
    rig_prepare_and_start();
    ASSERT_CODE(
        rig_ask("POST /api/v1/push", WITH_TOKEN AS_FORM, "a{b=\"&ttl=1s&%22\"} +Inf\r\nc 2"), 200);
    ASSERT_CONTAINS(REPLY_BODY, "{\"time\":2000.25,\"stored\":2,\"shadowed\":0}");
    ck_assert_int_eq(rig.pushed_ttl_ms, 300000);
    ASSERT_CODE(rig_ask("POST /api/v1/push?ttl=30d", WITH_TOKEN, "a 1"), 200);
    ck_assert_int_eq(rig.pushed_ttl_ms, INT64_C(2592000000));
    ASSERT_CODE(rig_ask("POST /api/v1/push?ttl=1", WITH_TOKEN, "a 1"), 200);
    ck_assert_int_eq(rig.pushed_ttl_ms, 1000);
    rig_stop();
}

TEST(a_refused_push_tells_the_clients_fault_from_the_services)
{
    rig_prepare_and_start();
    ASSERT_REFUSED(rig_ask("POST /api/v1/push", WITH_TOKEN, "a 1\nb one\n"), 400, "line 2");
    ASSERT_REFUSED(rig_ask("POST /api/v1/push", WITH_TOKEN, ""), 400, "bad_data");
    ASSERT_REFUSED(rig_ask("POST /api/v1/push?ttl=999ms", WITH_TOKEN, "a 1"), 400, "1s to 30d");
    ASSERT_REFUSED(rig_ask("POST /api/v1/push?ttl=30d1s", WITH_TOKEN, "a 1"), 400, "1s to 30d");
    ASSERT_REFUSED(rig_ask("POST /api/v1/push", WITH_TOKEN, "a 1\nb 1\nc 1\nd 1"), 413,
                   "too_large");
    ASSERT_REFUSED(rig_ask("POST /api/v1/push", WITH_TOKEN "Content-Encoding: br\r\n", "a 1"), 415,
                   "uncompressed");
    ck_assert_uint_eq(rig.calls_begun, 0);

    rig.outcome = STATUS_OVER_LIMIT;
    ASSERT_REFUSED(rig_ask("POST /api/v1/push", WITH_TOKEN, "a 1"), 422, "the rig says no");
    rig.outcome = STATUS_INVALID;
    ASSERT_REFUSED(rig_ask("POST /api/v1/push", WITH_TOKEN, "a 1"), 503, "the rig says no");
    rig_stop();
}

TEST(config_is_shown_and_reloaded)
{
    rig_prepare_and_start();
    ASSERT_CODE(rig_ask("GET /api/v1/config", WITH_TOKEN, NULL), 200);
    ASSERT_CONTAINS(REPLY_BODY, "\"data\":{\"shown\":true}}");
    ASSERT_CODE(rig_ask("POST /api/v1/config", WITH_TOKEN, "ignored"), 200);
    ASSERT_CONTAINS(REPLY_BODY, "\"data\":{\"reloaded\":true}}");
    rig.outcome = STATUS_NOT_FOUND;
    ASSERT_REFUSED(rig_ask("POST /api/v1/config", WITH_TOKEN, NULL), 400, "the rig says no");
    rig_stop();
}

TEST(without_a_service_only_stored_history_is_served)
{
    rig_prepare();
    rig.setup.control = NULL;
    rig.setup.first_token = NULL;
    rig_start();
    rig_expect_data("label/room/values", "['attic','hall']");
    rig_expect_data("sources", "[]");
    ASSERT_CODE(rig_get("/health"), 200);
    ASSERT_CODE(rig_get("/metrics"), 200);
    ck_assert_str_eq(REPLY_BODY, "");
    ASSERT_CODE(rig_ask("GET /metrics?format=openmetrics", WITH_GZIP, NULL), 200);
    ck_assert_str_eq(REPLY_BODY, "# EOF\n");
    ASSERT_CODE(rig_get("/api/v1/snapshot"), 200);
    ASSERT_CONTAINS(REPLY_BODY, "\"result\":[]");
    ASSERT_CODE(rig_get("/api/v1/status/store"), 200);
    ASSERT_CONTAINS(REPLY_BODY, "\"mode\":\"view\"");
    ASSERT_REFUSED(rig_ask("POST /api/v1/push", "", "a 1"), 409, "only shows stored history");
    ASSERT_REFUSED(rig_get("/api/v1/config"), 409, "only shows stored history");
    rig_stop();
}
