/* Holds openapi.json against the route table, and against what the routes really answer. */
#include "rig.h"

#include "base/text.h"
#include "http/access.h"
#include "http/routes.h"

#include <cjson/cJSON.h>
#include <math.h>

static const struct {
    unsigned bit;
    const char *name, *key;
} methods[] = {{METHOD_GET, "GET", "get"}, {METHOD_POST, "POST", "post"}};

/* A request for each shape of reply, where the bare path is not enough. */
static const char *const examples[][2] = {
    {"/api/v1/query", "/api/v1/query?query=room_celsius&time=1020&limit=1"},
    {"/api/v1/query", "/api/v1/query?query=1&timeout=1m"},
    {"/api/v1/query_range", "/api/v1/query_range?query=room_celsius&start=1000&end=1020&step=10"},
    {"/api/v1/query_exemplars", "/api/v1/query_exemplars?query=a&start=1&end=2"},
    {"/api/v1/series", "/api/v1/series?match[]=room_celsius"},
    {"/api/v1/label/{name}/values", "/api/v1/label/room/values"},
    {"/api/v1/export", "/api/v1/export?format=csv"},
    {"/api/v1/top", "/api/v1/top?start=1010&end=1020"},
    {"/api/v1/overview", "/api/v1/overview?start=1000&end=1020&step=10"},
    {"/api/v1/counters/preview", "/api/v1/counters/preview?path=a&limit=1"},
    {"/metrics", "/metrics?format=openmetrics"},
};

static cJSON *document;

static const cJSON *member(const cJSON *object, const char *name)
{
    const cJSON *found = cJSON_GetObjectItemCaseSensitive(object, name);
    const char *target = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(found, "$ref"));
    if (!target)
        return found;
    char section[40];
    ASSERT_THAT(sscanf(target, "#/components/%39[^/]", section) == 1, "%s", target);
    found = member(member(member(document, "components"), section), strrchr(target, '/') + 1);
    ASSERT_THAT(found, "%s leads nowhere", target);
    return found;
}

static bool lists(const cJSON *list, const cJSON *value)
{
    for (const cJSON *item = cJSON_IsArray(list) ? list->child : NULL; item; item = item->next)
        if (cJSON_Compare(item, value, true))
            return true;
    return cJSON_Compare(list, value, true);
}

static bool has_type(const cJSON *value, const cJSON *type)
{
    if (cJSON_IsArray(type))
        return has_type(value, type->child) || has_type(value, type->child->next);
    const char *name = type->valuestring;
    if (cJSON_IsNumber(value))
        return !strcmp(name, "number") ||
               (!strcmp(name, "integer") && value->valuedouble == floor(value->valuedouble));
    return (cJSON_IsBool(value) && !strcmp(name, "boolean")) ||
           (cJSON_IsString(value) && !strcmp(name, "string")) ||
           (cJSON_IsObject(value) && !strcmp(name, "object")) ||
           (cJSON_IsArray(value) && !strcmp(name, "array")) ||
           (cJSON_IsNull(value) && !strcmp(name, "null"));
}

/* The part of JSON Schema that the document uses, but stricter: every field must be described. */
static bool conforms(const cJSON *value, const cJSON *schema)
{
    const cJSON *item;
    const cJSON *choices = member(schema, "oneOf");
    int fitting = 0;
    cJSON_ArrayForEach(item, choices) fitting += conforms(value, item);
    const cJSON *type = member(schema, "type");
    const cJSON *values = member(schema, member(schema, "enum") ? "enum" : "const");
    bool fits = schema && (!choices || fitting == 1) && (!type || has_type(value, type)) &&
                (!values || lists(values, value));

    const cJSON *required = cJSON_IsNull(value) ? NULL : member(schema, "required");
    cJSON_ArrayForEach(item, required) fits = fits && cJSON_HasObjectItem(value, item->valuestring);
    const cJSON *properties = member(schema, "properties");
    const cJSON *positions = member(schema, "prefixItems");
    const cJSON *each = member(schema, cJSON_IsArray(value) ? "items" : "additionalProperties");
    int index = 0;
    for (item = value->child; item && fits; item = item->next, index++) {
        if (properties)
            fits = conforms(item, member(properties, item->string));
        else if (positions || each)
            fits = conforms(item, each ? each : cJSON_GetArrayItem(positions, index));
    }
    return fits && (!positions || index == cJSON_GetArraySize(positions));
}

static void start_and_fetch_document(void)
{
    rig_prepare();
    rig_store_events();
    rig_start();
    ASSERT_CODE(rig_get("/api/v1/openapi.json"), 200);
    document = cJSON_Parse(REPLY_BODY);
    ASSERT_THAT(document, "openapi.json is not JSON");
}

static void stop(void)
{
    cJSON_Delete(document);
    rig_stop();
}

