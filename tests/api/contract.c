/* api/openapi.json and the route table say the same. */
#include "api/fields.h"
#include "api/routes.h"
#include "tests/support/test.h"

#include <ctype.h>

static json_t *member(const json_t *object, const char *key, const char *inner_key)
{
    return json_object_get(json_object_get(object, key), inner_key);
}

static json_t *follow(const json_t *contract, json_t *parameter)
{
    const char *reference = json_string_value(json_object_get(parameter, "$ref"));
    if (!reference)
        return parameter;
    return json_object_get(member(contract, "components", "parameters"),
                           strrchr(reference, '/') + 1);
}

/* Checks that the route takes each query key of a path or an operation, and counts them. */
static int check_query_keys(const json_t *contract, const json_t *owner, const route *call)
{
    int count = 0;
    const json_t *parameters = json_object_get(owner, "parameters");
    for (size_t i = 0; i < json_array_size(parameters); i++) {
        const json_t *parameter = follow(contract, json_array_get(parameters, i));
        REQUIRE(parameter);
        const char *key = json_string_value(json_object_get(parameter, "name"));
        if (strcmp(json_string_value(json_object_get(parameter, "in")), "query") == 0)
            count += CHECK_THAT(call->query_keys && word_is_among(key, call->query_keys),
                                "%s %s does not take %s", call->method, call->path, key);
    }
    return count;
}

static int count_words(const char *list)
{
    int count = list && *list;
    for (; list && *list; list++)
        count += *list == ',';
    return count;
}

static void check_operation(const json_t *contract, const api_request *request)
{
    const route *call = request->route;
    char *method = test_format("%s", call->method);
    for (char *letter = method; *letter; letter++)
        *letter = (char)tolower(*letter);
    const json_t *path = member(contract, "paths", call->path);
    const json_t *operation = json_object_get(path, method);
    const char *name = test_format("%s %s", call->method, call->path);
    if (!CHECK_THAT(operation, "%s is not in api/openapi.json", name))
        return;
    int keys = check_query_keys(contract, path, call) + check_query_keys(contract, operation, call);
    CHECK_THAT(keys == count_words(call->query_keys), "%s lacks a query key", name);
    CHECK_THAT(!json_object_get(operation, "requestBody") == (call->body == BODY_NONE),
               "%s differs on whether it has a body", name);
    CHECK_THAT(json_is_array(json_object_get(operation, "security")) == api_is_public(request),
               "%s differs on whether it needs the token", name);
}

static size_t count_operations(const json_t *contract)
{
    size_t count = 0;
    const char *name;
    json_t *path;
    json_object_foreach (json_object_get(contract, "paths"), name, path)
        count += json_object_size(path) - (json_object_get(path, "parameters") != NULL);
    return count;
}

/* A pattern is also a path that matches it. */
static api_request *request_for(api_route call)
{
    api_request *request = test_allocate(sizeof *request + strlen(call.path) + 1);
    stpcpy(request->path, call.path);
    api_route_request(request, call.method);
    return request;
}

TEST(the_document_describes_each_route_and_no_other)
{
    json_auto_t *contract = json_load_file(CONTRACT, JSON_REJECT_DUPLICATES, NULL);
    REQUIRE(contract);
    CHECK_TEXT(json_string_value(member(contract, "info", "version")), PACKAGE_VERSION);
    size_t calls = api_route_count() - 1;
    CHECK_INT((int64_t)count_operations(contract), (int64_t)calls);
    for (size_t number = 0; number < calls; number++) {
        const api_request *request = request_for(api_route_at(number));
        if (CHECK_INT((int64_t)api_summarise(request).route, (int64_t)number))
            check_operation(contract, request);
    }
}
