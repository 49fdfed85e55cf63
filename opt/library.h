/* A whole run: choosing and renaming entry points, the pipeline on each result, and the report. */
#ifndef OPT_LIBRARY_H
#define OPT_LIBRARY_H

#include "opt/optimizer.h"

/* One part for each entry point if the options say to split, or else just one, without a name.
 * Raises the optimizer's failure. */
spvopt_parts run_library(spvopt_optimizer *optimizer, const void *bytes, size_t size);

#endif
