/* Runs a generated shader on lavapipe, with the buffers that world.py declares. */
#ifndef TOOLS_RANDOM_DEVICE_H
#define TOOLS_RANDOM_DEVICE_H

#include "opt/spvopt.h"

enum { INVOCATIONS = 4, BUFFER_WORDS = 512, BUFFERS = 4 };

/* The output, the input, the records, and the buffer behind both aliased bindings. */
typedef struct {
    uint32_t words[BUFFERS * BUFFER_WORDS];
} Memory;

enum { SPECIALIZATION_IDS = 4 };
/* By id. Every run sets them. */
extern const uint32_t SPECIALIZED_VALUES[SPECIALIZATION_IDS];

void start_device(void);

/* Runs a compute shader as one workgroup, and a fragment shader on one row of pixels. */
Memory execute(spvopt_module shader);
/* Only makes the pipeline. */
void compile(spvopt_module shader);

/* Valid until the next call. Ends the process on an error in the text. */
spvopt_module assemble_text(const char *environment, const char *text, size_t size);

#endif
