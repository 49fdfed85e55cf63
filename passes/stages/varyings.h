/* What passes from one stage to the next by its Location. */
#ifndef PASSES_STAGES_VARYINGS_H
#define PASSES_STAGES_VARYINGS_H

#include "passes/passes.h"

/* A variable, or a member of one, that holds no struct. Matching these lets one stage use a block
 * where the other has separate variables. */
typedef struct {
    IrInst *variable;
    IrInst *type;         /* Without the array that has an element for each vertex or primitive. */
    const IrInst *parent; /* The struct that it is a member of, or null. */
    uint32_t member, location, location_count, component;
    bool is_patch, is_per_primitive, is_flat;
    bool is_matched;
} Varying;

typedef struct {
    IrModule *module;
    IrInst *entry;
    IR_VECTOR(Varying) varyings; /* Sorted by location and component. */
} Side;

typedef struct {
    Side outputs, inputs;
} StagePair;

/* Lists the inputs or the outputs of the side's entry point. */
void find_varyings(Side *side, uint32_t storage);

/* Spares those that are matched, and those that something else reads. */
void remove_unmatched_outputs(const Side *outputs);

/* Fails if an input has no output of its type. The result lies in the modules' arenas. */
StagePair pair_stages(IrModule *producer, IrModule *consumer);

/* Whether the variable, or a member of its block, has the decoration. */
bool is_decorated_anywhere(const IrInst *variable, uint32_t decoration);

/* Whether an input or output of the stage is an array over vertices or primitives. */
bool is_arrayed(const IrInst *variable, uint32_t model);

/* Whether the inputs of the stage, apart from those of a patch, are arrays over vertices. */
static inline bool reads_several_vertices(uint32_t model)
{
    return model >= SpvExecutionModelTessellationControl && model <= SpvExecutionModelGeometry;
}

#endif
