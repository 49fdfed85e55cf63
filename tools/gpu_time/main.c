/* Compares variants of a compute shader on a Vulkan device: compile time, run time and results. */
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>

#include "tools/gpu_time/fail.h"
#include "tools/gpu_time/workload.h"

static const char USAGE[] =
    "usage: gpu-time [options] MODULE...\n"
    "Compiles and runs variants of one valid compute shader in turn, on the same random data.\n"
    "\n"
    "  --groups=X[,Y[,Z]]   workgroup counts (1,1,1)\n"
    "  --push=WORD,...      push constants; a word with a decimal point is a float\n"
    "  --spec=ID=WORD,...   32-bit specialization constants\n"
    "  --buffer-mib=N       size of each buffer (64); accesses are not bounds-checked\n"
    "  --compiles=N         timed pipeline creations of each module (7)\n"
    "  --runs=N             timed batches of each module (31)\n"
    "  --batch=N            dispatches in a batch (10)\n"
    "  --lock=FILE          processes that name the same file take turns on the device\n"
    "\n"
    "Prints a tab-separated row for each module. Times are medians, and their spread is the\n"
    "interquartile range. The last three columns describe the buffers after one dispatch: how "
    "many\n"
    "words changed, a checksum, and the largest difference from the first module's result, read\n"
    "as 32-bit floats and relative to the largest value that differs.\n";

typedef struct {
    Dispatch dispatch;
    uint32_t compiles, runs, batch;
    const char *lock;
} Options;

typedef struct {
    Shader shader;
    VkPipeline pipeline;
    double *compile_ms, *run_us;
    Outcome outcome;
    double difference;
} Variant;

static uint32_t parse_word(const char *text)
{
    char *end;
    uint32_t word;
    errno = 0;
    if (strchr(text, '.')) {
        float value = strtof(text, &end);
        memcpy(&word, &value, sizeof word);
    } else {
        long long value = strtoll(text, &end, 0);
        if (value < INT32_MIN || value > UINT32_MAX)
            errno = ERANGE;
        word = value;
    }
    if (errno || end == text || *end)
        FAIL("'%s' is not a 32-bit number", text);
    return word;
}

static uint32_t parse_count(const char *text)
{
    uint32_t count = parse_word(text);
    if (count == 0 || strpbrk(text, ".-"))
        FAIL("'%s' is not a positive integer", text);
    return count;
}

static uint32_t parse_list(char *text, uint32_t (*parse)(const char *), uint32_t *words,
                           uint32_t limit)
{
    uint32_t count = 0;
    while (text) {
        if (count == limit)
            FAIL("more than %u values, from '%s' on", limit, text);
        words[count++] = parse(strsep(&text, ","));
    }
    return count;
}

static void parse_constants(char *text, Dispatch *dispatch)
{
    while (text) {
        char *value = strsep(&text, ","), *id = strsep(&value, "=");
        if (!value)
            FAIL("'%s' is not ID=WORD", id);
        if (dispatch->constant_count == MAX_CONSTANTS)
            FAIL("more than %d specialization constants", MAX_CONSTANTS);
        dispatch->constant_ids[dispatch->constant_count] = parse_word(id);
        dispatch->constants[dispatch->constant_count++] = parse_word(value);
    }
}

static Options parse_options(int argc, char **argv)
{
    static const struct option NAMES[] = {{"groups", required_argument, nullptr, 'g'},
                                          {"push", required_argument, nullptr, 'p'},
                                          {"spec", required_argument, nullptr, 's'},
                                          {"buffer-mib", required_argument, nullptr, 'm'},
                                          {"compiles", required_argument, nullptr, 'c'},
                                          {"runs", required_argument, nullptr, 'r'},
                                          {"batch", required_argument, nullptr, 'b'},
                                          {"lock", required_argument, nullptr, 'l'},
                                          {"help", no_argument, nullptr, 'h'},
                                          {}};
    Options options = {.dispatch = {.groups = {1, 1, 1}, .buffer_size = 64 << 20},
                       .compiles = 7,
                       .runs = 31,
                       .batch = 10};
    Dispatch *dispatch = &options.dispatch;
    for (int name; (name = getopt_long(argc, argv, "h", NAMES, nullptr)) != -1;) {
        if (name == 'g')
            parse_list(optarg, parse_count, dispatch->groups, 3);
        else if (name == 'p')
            dispatch->push_count = parse_list(optarg, parse_word, dispatch->push, MAX_PUSH_WORDS);
        else if (name == 's')
            parse_constants(optarg, dispatch);
        else if (name == 'm')
            dispatch->buffer_size = (VkDeviceSize)parse_count(optarg) << 20;
        else if (name == 'c')
            options.compiles = parse_count(optarg);
        else if (name == 'r')
            options.runs = parse_count(optarg);
        else if (name == 'b')
            options.batch = parse_count(optarg);
        else if (name == 'l')
            options.lock = optarg;
        else if (name == 'h')
            exit(fputs(USAGE, stdout) == EOF);
        else
            FAIL("see --help");
    }
    if (optind == argc)
        FAIL("no module given; see --help");
    return options;
}

