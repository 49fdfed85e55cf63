/* Instructions, and the blocks and functions that hold them. All live in the module's arena.
 *
 * There are no use lists: a replaced value forwards to its replacement, and ir_arg follows it. */
#ifndef IR_INST_H
#define IR_INST_H

#include "ir/arena.h"
#include "ir/grammar.h"

typedef struct IrInst IrInst;
typedef struct IrNote IrNote;
typedef struct IrUseLists IrUseLists;
typedef struct IrBlock IrBlock;
typedef struct IrFunction IrFunction;
typedef IR_VECTOR(IrInst *) IrInstVector;
typedef IR_VECTOR(IrBlock *) IrBlockVector;
typedef IR_VECTOR(IrFunction *) IrFunctionVector;

/* Operands are SPIR-V's, after the result. A string or a case of a switch is one operand. A phi
 * names an incoming edge by its terminator, so splitting and merging blocks leaves phis alone. */
typedef union {
    IrInst *ref;
    uint64_t word;
    const char *text;
} IrOperand;

enum {
    /* Decorations that no copy may lose. */
    IR_NON_UNIFORM = 1 << 0,
    IR_RELAXED = 1 << 1,
    IR_NO_CONTRACTION = 1 << 2,
    IR_DECORATED = 1 << 3, /* It has other decorations, among its notes. */
    /* An access, variable or type that is volatile or coherent, in whole or in part. */
    IR_ORDERED = 1 << 4,
    /* Global variables. */
    IR_READ_ONLY = 1 << 5, /* Nothing changes it while the shader runs. */
    IR_RESTRICT = 1 << 6,
    /* Types, about themselves and their members. */
    IR_HOLDS_HANDLE = 1 << 7,  /* An image, sampler or acceleration structure. */
    IR_HOLDS_POINTER = 1 << 8, /* A logical pointer. */
    IR_HOLDS_STATE = 1 << 9,   /* A ray query or the like, which is never a value. */
    IR_LAID_OUT = 1 << 10,
    IR_BUFFER_BLOCK = 1 << 11,
    IR_STORAGE_ONLY = 1 << 12,   /* The module may load, store and convert it, but no more. */
    IR_REFERS_FORWARD = 1 << 13, /* Debug information that names something after it. */
    IR_HOLDS_ADDRESS = 1 << 14,  /* A type with a pointer of any kind. */
    IR_OPAQUE = IR_HOLDS_HANDLE | IR_HOLDS_POINTER,
};

struct IrInst {
    uint16_t op, flags, count;
    uint16_t id_mask; /* Which operands are references; the top two bits repeat. */
    IrOperand *args;
    IrInst *type;   /* Never null: ir_no_type if there is none. For IR_FORWARD, the replacement. */
    IrBlock *block; /* Null once removed. */
    IrInst *prev, *next;
    IrNote *notes;     /* Names and decorations; copies share the list. */
    uint32_t location; /* An index into the module's locations. */
    uint32_t id;       /* Unique. Declarations keep the input's; values are numbered by age. */
    uint8_t text_mask; /* Which operands are strings. */
    uint8_t rank;      /* Of a variable among its kind, to spread them over alias classes. */
    /* So that folding is not tried again in vain. Neither is needed for a right result. */
    uint8_t folds_tried; /* Since its operands last changed. */
    bool is_fresh;       /* Replaced, or new or changed when last simplified: its users may fold. */
    /* The running pass owns the union, which is valid while `stamp` is the one that it drew. */
    uint32_t stamp;
    union {
        void *data;
        IrInst *map;
        uint64_t number;
    };
};
static_assert(sizeof(IrInst) <= 80, "most of a module's memory is instructions");

/* A basic block, or one of the plain lists: a section of the module, parameters or variables. */
struct IrBlock {
    union {
        IrInst label;
        /* A label is in no list, so its links are free. */
        struct {
            char before_links[offsetof(IrInst, prev)];
            IrInst *last, *first;
        };
    };
    IrFunction *function; /* Null for a section. */
    IrBlock *merge, *continue_target;
    IrInst *control; /* A merge instruction with its hints, which blocks may share; or null. */

