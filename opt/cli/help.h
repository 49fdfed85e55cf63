/* The text of --help, made from the library's table of flags. */
#ifndef OPT_CLI_HELP_H
#define OPT_CLI_HELP_H

void print_help(void);

#endif
