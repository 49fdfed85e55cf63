/* The file names of --split-entry-points. */
#ifndef OPT_CLI_PARTS_H
#define OPT_CLI_PARTS_H

#include "opt/spvopt.h"

enum { MAX_NAME_LENGTH = 100, MAX_LABEL_SIZE = MAX_NAME_LENGTH + 48 };

/* What stands between the stem and ".spv": NAME, NAME.STAGE or NAME.STAGE.NUMBER. */
typedef struct {
    char text[MAX_LABEL_SIZE];
} Label;

/* One label for each part. No two are equal, even where a file system ignores case, and none holds
 * a separator. The caller frees the result, which is null if memory runs out. */
Label *label_parts(spvopt_parts parts);

#endif
