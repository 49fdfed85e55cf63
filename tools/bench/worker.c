/* Runs one optimizer in process, without validation, on the modules named on standard input.
 *
 *   WORKER TIME_LIMIT_SECONDS [FLAG...] < PATHS
 *
 * Prints one line when it is ready, then one for each module, with tabs between the fields:
 *
 *   ready  VERSION  PEAK_KIB
 *   ok     CPU_SECONDS  PEAK_KIB  INSTRUCTIONS  BYTES
 *   error  MESSAGE
 *
 * The peak is 0 after the first module: reading it would disturb the next short run.
 * Each line is flushed, so that after a crash the first module without a line is the cause. */
#include "tools/bench/optimizer.h"

#include <limits.h>
#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { HEADER_WORDS = 5 };

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + ((double)now.tv_nsec * 1e-9);
}

static long value_of(const char *line, const char *key)
{
    return strncmp(line, key, strlen(key)) == 0 ? strtol(line + strlen(key), nullptr, 10) : 0;
}

/* Without the pages of the program's own files, which do not grow with the module. Not getrusage:
 * its peak survives exec, so it would include the memory of the parent. */
static long peak_resident_kib(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    if (!status)
        return 0;
    long peak = 0;
    char line[256];
    while (fgets(line, sizeof line, status))
        peak += value_of(line, "VmHWM:") - value_of(line, "RssFile:");
    (void)fclose(status);
    return peak;
}

/* Counts from the first OpFunction on, without OpLine and OpNoLine. */
static size_t count_instructions(Words module)
{
    size_t count = 0;
    bool in_functions = false;
    for (size_t at = HEADER_WORDS; at < module.count;) {
        uint32_t opcode = module.words[at] & SpvOpCodeMask;
        uint32_t length = module.words[at] >> SpvWordCountShift;
        if (length == 0)
            break;
        in_functions |= opcode == SpvOpFunction;
        count += in_functions && opcode != SpvOpLine && opcode != SpvOpNoLine;
        at += length;
    }
    return count;
}

/* The caller frees the words. Returns null if the file cannot be read or ends inside a word. */
static uint32_t *read_words(const char *path, size_t *count)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return nullptr;
    struct stat status;
    uint32_t *words = nullptr;
    if (fstat(fileno(file), &status) == 0 && (size_t)status.st_size % sizeof *words == 0) {
        *count = (size_t)status.st_size / sizeof *words;
        words = malloc((*count + 1) * sizeof *words);
    }
    if (words && fread(words, sizeof *words, *count, file) != *count) {
        free(words);
        words = nullptr;
    }
    (void)fclose(file);
    return words;
}

static void print_error(const char *message)
{
    printf("error\t%.*s\n", (int)strcspn(message, "\n"), message);
}

static void measure_run(Optimizer *optimizer, Words input, bool is_first)
{
    Words output = {};
    bool prepared = optimizer_prepare(optimizer, input);
    double start = cpu_seconds();
    bool succeeded = prepared && optimizer_run(optimizer, input, &output);
    double seconds = cpu_seconds() - start;
    if (!succeeded) {
        print_error(optimizer_error(optimizer));
        return;
    }
    printf("ok\t%.9f\t%ld\t%zu\t%zu\n", seconds, is_first ? peak_resident_kib() : 0,
           count_instructions(output), output.count * sizeof *output.words);
}

static void measure_file(Optimizer *optimizer, const char *path, bool is_first)
{
    size_t count = 0;
    uint32_t *words = read_words(path, &count);
    if (words)
        measure_run(optimizer, (Words){words, count}, is_first);
    else
        print_error("cannot read the file as 32-bit words");
    free(words);
}

static void measure_listed_files(Optimizer *optimizer, unsigned time_limit)
{
    printf("ready\t%s\t%ld\n", optimizer_version(), peak_resident_kib());
    char path[PATH_MAX + 1];
    for (bool is_first = true; fflush(stdout) == 0 && fgets(path, sizeof path, stdin);
         is_first = false) {
        path[strcspn(path, "\n")] = '\0';
        alarm(time_limit);
        measure_file(optimizer, path, is_first);
    }
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_error("usage: WORKER TIME_LIMIT_SECONDS [FLAG...] < PATHS");
        return EXIT_FAILURE;
    }
    Optimizer *optimizer = optimizer_create();
    if (!optimizer) {
        print_error("out of memory");
        return EXIT_FAILURE;
    }
    bool configured = optimizer_configure(optimizer, argv + 2, (size_t)argc - 2);
    if (configured)
        measure_listed_files(optimizer, (unsigned)strtoul(argv[1], nullptr, 10));
    else
        print_error(optimizer_error(optimizer));
    optimizer_destroy(optimizer);
    return configured ? EXIT_SUCCESS : EXIT_FAILURE;
}
