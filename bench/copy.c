/* Times the copy engine against memcpy in the same run, and checks each result. */
#include "bench/copy.h"

#include <err.h>
#include <getopt.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORST_SHOWN = 10, QUICK_STEP = 4, MOST_RESULTS = 16 * MOST_CASES };

static const char usage[] =
    "Usage: copy [OPTION]... [ROW]...\n"
    "Rows: published random short-axes convert strided in-cache pieces (default: all)\n"
    "  --seed N      draw other shapes (default 1)\n"
    "  --threads N   default 1\n"
    "  --isa NAME    portable, avx2, avx512 or neon (default: the best)\n"
    "  --relative    compare with the best kernels on one thread, in place of memcpy\n"
    "  --match TEXT  only the cases whose names contain TEXT\n"
    "  --quick       only every fourth case\n"
    "  --verbose     print every case\n"
    "  --json        print every case as a line of JSON, and nothing else\n"
    "  --step        after each case, wait for a byte on standard input\n";

static struct {
    long seed;
    int threads;
    const char *isa, *match;
    int is_relative, is_quick, is_verbose, is_json, is_stepped;
} options = {.seed = 1, .threads = 1, .match = ""};

static struct result {
    double ratio;
    char line[256];
} results[MOST_RESULTS];
static size_t result_count;

static void parse_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"seed", required_argument, NULL, 's'},
        {"threads", required_argument, NULL, 't'},
        {"isa", required_argument, NULL, 'i'},
        {"match", required_argument, NULL, 'm'},
        {"relative", no_argument, &options.is_relative, true},
        {"quick", no_argument, &options.is_quick, true},
        {"verbose", no_argument, &options.is_verbose, true},
        {"json", no_argument, &options.is_json, true},
        {"step", no_argument, &options.is_stepped, true},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        if (option == 's')
            options.seed = strtol(optarg, NULL, 10);
        else if (option == 't')
            options.threads = (int)strtol(optarg, NULL, 10);
        else if (option == 'i')
            options.isa = optarg;
        else if (option == 'm')
            options.match = optarg;
        else if (option != 0) {
            fputs(usage, option == 'h' ? stdout : stderr);
            exit(option == 'h' ? EXIT_SUCCESS : EXIT_FAILURE);
        }
    }
}

static json_t *json_of_view(const tl_view *view)
{
    json_t *shape = json_array(), *strides = json_array();
    for (int i = 0; i < view->layout.rank; i++) {
        json_array_append_new(shape, json_integer(view->layout.shape[i].constant));
        json_array_append_new(strides, json_integer(view->layout.strides[i].constant));
    }
    return json_pack("{ss so so sI}", "dtype", tl_dtype_name(view->dtype), "shape", shape,
                     "strides", strides, "offset", (json_int_t)view->layout.offset.constant);
}

static void print_json(const char *row, const struct bench_case *run, struct timing timing)
{
    json_t *line = json_pack("{ss ss so so sI sf sf}", "row", row, "name", run->name, "to",
                             json_of_view(&run->to), "from", json_of_view(&run->from), "bytes",
                             (json_int_t)timing.bytes, "seconds", timing.seconds,
                             "baseline_seconds", timing.baseline_seconds);
    json_dumpf(line, stdout, 0);
    json_decref(line);
    putchar('\n');
}

static double run_case(tl_engine *engine, const char *row, const struct bench_case *run)
{
    struct timing timing =
        time_case(engine, run, (struct method){options.is_relative, options.threads > 1});
    struct result *result = &results[result_count];
    result->ratio = timing.baseline_seconds / timing.seconds;
    snprintf(result->line, sizeof result->line, "  %5.2fx %6.1f GB/s  %-10s %-9s  %s",
             result->ratio, 2e-9 * (double)timing.bytes / timing.seconds, row, timing.kernel,
             run->name);
    if (options.is_json)
        print_json(row, run, timing);
    else if (options.is_verbose)
        puts(result->line);
    fflush(stdout);
    if (options.is_stepped && getchar() == EOF)
        errx(EXIT_FAILURE, "standard input ended before the last case");
    /* Within the cache, the measure that matters is NumPy's time, which copy_peers.py takes. */
    result_count += strcmp(row, "in-cache") != 0;
    return result->ratio;
}

static void run_family(tl_engine *engine, const struct family *family)
{
    static struct case_list list;
    list.count = 0;
    srand48(options.seed);
    family->draw(&list);

    int count = 0;
    double logarithms = 0, least = INFINITY;
    for (int i = 0; i < list.count; i += options.is_quick ? QUICK_STEP : 1) {
        if (!strstr(list.cases[i].name, options.match))
            continue;
        double ratio = run_case(engine, family->name, &list.cases[i]);
        logarithms += log(ratio);
        least = fmin(least, ratio);
        count++;
    }
    if (count > 0 && !options.is_json)
        printf("%-10s %3d cases, geometric mean %.2fx, worst %.2fx\n", family->name, count,
               exp(logarithms / count), least);
}

static const struct family *find_family(const char *name)
{
    for (const struct family *family = families; family->name; family++)
        if (strcmp(family->name, name) == 0)
            return family;
    errx(EXIT_FAILURE, "there is no row \"%s\"; see --help", name);
}

static int by_ratio(const void *a, const void *b)
{
    const struct result *first = a, *second = b;
    return (first->ratio > second->ratio) - (first->ratio < second->ratio);
}

static void print_worst(void)
{
    qsort(results, result_count, sizeof *results, by_ratio);
    puts("The worst cases beyond the cache:");
    for (size_t i = 0; i < result_count && i < WORST_SHOWN; i++)
        puts(results[i].line);
}

int main(int argc, char **argv)
{
    parse_options(argc, argv);
    if (argc - optind > MOST_RESULTS / MOST_CASES)
        errx(EXIT_FAILURE, "too many rows");
    tl_context cx;
    tl_context_init(&cx);
    tl_engine *engine = tl_engine_new(&cx, options.threads, options.isa);
    if (!engine)
        errx(EXIT_FAILURE, "%s", cx.message);
    if (!options.is_json)
        printf("Speed as a ratio to %s: %s, %d thread(s), seed %ld. GB/s are read + written.\n",
               options.is_relative ? "the default engine" : "memcpy", tl_engine_isa(engine),
               options.threads, options.seed);

    for (int i = optind; i < argc; i++)
        run_family(engine, find_family(argv[i]));
    for (const struct family *family = families; optind == argc && family->name; family++)
        run_family(engine, family);
    if (!options.is_json && !options.is_verbose && result_count > 0)
        print_worst();
    tl_engine_free(engine);
    tl_context_destroy(&cx);
    return EXIT_SUCCESS;
}
