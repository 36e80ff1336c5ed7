#include "tests/api/script.h"

#include "tests/support/escapes.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TIMES = 4096, LONGEST_BODY = 1 << 20, LONGEST_WAIT = 1000000 };

script_request script_upload(const char *target, api_bytes body)
{
    return (script_request){"PUT",
                            target,
                            {.body_length = (int64_t)body.length, .most_tails = 2},
                            body,
                            .times = 1,
                            .chunk = SIZE_MAX,
                            .leave = SIZE_MAX};
}

script_request script_new(const char *method, const char *target, const char *body)
{
    script_request request = script_upload(target, (api_bytes){body, strlen(body)});
    request.method = method;
    return request;
}

static char *take_word(char **at)
{
    char *word = *at;
    *at = strchrnul(word, ' ');
    if (**at)
        *(*at)++ = '\0';
    return word;
}

static size_t at_most(size_t limit, size_t value)
{
    return value < limit ? value : limit;
}

static void set_header(api_head *head, const char *name, const char *value)
{
    if (strcmp(name, "accept") == 0)
        head->accept = value;
    else if (strcmp(name, "type") == 0)
        head->content_type = value;
    else if (strcmp(name, "group") == 0)
        head->group = value;
    else if (strcmp(name, "if-match") == 0)
        head->if_match = value;
    else if (strcmp(name, "if-none-match") == 0)
        head->if_none_match = value;
}

static void set_option(script_request *request, char *value)
{
    const char *name = strsep(&value, "=");
    size_t number = value ? strtoul(value, NULL, 10) : 0;
    if (strcmp(name, "times") == 0)
        request->times = at_most(MOST_TIMES, number);
    else if (strcmp(name, "chunk") == 0 && number > 0)
        request->chunk = number;
    else if (strcmp(name, "leave") == 0)
        request->leave = number;
    else if (strcmp(name, "wait") == 0)
        request->wait = at_most(LONGEST_WAIT, number);
    else if (strcmp(name, "hold") == 0)
        request->holds = true;
    else if (strcmp(name, "leaks") == 0)
        request->leaks = true;
    else if (strcmp(name, "chunked") == 0)
        request->head.body_length = -1;
    else
        set_header(&request->head, name, value);
}

static void parse_request(char *at, const char *end, script_request *request)
{
    *request = script_new("", "", "");
    if (isdigit((unsigned char)*at))
        request->status = (int)strtol(take_word(&at), NULL, 10);
    request->method = take_word(&at);
    request->target = take_word(&at);
    while (*at == '+')
        set_option(request, take_word(&at) + 1);
    request->body = (api_bytes){at, unescape(at, (size_t)(end - at))};
    request->times = at_most(LONGEST_BODY / (request->body.length + 1), request->times);
    if (request->head.body_length == 0)
        request->head.body_length = (int64_t)(request->body.length * request->times);
}

void script_parse(char *text, size_t length, script *parsed)
{
    parsed->count = 0;
    for (char *line = text, *end; line < text + length && parsed->count < SCRIPT_MOST_REQUESTS;
         line = end + 1) {
        end = memchr(line, '\n', (size_t)(text + length - line)) ?: text + length;
        *end = '\0';
        if (*line && *line != '#')
            parse_request(line, end, &parsed->requests[parsed->count++]);
    }
}
