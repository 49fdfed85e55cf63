/* Naming the entry points of a library, and cutting out some of them. */
#ifndef PASSES_ENTRY_POINTS_ENTRY_POINTS_H
#define PASSES_ENTRY_POINTS_ENTRY_POINTS_H

#include "ir/writer.h"
#include "passes/passes.h"

static inline const char *entry_name(const IrInst *entry)
{
    return entry->args[IR_ENTRY_NAME].text;
}

static inline uint32_t entry_model(const IrInst *entry)
{
    return ir_word(entry, IR_ENTRY_MODEL);
}

/* "vertex", "closest-hit". */
const char *stage_name(uint32_t model);

/* In the module's arena and order. */
IrInstVector list_entry_points(IrModule *module);

/* For messages: a line "  NAME:STAGE" for each, after a newline. */
const char *display_entry_points(IrModule *module, IrInstVector entries);

/* Those of `entries` that NAME or NAME:STAGE names. Fails with a list if there is none. */
IrInstVector find_entry_points(IrModule *module, IrInstVector entries, const char *pattern);

/* Fails if two have the same name and stage. */
void check_entry_names(IrModule *module, IrInstVector entries);

/* An index of a module, which need not be verified. The module is good for nothing else after. */
typedef struct Library Library;
Library *index_library(IrModule *module, PassPreserve preserve);

void keep_in_every_extract(Library *library, IrInst *declaration);

/* A module of these entry points and all that they refer to, in time proportional to its size. */
IrWords extract_entry_points(Library *library, IrInstVector entries);

/* Removes what an extracted module still declares for the sake of the other entry points. */
void pass_trim_extract(IrModule *module, PassPreserve preserve);

#endif