    /* The rest is set by ir_update_cfg. */
    IrInst **edges; /* The terminators that lead here, in the order of each phi's operands. */
    uint32_t edge_count, edge_capacity;
    uint32_t order, visit;
    uint32_t tree_index, tree_size; /* The place in a preorder walk of the dominator tree. */
    IrBlock *dominator;
    IrBlock *header; /* Of the innermost construct around it, not counting its own. */
    IrBlock *loop;   /* The innermost loop's header, which may be the block itself. */
    IrBlock *breaks; /* The header of the innermost loop or switch, not counting its own. */
    IrBlock *merge_of, *continue_of;
    IrInst *first_edges[2]; /* Where `edges` points until they are too few. */
    uint16_t depth;         /* Constructs around it. */
    bool is_dead;           /* Never reached, and kept empty because a header names it. */
    bool in_continue;       /* Of any loop. */
    bool has_exits;         /* Its construct holds branches that are only legal inside it. */
};

static_assert(offsetof(IrBlock, first) == offsetof(IrInst, next));

typedef enum {
    IR_CFG_AS_READ,
    IR_CFG_CURRENT,
    IR_CFG_LISTED, /* The analysis is stale, but the list of blocks and the phis are right. */
    IR_CFG_STALE,
} IrCfgState;

struct IrFunction {
    IrInst inst;
    IrBlock parameters, variables;
    IrBlock *entry;       /* Null for an imported function. */
    IrBlockVector blocks; /* In structured order. New blocks join at the next ir_update_cfg. */
    IrCfgState cfg;
    bool is_unstructured;
    bool is_leaf;                    /* It is known to use no function. */
    uint32_t value_count;            /* As last counted, to size tables. */
    IrFunctionVector source_callees; /* As the input had them, for messages. */
    /* Notes that only a snapshot has. */
    IrInstVector variable_users; /* For pass_may_promote. */
    uint32_t dependents_stamp;   /* For pass_simplify. */
    /* Kept by ir/uses.c. */
    IrUseLists *uses;
    uint32_t uses_stamp, search;
    /* Set by ir_call_order. */
    IrInstVector calls;
    uint32_t use_count;
    bool is_root;                    /* Something other than a call uses it. */
    bool is_recursive;               /* True of at least one function in each cycle of calls. */
    bool needs_inlining, is_visited; /* The inliner's own. */
};

extern IrInst ir_no_type;

static inline unsigned ir_effects(const IrInst *inst)
{
    return ir_opcode_effects[inst->op];
}

static inline bool ir_mask_has_ref(unsigned id_mask, unsigned index)
{
    if (IR_RARELY(index >= 16))
        index = 14 + (index & 1);
    return id_mask >> index & 1;
}

static inline bool ir_is_ref(const IrInst *inst, unsigned index)
{
    return ir_mask_has_ref(inst->id_mask, index);
}

static inline IrInst *ir_resolve(IrInst *value)
{
    while (IR_RARELY(value->op == IR_FORWARD))
        value = value->type;
    return value;
}

static inline IrInst *ir_arg(const IrInst *inst, unsigned index)
{
    IrInst *value = inst->args[index].ref;
    if (IR_RARELY(value->op == IR_FORWARD)) {
        inst->args[index].ref = value = ir_resolve(value);
        ((IrInst *)inst)->folds_tried = 0;
    }
    return value;
}

static inline void ir_set_arg(IrInst *inst, unsigned index, IrInst *value)
{
    inst->args[index].ref = value;
    inst->folds_tried = 0;
}

static inline uint32_t ir_word(const IrInst *inst, unsigned index)
{
    return (uint32_t)inst->args[index].word;
}

static inline IrBlock *ir_target(const IrInst *terminator, unsigned index)
{
    return (IrBlock *)terminator->args[index].ref;
}

