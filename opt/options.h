/* What the flags have asked for, and the table that reads them. */
#ifndef OPT_OPTIONS_H
#define OPT_OPTIONS_H

#include "opt/spvopt.h"
#include "passes/passes.h"

typedef struct Options Options;
typedef struct Flag Flag;

/* Switches, as bits of Options.switches. */
enum {
    SKIP_VALIDATION = 1 << 0,
    VALIDATE_AFTER_ALL = 1 << 1,
    PRINT_ALL = 1 << 2,
    TIME_REPORT = 1 << 3,
    PRESERVE_INTERFACE = 1 << 4,
    PRESERVE_BINDINGS = 1 << 5,
    PRESERVE_SPEC_CONSTANTS = 1 << 6,
    BEFORE_HLSL_LEGALIZATION = 1 << 7,
    RELAX_LOGICAL_POINTER = 1 << 8,
    RELAX_BLOCK_LAYOUT = 1 << 9,
    RELAX_STRUCT_STORE = 1 << 10,
    SCALAR_BLOCK_LAYOUT = 1 << 11,
    WORKGROUP_SCALAR_BLOCK_LAYOUT = 1 << 12,
    SKIP_BLOCK_LAYOUT = 1 << 13,
};

typedef struct {
    uint32_t set, binding;
} Binding;

typedef struct {
    char *old_name, *new_name;
} Renaming;

typedef struct {
    void *bytes; /* From malloc; NULL if there is no such neighbour. */
    size_t size;
} Neighbour;

typedef enum { LANGUAGE_NONE, LANGUAGE_HLSL, LANGUAGE_MSL, LANGUAGE_GLSL } Language;

struct Options {
    IrArena *arena;
    IR_VECTOR(const Flag *) steps;
    unsigned switches;
    int environment; /* An spv_target_env. */
    IR_VECTOR(Binding) push_constant_buffers;
    uint64_t max_push_constant_size;
    IR_VECTOR(const char *) entry_points;
    IR_VECTOR(Renaming) renamings;
    bool splits;
    Neighbour neighbours[SPVOPT_NEXT_STAGE + 1];
    Language language;
    enum { REPORT_NONE, REPORT_JSON, REPORT_TEXT } report;
};

/* Traits of a step. */
enum {
    LEGALIZES = 1 << 0,      /* Its result is held to SPIR-V's rules in full. */
    IGNORES_BODIES = 1 << 1, /* It works on functions that have not been verified. */
};

/* A flag adds a step, reads an argument, or else sets the switch in `bits`. */
struct Flag {
    spvopt_flag_info info;
    void (*step)(IrModule *module, const Options *options, unsigned features);
    void (*read)(Options *options, const char *argument);
    unsigned bits; /* The switch, or the step's features. */
    unsigned traits;
};

void options_start(Options *options, IrArena *arena);
/* Raises the arena's failure for a flag that it cannot take. */
void options_add_flag(Options *options, const char *flag);
PassPreserve options_preserve(const Options *options);

#endif
