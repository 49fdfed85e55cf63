/* Tells what a file is that was given in place of a binary module. */
#ifndef IR_FOREIGN_H
#define IR_FOREIGN_H

#include <stddef.h>

/* A message that also says what to do. */
const char *ir_describe_foreign_file(const char *bytes, size_t size);

#endif
