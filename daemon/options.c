#include "daemon/options.h"

#include "daemon/listener.h"
#include "daemon/machine.h"
#include "lib/store/clock.h"

#include <ctype.h>
#include <getopt.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 1024, NAME_SIZE = 64, LONGEST_SECONDS = 1000000000 };

typedef bool flag_reader(tl_context *cx, const char *value, void *field);

/* As a flag it has no value. */
static bool read_switch(tl_context *cx, const char *value, void *field)
{
    static const char *const words[] = {"0", "1", "false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; i < sizeof words / sizeof words[0]; i++) {
        if (strcasecmp(value ? value : "1", words[i]) == 0) {
            *(bool *)field = i % 2;
            return true;
        }
    }
    return tl_fail(cx, TL_BAD_VALUE, "expected true or false, not \"%s\"", value);
}

static bool read_text(tl_context *cx, const char *value, void *field)
{
    (void)cx;
    *(const char **)field = value;
    return true;
}

static bool read_allowed(tl_context *cx, const char *value, void *field)
{
    allow_list *list = field;
    if (list->count == MOST_ALLOWED)
        return tl_fail(cx, TL_TOO_LARGE, "given over %d times; separate values by commas instead",
                       MOST_ALLOWED);
    list->items[list->count++] = value;
    return true;
}

static bool read_threads(tl_context *cx, const char *value, void *field)
{
    char *end;
    long threads = strtol(value, &end, 10);
    if (*end || threads < 1 || threads > MOST_THREADS)
        return tl_fail(cx, TL_BAD_VALUE, "expected a number from 1 to %d, not \"%s\"", MOST_THREADS,
                       value);
    *(int *)field = (int)threads;
    return true;
}

static bool read_size(tl_context *cx, const char *value, void *field)
{
    static const char units[] = "KMGT";
    char *end;
    double size = strtod(value, &end);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit) {
        size *= (double)(UINT64_C(1) << 10 * (unit - units + 1));
        end += strcasecmp(end + 1, "B") == 0 || strcasecmp(end + 1, "iB") == 0 ? strlen(end) : 1;
    }
    if (!isdigit((unsigned char)*value) || size < 1 || size > 0x1p62 || *end)
        return tl_fail(cx, TL_BAD_VALUE,
                       "expected a size such as 4096, 512K, 64M or 2G, not \"%s\"", value);
    *(size_t *)field = (size_t)size;
    return true;
}

static bool read_seconds(tl_context *cx, const char *value, void *field)
{
    char *end;
    double seconds = strtod(value, &end);
    if (end == value || (*end && strcmp(end, "s") != 0) ||
        !(seconds >= 0 && seconds <= LONGEST_SECONDS))
        return tl_fail(cx, TL_BAD_VALUE, "expected a number of seconds, not \"%s\"", value);
    *(int64_t *)field = (int64_t)(seconds * STORE_SECOND);
    return true;
}

static bool read_timeout(tl_context *cx, const char *value, void *field)
{
    return read_seconds(cx, value, field) &&
           (*(int64_t *)field > 0 || tl_fail(cx, TL_BAD_VALUE, "must be above 0"));
}

static bool read_gpu_mode(tl_context *cx, const char *value, void *field)
{
    static const char *const names[] = {[STORE_GPU_OFF] = "off",
                                        [STORE_GPU_AUTO] = "auto",
                                        [STORE_GPU_CUDA] = "cuda",
                                        [STORE_GPU_OPENCL] = "opencl"};
    for (store_gpu_mode mode = STORE_GPU_OFF; mode <= STORE_GPU_OPENCL; mode++) {
        if (strcasecmp(value, names[mode]) == 0) {
            *(store_gpu_mode *)field = mode;
            return true;
        }
    }
    return tl_fail(cx, TL_BAD_VALUE, "expected auto, off, cuda or opencl, not \"%s\"", value);
}

