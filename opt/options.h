/* What the flags have asked for, and the table that reads them. */
#ifndef OPT_OPTIONS_H
#define OPT_OPTIONS_H

#include "ir/snapshot.h"
#include "opt/spvopt.h"
#include "passes/descriptors/descriptors.h"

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

typedef PassBinding Binding;

/* A value for the specialization constant with this name, or if there is none, with this id. */
typedef struct {
    const char *name;
    uint32_t id;
    const char *text; /* If null, the value is `bits`. */
    uint64_t bits;
    size_t size;
} SpecValue;
typedef IR_VECTOR(SpecValue) SpecValues;

/* What follows the name of a step. Each flag uses the members that it needs. */
typedef struct {
    uint32_t number, second_number;
    double share;
    IR_VECTOR(Binding) bindings;
    SpecValues values;
    IR_VECTOR(uint32_t) locations;
} Argument;

typedef struct {
    const Flag *flag;
    Argument argument;
} Step;

typedef struct {
    char *old_name, *new_name;
} Renaming;

typedef struct {
    void *bytes; /* From the arenas' heap; null if there is no such neighbour. */
    size_t size;
} Neighbour;

typedef enum { LANGUAGE_NONE, LANGUAGE_HLSL, LANGUAGE_MSL, LANGUAGE_GLSL } Language;

struct Options {
    IrArena *arena;
    IR_VECTOR(Step) steps;
    unsigned switches;
    int environment; /* An spv_target_env. */
    uint32_t max_id_bound;
    unsigned warned; /* The bits of the flags that were accepted but are not performed. */
    IR_VECTOR(Binding) push_constant_buffers;
    uint64_t max_push_constant_size;
    IR_VECTOR(const char *) entry_points;
    IR_VECTOR(Renaming) renamings;
    bool splits;
    const IrSnapshot *snapshot; /* Of the input, if spvopt_prepare wrote that. */
    Neighbour neighbours[SPVOPT_NEXT_STAGE + 1];
    Language language;
    enum { REPORT_NONE, REPORT_JSON, REPORT_TEXT } report;
};

/* Traits of a step. */
enum {
    LEGALIZES = 1 << 0,      /* Its result is held to SPIR-V's rules in full. */
    IGNORES_BODIES = 1 << 1, /* It works on functions that have not been verified. */
    SETTLES = 1 << 2,        /* Run again on its own result, it would find nothing. */
    MOVES_HANDLES = 1 << 3,  /* It may part a handle from the block of its users. */
    MAY_WAIT = 1 << 4,       /* It serves as well after -O as before. */
    COUNTS_EDITS = 1 << 5,   /* It changes nothing without adding to the module's `edits`. */
    TAKES_OUTLINES = 1 << 6 | IGNORES_BODIES, /* See ir/outline.h. */
};

/* A flag adds a step, reads an option, or else sets the switch in `bits`. */
struct Flag {
    spvopt_flag_info info;
    /* A step has one of these. */
    void (*step)(IrModule *module, const Options *options, unsigned features);
    void (*step_with)(IrModule *module, const Options *options, const Argument *argument);
    void (*module_pass)(IrModule *module);
    void (*function_pass)(IrModule *module, IrFunction *function);

    /* It changes nothing in a module that has none of these opcodes, if any is given. */
    uint16_t needs[3];
    /* If false, the step is left out. The module may not be verified, and may have been read only
     * up to its first OpFunction. */
    bool (*may_apply)(const IrModule *module);

    Argument (*parse)(IrArena *arena, const char *name, const char *text);
    const char *default_text; /* Makes the argument optional. */
    /* Checks the argument against the input, before any step has removed what it names. */
    Argument (*bind)(IrModule *module, Argument argument);

    void (*read)(Options *options, const char *argument);
    unsigned bits; /* The switch, or the step's features. */
    unsigned traits;
    enum { IS_PERFORMED, IS_IGNORED, IS_REFUSED } support;
};

/* Returns null past the last one. */
const Flag *flag_at(size_t index);

/* Removing all that is dead includes removing some of it. */
bool flag_includes(const Flag *flag, const Flag *other);

void options_start(Options *options, IrArena *arena);
/* Returns a warning, or null. Raises the arena's failure for a flag that it cannot take. */
const char *options_add_flag(Options *options, const char *text);
bool options_end_with(const Options *options, void (*pass)(IrModule *module));
PassPreserve options_preserve(const Options *options);

#endif
