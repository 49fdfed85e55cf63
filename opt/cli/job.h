/* The way of one input: read, optimized and written. */
#ifndef OPT_CLI_JOB_H
#define OPT_CLI_JOB_H

#include "opt/cli/files.h"
#include "opt/cli/messages.h"
#include "opt/cli/parts.h"

/* The path of a part, from the job's output and the part's label. */
#define PART_PATH "%s.%s.spv"

typedef struct {
    const char *input;
    const char *output;  /* Null for none. If it splits, the start of each part's path. */
    const char *folder;  /* To be made before writing; may be null. */
    const char *problem; /* If not null, the job only fails with this message. */
    bool splits;

    size_t input_size, output_size;
    Label *labels; /* Of the parts that were written. The owner of the job frees them. */
    size_t label_count;
} Job;

const char *input_name(const char *path);

/* Reads a file, and decodes it if it is hexadecimal text. The caller frees content->bytes, after a
 * failure too. */
bool read_module(const char *path, FileContent *content, Messages *messages);

bool run_job(Job *job, spvopt_optimizer *optimizer, Messages *messages);

#endif