static const struct flag {
    const char *name, *argument;
    flag_reader *read;
    size_t field;
    const char *help;
} flags[] = {
    {"listen", "ADDRESS", read_text, offsetof(options, listen),
     "HOST:PORT or unix:PATH (default: the socket that systemd passes, or " LISTENER_DEFAULT ")"},
    {"threads", "N", read_threads, offsetof(options, api.threads),
     "copy threads (default: the CPUs that affinity and the cgroup allow)"},
    {"max-memory", "SIZE", read_size, offsetof(options, api.max_memory),
     "memory for arrays and requests (default: 75% of the cgroup limit or of RAM)"},
    {"max-json", "SIZE", read_size, offsetof(options, api.max_json),
     "the longest JSON body or result (default: 64M)"},
    {"state-dir", "DIR", read_text, offsetof(options, api.state_dir),
     "keep the arrays here across restarts (default: in memory only)"},
    {"snapshot-interval", "SECONDS", read_seconds, offsetof(options, api.snapshot_interval),
     "how often changes are saved; 0 is only on request and at the stop (default: 60)"},
    {"token-file", "PATH", read_text, offsetof(options, token_file),
     "require this file's bearer token (default: TENSORD_TOKEN; beyond loopback, a new one)"},
    {"no-auth", NULL, read_switch, offsetof(options, no_auth),
     "require no token, even beyond loopback"},
    {"tls-cert", "PATH", read_text, offsetof(options, tls_cert),
     "serve HTTPS with this PEM certificate chain (default: plain HTTP)"},
    {"tls-key", "PATH", read_text, offsetof(options, tls_key), "the certificate's PEM key"},
    {"allow-host", "HOST", read_allowed, offsetof(options, hosts),
     "also accept this Host header; repeat it, or separate by commas"},
    {"allow-origin", "ORIGIN", read_allowed, offsetof(options, origins),
     "let web pages from this origin call the daemon; repeat it, or separate by commas"},
    {"stall-timeout", "SECONDS", read_timeout, offsetof(options, stall_timeout),
     "close a connection that moves less than 64 KiB in this time (default: 60)"},
    {"log-requests", NULL, read_switch, offsetof(options, logs_requests),
     "log every request, not only those that fail; SIGUSR1 switches this too"},
    {"isa", "NAME", read_text, offsetof(options, api.isa),
     "force one set of copy kernels, such as portable or avx2 (default: the best)"},
    {"gpu", "MODE", read_gpu_mode, offsetof(options, api.gpu.mode),
     "auto (the default: real GPUs only), off, cuda, or opencl (which also takes a CPU device)"},
    {"max-gpu-memory", "SIZE", read_size, offsetof(options, api.gpu.max_memory),
     "memory for arrays on each GPU (default: 75% of what it has)"},
    {"help", NULL, read_switch, offsetof(options, wants_help), "show this help"},
    {"version", NULL, read_switch, offsetof(options, wants_version), "show the version"},
};
/* The last two are no settings, and have no variables. */
enum { FLAG_COUNT = sizeof flags / sizeof flags[0], SETTING_COUNT = FLAG_COUNT - 2 };

void options_print_help(void)
{
    puts("Usage: tensord [FLAG]...\n"
         "Serves tensor layouts and named arrays over HTTP.\n");
    for (const struct flag *flag = flags; flag < flags + FLAG_COUNT; flag++)
        printf("  --%s %s\n        %s\n", flag->name, flag->argument ? flag->argument : "",
               flag->help);
    puts("\nEach flag is also a variable: --max-memory is TENSORD_MAX_MEMORY.\n"
         "Sizes take K, M, G and T, in powers of 1024.");
}

/* An empty variable counts as unset. */
static const char *read_environment(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool read_variable(tl_context *cx, const struct flag *flag, options *parsed)
{
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "TENSORD_%s", flag->name);
    for (char *at = name; *at; at++)
        *at = (char)(*at == '-' ? '_' : toupper((unsigned char)*at));
    const char *value = read_environment(name);
    return !value || flag->read(cx, value, (char *)parsed + flag->field) ||
           tl_fail_in(cx, "%s", name);
}

static bool read_arguments(tl_context *cx, int argc, char **argv, options *parsed, bool *given)
{
    struct option table[FLAG_COUNT + 1] = {0};
    for (int i = 0; i < FLAG_COUNT; i++)
        table[i] = (struct option){.name = flags[i].name,
                                   .has_arg = flags[i].argument ? required_argument : no_argument,
                                   .val = i + 1};
    opterr = 0;
    for (int found; (found = getopt_long(argc, argv, ":", table, NULL)) != -1;) {
        if (found > FLAG_COUNT)
            return tl_fail(cx, TL_BAD_REQUEST, "%s %s; see --help", argv[optind - 1],
                           found == ':' ? "needs a value" : "is not a flag");
        const struct flag *flag = &flags[found - 1];
        given[found - 1] = true;
        if (!flag->read(cx, optarg, (char *)parsed + flag->field))
            return tl_fail_in(cx, "--%s", flag->name);
    }
    return optind == argc ||
           tl_fail(cx, TL_BAD_REQUEST, "%s is not a flag; see --help", argv[optind]);
}

static void log_line(const char *line)
{
    fprintf(stderr, "tensord: %s\n", line);
}

bool options_parse(tl_context *cx, int argc, char **argv, options *parsed)
{
    *parsed = (options){
        .token = read_environment("TENSORD_TOKEN"),
        .stall_timeout = 60 * STORE_SECOND,
        .api = {.max_memory = machine_memory() / 4 * 3,
                .max_json = 64 << 20,
                .snapshot_interval = 60 * STORE_SECOND,
                .threads = machine_cpus(),
                .gpu = {.mode = STORE_GPU_AUTO, .log = log_line}},
    };
    bool given[FLAG_COUNT] = {0};
    if (!read_arguments(cx, argc, argv, parsed, given))
        return false;
    for (int i = 0; i < SETTING_COUNT; i++)
        if (!given[i] && !read_variable(cx, &flags[i], parsed))
            return false;
    return true;
}