/* The lock is released when the process ends. */
static void wait_for_lock(const char *path)
{
    int file = open(path, O_RDONLY | O_CREAT, 0666);
    if (file < 0 || flock(file, LOCK_EX) != 0)
        err(EXIT_FAILURE, "%s", path);
}

static double now_ms(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

/* Each round starts with another variant. None stays alive, or the driver could reuse it. */
static void time_compiles(const Workload *workload, Variant *variants, size_t count,
                          uint32_t rounds)
{
    for (uint32_t round = 0; round < rounds; round++) {
        for (size_t turn = 0; turn < count; turn++) {
            Variant *variant = &variants[(round + turn) % count];
            double start = now_ms();
            VkPipeline pipeline = compile(workload, &variant->shader);
            variant->compile_ms[round] = now_ms() - start;
            vkDestroyPipeline(workload->device.handle, pipeline, nullptr);
        }
    }
}

static void time_runs(const Workload *workload, Variant *variants, size_t count,
                      const Options *options)
{
    /* An idle GPU takes a while to raise its clock. */
    enum { WARM_UP_MS = 200 };
    for (double start = now_ms(); now_ms() - start < WARM_UP_MS;)
        time_dispatches(workload, variants[0].pipeline, options->batch);
    for (uint32_t round = 0; round < options->runs; round++) {
        for (size_t turn = 0; turn < count; turn++) {
            Variant *variant = &variants[(round + turn) % count];
            variant->run_us[round] = time_dispatches(workload, variant->pipeline, options->batch);
        }
    }
}

/* Tells rounding from a wrong result where checksums differ. */
static double largest_difference(const uint32_t *expected, const uint32_t *actual, size_t count)
{
    double difference = 0, magnitude = 0;
    for (size_t i = 0; i < count; i++) {
        if (expected[i] == actual[i])
            continue;
        float a, b;
        memcpy(&a, &expected[i], sizeof a);
        memcpy(&b, &actual[i], sizeof b);
        if (!isfinite(a) || !isfinite(b))
            return INFINITY;
        difference = fmax(difference, fabs((double)a - b));
        magnitude = fmax(magnitude, fmaxf(fabsf(a), fabsf(b)));
    }
    return difference > 0 ? difference / magnitude : 0;
}

static void compare_results(const Workload *workload, Variant *variants, size_t count)
{
    uint32_t *first = allocate(workload->word_count, sizeof *first);
    for (size_t i = 0; i < count; i++) {
        variants[i].outcome = run_once(workload, variants[i].pipeline);
        if (i == 0)
            memcpy(first, workload->staged, workload->word_count * sizeof *first);
        variants[i].difference = largest_difference(first, workload->staged, workload->word_count);
    }
    free(first);
}

static int compare_times(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void print_median_and_spread(double *times, uint32_t count)
{
    qsort(times, count, sizeof *times, compare_times);
    printf("\t%.2f\t%.2f", (times[(count - 1) / 2] + times[count / 2]) / 2,
           times[count - 1 - count / 4] - times[count / 4]);
}

static void print_report(const Device *device, Variant *variants, size_t count,
                         const Options *options)
{
    printf("# %s, %s %s\n", device->properties.deviceName, device->driver.driverName,
           device->driver.driverInfo);
    puts("module\trun_us\tspread\tcompile_ms\tspread\tfirst_compile_"
         "ms\tchanged\tchecksum\tdifference");
    for (Variant *variant = variants; variant < variants + count; variant++) {
        double first_compile = variant->compile_ms[0];
        fputs(variant->shader.path, stdout);
        print_median_and_spread(variant->run_us, options->runs);
        print_median_and_spread(variant->compile_ms, options->compiles);
        printf("\t%.2f\t%zu\t%016" PRIx64 "\t%.2g\n", first_compile, variant->outcome.changed_words,
               variant->outcome.checksum, variant->difference);
    }
}

int main(int argc, char **argv)
{
    Options options = parse_options(argc, argv);
    size_t count = argc - optind;
    Variant *variants = allocate(count, sizeof *variants);
    for (size_t i = 0; i < count; i++) {
        variants[i].shader = read_shader(argv[optind + i], &options.dispatch.bindings);
        variants[i].compile_ms = allocate(options.compiles, sizeof(double));
        variants[i].run_us = allocate(options.runs, sizeof(double));
    }
    Workload workload = create_workload(&options.dispatch);
    time_compiles(&workload, variants, count, options.compiles);
    for (size_t i = 0; i < count; i++)
        variants[i].pipeline = compile(&workload, &variants[i].shader);
    if (options.lock)
        wait_for_lock(options.lock);
    compare_results(&workload, variants, count);
    time_runs(&workload, variants, count, &options);
    print_report(&workload.device, variants, count, &options);
    for (size_t i = 0; i < count; i++) {
        free(variants[i].shader.words);
        free(variants[i].compile_ms);
        free(variants[i].run_us);
    }
    free(variants);
    return EXIT_SUCCESS;
}