static const cJSON *operation_of(const struct route *route, size_t method)
{
    return member(member(member(document, "paths"), route->path), methods[method].key);
}

/* Asks, and checks that the reply is one that the operation describes. */
static unsigned ask(const struct route *route, size_t method, const char *target,
                    const char *headers)
{
    char text[200];
    snprintf(text, sizeof text, "%s %s", methods[method].name, target);
    const char *body = strstr(route->path, "/provider/") ? "{\"counter_set\":\"a\"}" : "a 1";
    unsigned code = rig_ask(text, headers, route->flags & ROUTE_SAMPLES ? body : NULL);

    const char *type = strstr(REPLY_HEAD, "Content-Type: ");
    ASSERT_THAT(type && sscanf(type, "Content-Type: %99[^;\r]", text) == 1, "%s", REPLY_HEAD);
    const cJSON *response =
        member(member(operation_of(route, method), "responses"), code == 200 ? "200" : "default");
    const cJSON *content = member(member(response, "content"), text);
    ASSERT_THAT(content, "%s answers %u with %s", target, code, text);
    if (strcmp(text, "application/json") == 0) {
        cJSON *reply = cJSON_Parse(REPLY_BODY);
        bool fits = reply && conforms(reply, member(content, "schema"));
        cJSON_Delete(reply);
        ASSERT_THAT(fits, "%s does not describe %.1000s", route->path, REPLY_BODY);
    }
    return code;
}

static void for_each_operation(void (*check)(const struct route *route, size_t method))
{
    for (size_t i = 0; i < route_count; i++)
        for (size_t method = 0; method < COUNT_OF(methods); method++)
            if (routes[i].methods & methods[method].bit)
                check(&routes[i], method);
}

static int operations_checked;

static void check_right(const struct route *route, size_t method)
{
    const cJSON *right = member(operation_of(route, method), "x-right");
    ASSERT_THAT(right, "%s %s is not described", methods[method].name, route->path);
    ck_assert_str_eq(right->valuestring, access_right_name(route->right));
    operations_checked++;
}

TEST(the_description_has_exactly_the_routes_with_their_rights)
{
    start_and_fetch_document();
    for_each_operation(check_right);
    int described = 0;
    for (const cJSON *path = member(document, "paths")->child; path; path = path->next)
        described += cJSON_GetArraySize(path);
    ck_assert_int_eq(described, operations_checked);
    stop();
}

TEST(the_description_has_every_type_of_error)
{
    start_and_fetch_document();
    const cJSON *error = member(member(member(document, "components"), "schemas"), "Error");
    for (size_t i = REFUSAL_NONE + 1; i < REFUSAL_COUNT; i++) {
        cJSON type = {.type = cJSON_String, .valuestring = (char *)refusal_kinds[i].error_type};
        ASSERT_THAT(conforms(&type, member(member(error, "properties"), "errorType")), "%s",
                    type.valuestring);
        cJSON reason = {.type = cJSON_String, .valuestring = (char *)refusal_kinds[i].reason};
        ASSERT_THAT(conforms(&reason, member(member(error, "properties"), "reason")), "%s",
                    reason.valuestring);
    }
    stop();
}

static void check_replies(const struct route *route, size_t method)
{
    bool succeeded = ask(route, method, route->path, WITH_TOKEN) == 200;
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        if (strcmp(examples[i][0], route->path) == 0) {
            ASSERT_CODE(ask(route, method, examples[i][1], WITH_TOKEN), 200);
            succeeded = true;
        }
    }
    ASSERT_THAT(succeeded, "%s needs an example: %s", route->path, REPLY_BODY);
}

TEST(every_reply_is_as_described)
{
    start_and_fetch_document();
    for_each_operation(check_replies);
    stop();
}

static void check_guards(const struct route *route, size_t method)
{
    const char *path = route->path;
    ASSERT_CODE(ask(route, method, path, "Authorization: Bearer wrong\r\n"),
                route->right ? 401 : 200);
    bool refused = ask(route, method, path, "") == 401;
    ASSERT_THAT(refused == (route->right > RIGHT_READ), "%s, local", path);
    refused = ask(route, method, path, "X-Forwarded-For: 192.0.2.1\r\n") == 401;
    ASSERT_THAT(refused == (route->right > RIGHT_SCRAPE), "%s, forwarded", path);

    bool is_change = methods[method].bit == METHOD_POST && route->right > RIGHT_READ;
    refused = ask(route, method, path, WITH_TOKEN "Origin: http://example.test\r\n") == 403;
    ASSERT_THAT(refused == is_change, "%s, from a foreign origin", path);
}

TEST(every_route_is_guarded_by_its_right)
{
    start_and_fetch_document();
    for_each_operation(check_guards);
    ck_assert_uint_eq(rig.calls_begun, 0);
    stop();
}