static inline IrFunction *ir_callee(const IrInst *call)
{
    return (IrFunction *)call->args[0].ref;
}

static inline bool ir_is_global(const IrInst *inst)
{
    return !inst->block || !inst->block->function;
}

static inline bool ir_is_chain(const IrInst *inst)
{
    return inst->op == SpvOpAccessChain || inst->op == SpvOpInBoundsAccessChain;
}

/* A shuffle, construct, extract or insert. */
static inline bool ir_moves_members(const IrInst *inst)
{
    return inst->op >= SpvOpVectorShuffle && inst->op <= SpvOpCompositeInsert;
}

/* An extended instruction whose first operand is its set; those of GLSL.std.450 have none. */
static inline bool ir_names_a_set(const IrInst *inst)
{
    return inst->op == IR_DEBUG || inst->op == SpvOpExtInst ||
           inst->op == IR_OP_EXT_INST_WITH_FORWARD_REFS;
}

static inline bool ir_is_non_semantic_set(const IrInst *import)
{
    return !strncmp(import->args[0].text, "NonSemantic.", strlen("NonSemantic."));
}

static inline bool ir_is_interpolation(const IrInst *inst)
{
    return inst->op >= IR_GLSL(InterpolateAtCentroid) && inst->op <= IR_GLSL(InterpolateAtOffset);
}

/* Besides calls, a few instructions take a function to run. */
static inline bool ir_may_use_functions(const IrInst *inst)
{
    return !(ir_effects(inst) & IR_NO_WRITE) && inst->op != SpvOpStore;
}

/* Of a load, a store or an access chain. */
static inline IrInst *ir_pointer(const IrInst *access)
{
    return ir_arg(access, 0);
}

static inline IrInst *ir_store_value(const IrInst *store)
{
    return ir_arg(store, 1);
}

static inline IrInst *ir_initializer(const IrInst *variable)
{
    return variable->count > 1 ? ir_arg(variable, 1) : nullptr;
}

/* Of a branch, a switch or a select. */
static inline IrInst *ir_condition(const IrInst *inst)
{
    return ir_arg(inst, 0);
}

static inline unsigned ir_phi_count(const IrInst *phi)
{
    return phi->count / 2;
}

static inline IrInst *ir_phi_value(const IrInst *phi, unsigned index)
{
    return ir_arg(phi, 2 * index);
}

static inline IrInst *ir_phi_edge(const IrInst *phi, unsigned index)
{
    return ir_arg(phi, 2 * index + 1);
}

/* The targets of a terminator are the operands from first to end, a step apart. */
static inline unsigned ir_targets_first(const IrInst *terminator)
{
    return terminator->op != SpvOpBranch;
}

static inline unsigned ir_targets_end(const IrInst *terminator)
{
    if (terminator->op == SpvOpBranchConditional)
        return 3;
    return terminator->op == SpvOpBranch || terminator->op == SpvOpSwitch ? terminator->count : 0;
}

static inline unsigned ir_targets_step(const IrInst *terminator)
{
    return terminator->op == SpvOpSwitch ? 2 : 1;
}

/* The operands before this one are no targets. */
static inline unsigned ir_values_end(const IrInst *inst)
{
    bool branches = inst->op >= SpvOpBranch && inst->op <= SpvOpSwitch;
    return branches ? ir_targets_first(inst) : inst->count;
}

