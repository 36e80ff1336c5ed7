#include "daemon/options.h"

#include "daemon/machine.h"

#include <ctype.h>
#include <getopt.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 1024, NAME_SIZE = 64 };

typedef bool flag_reader(tl_context *cx, const char *value, void *field);

static bool read_switch(tl_context *cx, const char *value, void *field)
{
    (void)cx, (void)value;
    *(bool *)field = true;
    return true;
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
     "a loopback HOST:PORT, or unix:PATH (default: 127.0.0.1:7470)"},
    {"threads", "N", read_threads, offsetof(options, api.threads),
     "copy threads (default: the CPUs that affinity and the cgroup allow)"},
    {"max-memory", "SIZE", read_size, offsetof(options, api.max_memory),
     "memory for arrays and requests (default: 75% of the cgroup limit or of RAM)"},
    {"max-json", "SIZE", read_size, offsetof(options, api.max_json),
     "the longest JSON body or result (default: 64M)"},
    {"allow-host", "HOST", read_allowed, offsetof(options, hosts),
     "also accept this Host header; repeat it, or separate by commas"},
    {"allow-origin", "ORIGIN", read_allowed, offsetof(options, origins),
     "let web pages from this origin call the daemon; repeat it, or separate by commas"},
    {"isa", "NAME", read_text, offsetof(options, api.isa),
     "force one set of copy kernels, such as portable or avx2 (default: the best)"},
    {"gpu", "MODE", read_gpu_mode, offsetof(options, api.gpu.mode),
     "auto (the default: real GPUs only), off, cuda, or opencl (which also takes a CPU device)"},
    {"max-gpu-memory", "SIZE", read_size, offsetof(options, api.gpu.max_memory),
     "memory for arrays on each GPU (default: 75% of what it has)"},
    {"help", NULL, read_switch, offsetof(options, wants_help), "show this help"},
    {"version", NULL, read_switch, offsetof(options, wants_version), "show the version"},
};
enum { FLAG_COUNT = sizeof flags / sizeof flags[0] };

void options_print_help(void)
{
    puts("Usage: tensord [FLAG]...\n"
         "Serves tensor layouts and named arrays over HTTP.\n");
    for (const struct flag *flag = flags; flag < flags + FLAG_COUNT; flag++)
        printf("  --%s %s\n        %s\n", flag->name, flag->argument ? flag->argument : "",
               flag->help);
    puts("\nEach flag with a value is also a variable: --max-memory is TENSORD_MAX_MEMORY.\n"
         "Sizes take K, M, G and T, in powers of 1024.");
}

static bool read_variable(tl_context *cx, const struct flag *flag, options *parsed)
{
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "TENSORD_%s", flag->name);
    for (char *at = name; *at; at++)
        *at = (char)(*at == '-' ? '_' : toupper((unsigned char)*at));
    const char *value = getenv(name);
    return !value || !*value || flag->read(cx, value, (char *)parsed + flag->field) ||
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
        .listen = "127.0.0.1:7470",
        .api = {.max_memory = machine_memory() / 4 * 3,
                .max_json = 64 << 20,
                .threads = machine_cpus(),
                .gpu = {.mode = STORE_GPU_AUTO, .log = log_line}},
    };
    bool given[FLAG_COUNT] = {0};
    if (!read_arguments(cx, argc, argv, parsed, given))
        return false;
    for (int i = 0; i < FLAG_COUNT; i++)
        if (flags[i].argument && !given[i] && !read_variable(cx, &flags[i], parsed))
            return false;
    return true;
}
