/* The options that fit a module to its surroundings: entry points, neighbouring stages, and the
 * language that it will be transpiled to. */
#ifndef OPT_LINKING_H
#define OPT_LINKING_H

#include "opt/options.h"

/* For the flag table. */
void read_entry_point(Options *options, const char *argument);
void read_renaming(Options *options, const char *argument);
void read_language(Options *options, const char *argument);
void read_report_format(Options *options, const char *argument);

/* A step that an option stands for, wherever that option was given. */
typedef struct {
    Flag flag;
    bool (*is_wanted)(const Options *options);
    bool is_last; /* It runs after the steps of the flags, not before. */
} ImpliedStep;

/* Returns null past the last one. */
const ImpliedStep *implied_step(size_t index);

#endif