#define ir_foreach(vector, item)                                                                   \
    for (typeof(*(vector).items) item, *item##_at = (vector).items;                                \
         item##_at && item##_at < (vector).items + (vector).count && (item = *item##_at, true);    \
         item##_at++)

/* A large function does not fit the caches, and its blocks lie in no order that hardware could
 * guess. So a walk asks for a block well ahead, and for the code of one that has arrived. */
enum { IR_LOOKAHEAD = 4, IR_CACHED_BLOCKS = 512 };

static inline void ir_fetch_ahead(const IrBlock *far, const IrBlock *near)
{
    __builtin_prefetch(&far->first);
    __builtin_prefetch(&far->order);
    __builtin_prefetch(&far->continue_of);
    __builtin_prefetch(near->first);
    __builtin_prefetch(near->last);
}

static inline bool ir_has_block(const IrBlockVector *blocks, uint32_t index)
{
    if (IR_RARELY(blocks->count > IR_CACHED_BLOCKS) && index + 2 * IR_LOOKAHEAD < blocks->count)
        ir_fetch_ahead(blocks->items[index + 2 * IR_LOOKAHEAD],
                       blocks->items[index + IR_LOOKAHEAD]);
    return index < blocks->count;
}

#define ir_foreach_block(function, block)                                                          \
    for (IrBlock * block, **block##_at = (function)->blocks.items;                                 \
         block##_at && ir_has_block(&(function)->blocks, block##_at - (function)->blocks.items) && \
         (block = *block##_at, true);                                                              \
         block##_at++)

/* The body may remove or move `inst`, and insert before it. */
#define ir_foreach_inst(list, inst)                                                                \
    for (IrInst *inst = (list)->first, *inst##_next; inst && (inst##_next = inst->next, true);     \
         inst = inst##_next)

#define ir_foreach_phi(list, inst)                                                                 \
    for (IrInst *inst = (list)->first, *inst##_next;                                               \
         inst && inst->op == SpvOpPhi && (inst##_next = inst->next, true); inst = inst##_next)

#define ir_foreach_in_function(function, inst)                                                     \
    ir_foreach_block (function, inst##_block)                                                      \
        ir_foreach_inst (inst##_block, inst)

/* The first operand from `index` on that is a reference; `end` or more if there is none. Stepping
 * over literals without a branch saves a mispredicted one. */
static IR_INLINE unsigned ir_next_ref(unsigned id_mask, unsigned index, unsigned end)
{
    if (IR_RARELY(end > 16)) {
        while (index < end && !ir_mask_has_ref(id_mask, index))
            index++;
        return index;
    }
    return index + __builtin_ctz((id_mask | 1U << 31) >> index);
}

#define ir_foreach_id_before(inst, end, index)                                                     \
    for (unsigned index = 0; (index = ir_next_ref((inst)->id_mask, index, end)) < (end); index++)

#define ir_foreach_id(inst, index) ir_foreach_id_before (inst, (inst)->count, index)

#define ir_foreach_target(terminator, index)                                                       \
    for (unsigned index = ir_targets_first(terminator), index##_end = ir_targets_end(terminator);  \
         index < index##_end; index += ir_targets_step(terminator))

/* Inserts at the end of the list if `before` is null. */
static inline void ir_insert(IrBlock *list, IrInst *before, IrInst *inst)
{
    inst->block = list;
    inst->next = before;
    inst->prev = before ? before->prev : list->last;
    *(inst->prev ? &inst->prev->next : &list->first) = inst;
    *(before ? &before->prev : &list->last) = inst;
}

static inline void ir_remove(IrInst *inst)
{
    *(inst->prev ? &inst->prev->next : &inst->block->first) = inst->next;
    *(inst->next ? &inst->next->prev : &inst->block->last) = inst->prev;
    inst->block = nullptr;
}

static inline void ir_move(IrBlock *list, IrInst *before, IrInst *inst)
{
    ir_remove(inst);
    ir_insert(list, before, inst);
}

/* Removes `inst`; its users see `value`, which inherits NonUniform unless it is a declaration. */
static inline void ir_replace(IrInst *inst, IrInst *value)
{
    if (inst->flags & IR_NON_UNIFORM && !ir_is_global(value) && value->op != SpvOpVariable)
        value->flags |= IR_NON_UNIFORM;
    if (inst->block)
        ir_remove(inst);
    inst->op = IR_FORWARD;
    inst->is_fresh = true;
    inst->type = value;
}

#endif
