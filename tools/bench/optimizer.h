/* What worker.c needs from the optimizer that it measures. Each worker program links one
 * implementation, so that neither tool's libraries count towards the other's memory. */
#ifndef BENCH_OPTIMIZER_H
#define BENCH_OPTIMIZER_H

#include <stddef.h>
#include <stdint.h>

typedef struct Optimizer Optimizer;

typedef struct {
    const uint32_t *words;
    size_t count;
} Words;

const char *optimizer_version(void);

/* Returns null when memory runs out. */
Optimizer *optimizer_create(void);
void optimizer_destroy(Optimizer *optimizer);

/* Takes the command line's flags, which must outlive the optimizer, and turns validation off. */
bool optimizer_configure(Optimizer *optimizer, char **flags, size_t flag_count);

/* Comes before each run, and is not timed. */
bool optimizer_prepare(Optimizer *optimizer, Words input);

/* The output lasts until the next optimizer_prepare. */
bool optimizer_run(Optimizer *optimizer, Words input, Words *output);

/* Why the last call returned false. */
const char *optimizer_error(const Optimizer *optimizer);

#endif
