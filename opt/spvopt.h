/* The C API of spvopt: configure an optimizer with command-line flags, then run it on modules.
 *
 * The library has no global state, never prints and never exits. One thread at a time may use an
 * optimizer; it keeps its memory between runs, so reuse it for many modules. */
#ifndef SPVOPT_H
#define SPVOPT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct spvopt_optimizer spvopt_optimizer;

/* A SPIR-V module in the host's byte order. */
typedef struct {
    const uint32_t *words;
    size_t word_count;
} spvopt_module;

/* Receives warnings, and the text of --print-all and --time-report: whole lines, each ended by a
 * newline. Warnings come as flags are added. */
typedef void spvopt_log_function(void *context, const char *text);

/* Returns NULL when memory runs out. */
spvopt_optimizer *spvopt_create(void);
void spvopt_destroy(spvopt_optimizer *optimizer);

/* `allocate` aligns as malloc does, and returns NULL when memory runs out; the call that needed the
 * memory then fails, and the optimizer stays usable. `release` never gets NULL. The validator is
 * SPIRV-Tools', and uses the C++ heap. */
typedef struct {
    void *(*allocate)(void *context, size_t size);
    void (*release)(void *context, void *memory);
    void *context;
} spvopt_allocator;

/* The allocator is copied, and also serves the optimizer's prepared modules. NULL means malloc. */
spvopt_optimizer *spvopt_create_with_allocator(const spvopt_allocator *allocator);

/* Makes the optimizer as good as new, but keeps its memory. It ends the life of the last result. */
void spvopt_reset(spvopt_optimizer *optimizer);

/* Takes one flag as the command line spells it, such as "-O" or "--target-env=vulkan1.3". Passes
 * run in the order in which they were added; options hold for all of them. */
bool spvopt_add_flag(spvopt_optimizer *optimizer, const char *flag);

void spvopt_set_log(spvopt_optimizer *optimizer, spvopt_log_function *log, void *context);

/* Optimizes a binary module of either byte order and any alignment. The result belongs to the
 * optimizer and lasts until its next run or its destruction. */
bool spvopt_run(spvopt_optimizer *optimizer, const void *bytes, size_t size, spvopt_module *result);

/* One entry point of a library as a module of its own. */
typedef struct {
    const char *name;  /* As the module has it: any bytes, so not fit for a path. */
    const char *stage; /* "vertex", "closest-hit" */
    spvopt_module module;
} spvopt_part;

typedef struct {
    const spvopt_part *items;
    size_t count;
} spvopt_parts;

/* Like spvopt_run, but gives one module for each entry point, in the order of the input. */
bool spvopt_split(spvopt_optimizer *optimizer, const void *bytes, size_t size,
                  spvopt_parts *result);

typedef enum { SPVOPT_PREVIOUS_STAGE, SPVOPT_NEXT_STAGE } spvopt_neighbour;

/* Gives later runs the module of --previous-stage or --next-stage. The bytes are copied, and NULL
 * forgets them. The call ends the life of the last result. */
bool spvopt_set_neighbour(spvopt_optimizer *optimizer, spvopt_neighbour which, const void *bytes,
                          size_t size);

/* A module that is ready to be specialized. It never changes, so threads may share it. */
typedef struct spvopt_prepared spvopt_prepared;

/* These two are laid out like VkSpecializationMapEntry and VkSpecializationInfo. */
typedef struct {
    uint32_t constant_id;
    uint32_t offset;
    size_t size; /* That of the constant's type; 4 for a Boolean. */
} spvopt_map_entry;

typedef struct {
    uint32_t entry_count;
    const spvopt_map_entry *entries;
    size_t data_size;
    const void *data;
} spvopt_specialization;

/* Like spvopt_run, but the result is the caller's, and outlives the optimizer. With -O among the
 * flags, all the work that does not depend on the constants is done here, once. */
bool spvopt_prepare(spvopt_optimizer *optimizer, const void *bytes, size_t size,
                    spvopt_prepared **prepared);
void spvopt_prepared_destroy(spvopt_prepared *prepared);

/* Does what --specialize does, and runs no other pass. Each thread brings its own optimizer, for
 * its memory and its options; --skip-validation saves most of the time. The result lasts as that
 * of spvopt_run does. A constant that the input to spvopt_prepare lacked is an error. */
bool spvopt_specialize(spvopt_optimizer *optimizer, const spvopt_prepared *prepared,
                       const spvopt_specialization *specialization, spvopt_module *result);

/* Passes that have no flag. They take their place among those of spvopt_add_flag. */

/* Gives each element of an input or output array, and each column of a matrix, its own variable. */
bool spvopt_add_interface_splitting(spvopt_optimizer *optimizer);
/* Removes the outputs that cover none of these locations. Built-ins stay. */
bool spvopt_add_output_removal(spvopt_optimizer *optimizer, const uint32_t *live_locations,
                               size_t count);
/* Sets the default of a specialization constant by its bits, if the module has that id. */
bool spvopt_add_spec_default(spvopt_optimizer *optimizer, uint32_t constant_id, uint64_t bits);

/* In no order, and a number may come more than once. */
typedef struct {
    const uint32_t *locations, *built_ins;
    size_t location_count, built_in_count;
} spvopt_inputs;

/* The inputs that a module's entry points list. It runs no pass. The result lasts as that of
 * spvopt_run does, and `bytes` may not be such a result. */
bool spvopt_list_inputs(spvopt_optimizer *optimizer, const void *bytes, size_t size,
                        spvopt_inputs *result);

/* The text of --report for the last run, which lasts as long as its result. NULL if the flag was
 * not given or the run failed. */
const char *spvopt_report(const spvopt_optimizer *optimizer);

/* Why the last call on this optimizer returned false. The text has no final newline. */
const char *spvopt_error(const spvopt_optimizer *optimizer);

typedef struct {
    const char *name;     /* "--target-env" */
    const char *argument; /* "ENV" for --target-env=ENV; NULL if the flag takes none */
    const char *help;     /* One or two sentences, not wrapped. */
} spvopt_flag_info;

/* Describes the flags that spvopt_add_flag takes. Returns NULL past the last one. */
const spvopt_flag_info *spvopt_flag(size_t index);

const char *spvopt_version(void);

#ifdef __cplusplus
}
#endif

#endif
