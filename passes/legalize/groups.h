/* Choices that feed one another form a group. Its other inputs are its candidates. */
#ifndef PASSES_LEGALIZE_GROUPS_H
#define PASSES_LEGALIZE_GROUPS_H

#include "passes/legalize/legalize.h"

typedef struct Choice Choice;
typedef IR_VECTOR(Choice *) Choices;

struct Choice {
    IrInst *inst;
    Choice *leader; /* Of its group, by union and find. */
    bool is_used;   /* By something other than a choice. */
    /* If it is the leader. */
    Choices members;
    bool is_needed; /* The module does with it what only a variable pointer can do. */
    /* Set while the group is replaced. */
    uint32_t index;       /* Among the members. */
    uint64_t *candidates; /* The set of those that can reach it. */
    bool is_carried;      /* It may hold a candidate from an earlier iteration of a loop. */
    bool diverges;
    IrInst *pick;
};

typedef struct {
    IrModule *module;
    uint32_t stamp; /* On choices; `data` is the Choice. */
    Choices all;
} Groups;

/* In the scratch arena. */
Groups find_groups(IrModule *module, IrFunction *function);

/* Whether the group that this choice leads may stay as it is. */
bool group_is_legal(const Groups *groups, const Choice *leader);

static inline Choice *choice_of(const Groups *groups, const IrInst *value)
{
    return value->stamp == groups->stamp ? value->data : nullptr;
}

#define foreach_input(choice, index)                                                               \
    for (unsigned index = (choice)->inst->op != SpvOpPhi; index < (choice)->inst->count;           \
         index += 1 + ((choice)->inst->op == SpvOpPhi))

#endif
