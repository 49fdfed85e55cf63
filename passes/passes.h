/* The transformations. Each opens its file with what it does.
 *
 * A pass takes a verified module. One that returns bool says whether it made progress. */
#ifndef PASSES_PASSES_H
#define PASSES_PASSES_H

#include "ir/builder.h"
#include "ir/uses.h"

/* What the application may rely on, used or not. */
typedef struct {
    bool interface, bindings, spec_constants;
    bool inputs; /* The unused ones that an entry point lists; `interface` includes them. */
} PassPreserve;

/* On one function. */

enum {
    PASS_FOLD_BRANCHES = 1 << 5, /* The lower bits are the builder's IR_FOLD_... */
    PASS_MERGE_VALUES = 1 << 6,
    PASS_FORWARD_LOADS = 1 << 7,
    PASS_SIMPLIFY_ALL = (1 << 8) - 1,
    PASS_MERGE_IN_BLOCK = 1 << 8, /* Limits the last two to what lies in one block. */
    PASS_FORWARD_ONLY_LOCALS = 1 << 9,
    PASS_FOLD_CONDITIONS = 1 << 10, /* Computes the constants that decide a branch. */
};

/* With these notes, the next run visits only what the specialization constants reach. It must have
 * the same features, which have been tried on the function, and neither merge nor forward. */
void pass_note_dependents(IrModule *module, IrFunction *function, unsigned features);

/* Returns whether a second run may find more. */
bool pass_simplify(IrModule *module, IrFunction *function, unsigned features);

enum {
    PASS_SPLIT_VARIABLES = 1 << 0,
    PASS_PROMOTE_WITHOUT_PHIS = 1 << 1,
    PASS_MAKE_PHIS = 1 << 2, /* Includes the one before. */
    PASS_PROMOTE_ALL = (1 << 3) - 1,
    PASS_FORWARD_COPIES = 1 << 3, /* Before the others. */
};
bool pass_promote(IrModule *module, IrFunction *function, unsigned features);
/* With these notes, and only folding since, the question below needs no walk over the code. */
void pass_note_variable_users(IrModule *module, IrFunction *function);
/* False if each local variable that is still in use has a run-time index. */
bool pass_may_promote(IrModule *module, IrFunction *function);
bool pass_narrow_loads(IrModule *module, IrFunction *function);
/* Narrows where the members that are used are less than this share of all. */
bool pass_narrow_loads_below(IrModule *module, IrFunction *function, double share);
/* Splits only composites of at most so many members. */
bool pass_split_variables(IrModule *module, IrFunction *function, uint32_t max_members);

/* The first two goals take the loops that are smaller unrolled. */
typedef enum {
    PASS_UNROLL_FOR_SIZE,
    PASS_UNROLL_HINTED,
    PASS_UNROLL_FOR_LEGALITY,
    PASS_UNROLL_ONLY_HINTED
} PassUnrollGoal;
/* For PASS_UNROLL_HINTED, a long loop may be unrolled only in part, so that its copies need not all
 * exist before they fold. Another run goes on with it. */
typedef enum { PASS_NOT_UNROLLED, PASS_UNROLLED, PASS_PARTLY_UNROLLED } PassUnrolling;
PassUnrolling pass_unroll(IrModule *module, IrFunction *function, PassUnrollGoal goal);

/* Returns whether it left more to simplify. */
bool pass_prune(IrModule *module, IrFunction *function);
/* If it is the only function, Private and Workgroup variables count as its own, and `uses` may
 * learn what it needs. Joining blocks leaves that true. */
void pass_prune_with_globals(IrUses uses, IrFunction *function);
/* Keeps all variables, accesses and control flow. */
bool pass_prune_values(IrModule *module, IrFunction *function);

enum { PASS_JOIN_BLOCKS = 1 << 0, PASS_MAKE_SELECTS = 1 << 1, PASS_FLATTEN_ALL = (1 << 2) - 1 };
/* Returns whether it left more to simplify. */
bool pass_flatten(IrModule *module, IrFunction *function, unsigned features);

/* The passes that a recipe runs on a function after a larger step has changed it. */
typedef void PassTidy(IrModule *module, IrFunction *function, const void *context);

/* Lets promotion see through copies of memory and through pointers to local images. */
void pass_expose_accesses(IrModule *module, IrFunction *function);

/* Restores SPIR-V's rules on handles and pointers in a function that has been tidied, or fails. */
void pass_legalize(IrModule *module, IrFunction *function, PassTidy *tidy, const void *context);

/* On the module. */

void pass_legalize_declarations(IrModule *module);

typedef enum {
    PASS_INLINE_FOR_LEGALITY,
    PASS_INLINE_FOR_SIZE,
    PASS_INLINE_ALL,
    PASS_INLINE_OPAQUE
} PassInlineGoal;

/* `tidy` runs on each function that is about to be copied several times. */
void pass_inline(IrModule *module, PassInlineGoal goal, PassTidy *tidy, const void *context);

/* For the functions with at least so many calls. */
void pass_arguments_by_value(IrModule *module, uint32_t min_calls);
bool pass_trim_signatures(IrModule *module);
void pass_merge_functions(IrModule *module);
bool has_variable_in(const IrModule *module, uint32_t storage);
bool has_private_or_shared_memory(const IrModule *module);
/* The Private and Workgroup variables that code can reach only by naming them. It lies in the
 * scratch arena. */
IrInstVector find_own_globals(IrModule *module);
bool pass_localize_globals(IrModule *module);
bool pass_forward_constant_globals(IrModule *module);

enum {
    PASS_SWEEP_FUNCTIONS = 1 << 0,
    PASS_SWEEP_VARIABLES = 1 << 1,
    PASS_SWEEP_TYPES = 1 << 2,
    PASS_SWEEP_CONSTANTS = 1 << 3,
    PASS_SWEEP_DECLARATIONS = PASS_SWEEP_TYPES | PASS_SWEEP_CONSTANTS,
    PASS_SWEEP_INTERFACES = 1 << 4, /* Trims them first. */
    PASS_SWEEP_ALL = (1 << 5) - 1,
    PASS_SWEEP_ONLY_PRIVATE = 1 << 5, /* Limits the variables. */
};
void pass_sweep(IrModule *module, unsigned features, PassPreserve preserve);
void pass_sweep_by(IrUses uses, unsigned features, PassPreserve preserve);

void pass_trim_interfaces(IrModule *module, PassPreserve preserve);
/* The lists of uses stay in the scratch arena, for the caller. */
void pass_trim_interfaces_by(IrUses uses, PassPreserve preserve);
void pass_trim_capabilities(IrModule *module);
/* Only those that DXC declares whether or not they are used. */
void pass_trim_speculative_capabilities(IrModule *module);
void pass_strip_debug(IrModule *module);
void pass_strip_non_semantic(IrModule *module);
/* Unless the module still imports a non-semantic set. */
void pass_drop_non_semantic_extensions(IrModule *module);

/* Adds the uniform buffers at that binding to `buffers`, or fails with a list of the candidates. */
void pass_find_uniform_buffers(IrModule *module, uint32_t set, uint32_t binding,
                               IrInstVector *buffers);
/* Returns whether the module needs legalizing afterwards. */
bool pass_make_push_constants(IrModule *module, IrInstVector buffers);
/* Up to the last byte in use. Fails unless the block is well formed. */
uint64_t pass_push_constant_size(IrModule *module, const IrInst *variable);
/* Fails unless each entry point uses at most one block, which is well formed and small enough. */
void pass_check_push_constants(IrModule *module, uint64_t max_size);

#endif
