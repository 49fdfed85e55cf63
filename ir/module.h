/* A module in memory: its sections, its functions, and the making of instructions. */
#ifndef IR_MODULE_H
#define IR_MODULE_H

#include "ir/values.h"

typedef enum {
    IR_CAPABILITIES,
    IR_EXTENSIONS,
    IR_IMPORTS,
    IR_MEMORY_MODEL,
    IR_ENTRY_POINTS,
    IR_EXECUTION_MODES,
    IR_SOURCES,
    IR_PROCESSES,
    IR_FIXED,      /* In a snapshot, the types and constants that specializing cannot change. */
    IR_TABLES,     /* The large composites among those, with most of their members. */
    IR_GLOBALS,    /* Types, constants and variables, each after what it refers to. */
    IR_DEBUG_INFO, /* Extended instructions outside functions. */
    IR_EPILOGUE,   /* What follows the functions. */
    IR_SECTION_COUNT,
} IrSection;

typedef IR_VECTOR(uint32_t) IrWords;

/* The operands of OpEntryPoint. */
enum { IR_ENTRY_MODEL, IR_ENTRY_FUNCTION, IR_ENTRY_NAME, IR_ENTRY_INTERFACE };

/* Where an instruction came from. Line and scope instructions exist only here, never in blocks,
 * so they cannot change what a pass does. Any field may be null. */
typedef struct {
    IrInst *line, *debug_line, *debug_scope;
    IrFunction *function;
} IrLocation;

typedef struct {
    IrArena *arena;
    IrArena *scratch; /* A pass releases what it takes from here. */
    uint32_t version, generator;
    IrBlock sections[IR_SECTION_COUNT];
    IrFunctionVector functions;
    IR_VECTOR(IrLocation) locations;
    IrValueTable interned;               /* Undecorated types, constants and undefined values. */
    IrInstVector tables, table_operands; /* In IR_TABLES, and what that names in IR_FIXED. */
    IrInst *glsl_import;
    IrBlock *spare_blocks;
    IrInst *recycled[5], *recycled_labels; /* Lists from ir_recycle; the first by operand count. */
    uint32_t census_stamp;
    uint32_t spare_count, block_count;
    uint32_t next_id, stamp;
    uint32_t size;  /* Instructions made so far, for budgets. Debug information does not count. */
    uint32_t edits; /* So far, by the passes that count them. With none, it is still its input. */
    const uint32_t *input;  /* In the host's byte order. */
    const uint32_t *unread; /* The rest of the input, if the module is an outline (ir/outline.h). */
    uint32_t input_words;
    uint32_t preamble_words;               /* Up to the end of its names and decorations. */
    uint32_t input_id_bound, max_id_bound; /* Writing fails if either module is beyond the limit. */
    bool keeps_ids;                        /* The writer does not renumber. */
    bool is_insufficient;                  /* An outline, for a pass that it was given to. */
    bool is_shader, has_addresses;
    bool has_notes_with_ids;
    bool has_handles;       /* Or had. */
    bool is_repaired;       /* In a way that a validator may not ask for. */
    bool is_for_transpiler; /* Passes avoid forms that HLSL, MSL or GLSL cannot express. */
    bool exact_floats;      /* Only rewrites that keep every bit of a result. */
    bool unusual_rounding;  /* Not even those: rounding or denormals differ from the host's. */
} IrModule;

#define ir_fail(module, ...) ir_raise((module)->arena->failure, __VA_ARGS__)

/* For the reader, which starts the table of interned declarations. */
IrModule *ir_new_module(IrArena *arena, IrArena *scratch);

static IR_INLINE IrInst **ir_interned_slot(IrModule *module, const IrInst *key)
{
    return ir_values_slot_from(&module->interned, key, (uintptr_t)module);
}

/* A pass that takes outlines asks this where it needs more. If false, the run starts again with the
 * whole module. */
static inline bool ir_require_code(IrModule *module)
{
    module->is_insufficient = module->unread;
    return !module->unread;
}

/* Lines or scopes. Each function has one location without either. */
static inline bool ir_may_have_locations(const IrModule *module)
{
    return module->locations.count > 1 + module->functions.count;
}

static inline uint32_t ir_new_stamp(IrModule *module)
{
    return ++module->stamp;
}

/* Takes the first from a list of recycled records. */
static inline IrInst *ir_reuse(IrInst **list, [[maybe_unused]] size_t size)
{
    IrInst *inst = *list;
    ASAN_UNPOISON_MEMORY_REGION(inst, size);
    *list = inst->next;
    return inst;
}

/* An instruction in no list, with unset operands. The grammar says which are references. */
static inline IrInst *ir_new_inst(IrModule *module, unsigned op, IrInst *type, unsigned count)
{
    if (count > IR_MAX_WORD_COUNT)
        ir_fail(module, "an instruction would have more than 65,535 words");
    module->size += op != IR_DEBUG;
    bool reuses = IR_RARELY(count < IR_LENGTH(module->recycled) && module->recycled[count]);
    IrInst *inst = reuses
                       ? ir_reuse(&module->recycled[count], sizeof *inst)
                       : ir_allocate_raw(module->arena, sizeof *inst + count * sizeof(IrOperand));
    IrOperand *args = reuses ? inst->args : (IrOperand *)(inst + 1);
    *inst = (IrInst){.op = op,
                     .count = count,
                     .id_mask = ir_opcode_info(op)->id_mask,
                     .args = args,
                     .type = type,
                     .id = module->next_id++};
    return inst;
}

IrInst *ir_make_inst(IrModule *module, unsigned op, IrInst *type, unsigned count,
                     const IrOperand *args);
/* A copy in no list, with the same operands, notes and location. */
IrInst *ir_copy_inst(IrModule *module, const IrInst *inst);
/* Changes the number of operands, keeping those that remain. */
void ir_resize(IrModule *module, IrInst *inst, unsigned count);
/* Turns `inst` into another instruction with the same result. */
void ir_rewrite(IrModule *module, IrInst *inst, unsigned op, unsigned count, const IrOperand *args);

/* Spells the count and operands that the functions above take: IR_ARGS({a}, {.word = 2}). */
#define IR_ARGS(...)                                                                               \
    IR_LENGTH(((IrOperand[]){__VA_ARGS__})), (IrOperand[])                                         \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }

/* Finds or declares an undecorated type or constant. */
IrInst *ir_intern(IrModule *module, unsigned op, IrInst *type, unsigned count,
                  const IrOperand *args);

IrBlock *ir_new_block(IrModule *module, IrFunction *function);
IrFunction *ir_new_function(IrModule *module);
IrInst *ir_new_variable(IrModule *module, IrFunction *function, IrInst *pointee);

/* Whether the module declares it itself; implied capabilities do not count. */
bool ir_has_capability(const IrModule *module, uint32_t capability);
void ir_add_capability(IrModule *module, uint32_t capability);
bool ir_has_extension(const IrModule *module, const char *name);
void ir_add_extension(IrModule *module, const char *name);
void ir_remove_extension(IrModule *module, const char *name);
/* Call it before making the first instruction of GLSL.std.450. */
void ir_import_glsl(IrModule *module);

void ir_set_interface(IrModule *module, IrInst *entry_point, IrInstVector variables);

static inline IrFunction *ir_entry_function(const IrInst *entry_point)
{
    return (IrFunction *)entry_point->args[IR_ENTRY_FUNCTION].ref;
}

#endif
