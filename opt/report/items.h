/* How the report describes each thing that an entry point reaches. */
#ifndef OPT_REPORT_ITEMS_H
#define OPT_REPORT_ITEMS_H

#include "opt/report/document.h"
#include "opt/report/survey.h"

/* Appends a name for a function, and an object for anything else. */
void describe_item(Node *list, IrModule *module, SurveyKind kind, IrInst *item);

/* These add a key to the object of an entry point. `item` may be null. */
void describe_workgroup_size(Node *entry, const IrInst *item);
void describe_push_constants(Node *entry, IrModule *module, IrInst *item);

#endif
