/* A walk over all lists of a module: its sections, and each function's parameters, variables and
 * blocks, in the order in which they are written. */
#ifndef IR_LISTS_H
#define IR_LISTS_H

#include "ir/module.h"

typedef struct {
    IrModule *module;
    uint32_t section, function, list;
} IrListWalk;

/* Returns null at the end. */
static inline IrBlock *ir_next_list(IrListWalk *walk)
{
    IrModule *module = walk->module;
    if (walk->section < IR_EPILOGUE)
        return &module->sections[walk->section++];
    for (; walk->function < module->functions.count; walk->function++, walk->list = 0) {
        IrFunction *function = module->functions.items[walk->function];
        uint32_t list = walk->list++;
        if (list < 2)
            return list ? &function->variables : &function->parameters;
        if (list - 2 < function->blocks.count)
            return function->blocks.items[list - 2];
    }
    return walk->section++ == IR_EPILOGUE ? &module->sections[IR_EPILOGUE] : nullptr;
}

/* The OpFunction or OpLabel that is written just before the list, or null. */
static inline IrInst *ir_list_opener(IrBlock *list)
{
    if (list->function && list == &list->function->parameters)
        return &list->function->inst;
    return list->label.op == SpvOpLabel ? &list->label : nullptr;
}

#define ir_foreach_list(of, list)                                                                  \
    for (IrListWalk list##_walk = {of, 0, 0, 0}; list##_walk.module; list##_walk.module = nullptr) \
        for (IrBlock * list; (list = ir_next_list(&list##_walk));)

#endif
