#include "tests/http/harness/client.h"

#include <curl/curl.h>
#include <string.h>

#include "tests/http/harness/daemon.h"
#include "tests/support/test.h"

struct download {
    FILE *body;
    void (*midway)(void);
};

static size_t receive(char *bytes, size_t size, size_t count, void *argument)
{
    struct download *download = argument;
    if (download->midway)
        download->midway();
    download->midway = NULL;
    return fwrite(bytes, size, count, download->body);
}

static void set_target(CURL *curl, const struct request *request)
{
    const char *socket_path = daemon_socket_path();
    const char *host = socket_path ? "localhost" : test_format("127.0.0.1:%d", daemon_port());
    curl_easy_setopt(curl, CURLOPT_URL, test_format("http://%s/", host));
    curl_easy_setopt(curl, CURLOPT_REQUEST_TARGET, request->path); /* sent just as it is */
    curl_easy_setopt(curl, CURLOPT_UNIX_SOCKET_PATH, socket_path);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(curl, CURLOPT_NOBODY, (long)(strcmp(request->method, "HEAD") == 0));
}

static void set_body(CURL *curl, const struct request *request)
{
    if (!request->body)
        return;
    const char *body = request->size ? request->body : with_double_quotes(request->body);
    size_t size = request->size ? request->size : strlen(body);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)size);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
}

static void free_headers(void *headers)
{
    curl_slist_free_all(headers);
}

static void set_headers(CURL *curl, const struct request *request)
{
    struct curl_slist *headers = NULL;
    for (size_t i = 0; i < COUNT_OF(request->headers) && request->headers[i]; i++)
        headers = curl_slist_append(headers, request->headers[i]);
    test_defer(free_headers, headers);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
}

static void transfer(CURL *curl, const struct request *request, struct reply *reply)
{
    FILE *head = open_memstream(&reply->head, &reply->head_size);
    struct download download = {open_memstream(&reply->body, &reply->size), request->midway};
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, fwrite);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, head);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &download);
    CURLcode result = curl_easy_perform(curl);
    if (result == CURLE_OK)
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply->status);
    else
        reply->request = test_format("(%s) %s", curl_easy_strerror(result), reply->request);
    fclose(head);
    fclose(download.body);
}

static const char *describe(const struct request *request)
{
    const char *header = request->headers[0] ? request->headers[0] : "";
    const char *body = request->body && !request->size ? request->body : "";
    return test_format("%s %.150s %s %.200s", request->method, request->path, header, body);
}

const struct reply *client_send(const struct request *request)
{
    struct reply *reply = reply_new(describe(request));
    CURL *curl = curl_easy_init();
    set_target(curl, request);
    set_body(curl, request);
    set_headers(curl, request);
    transfer(curl, request, reply);
    curl_easy_cleanup(curl);
    return reply;
}
