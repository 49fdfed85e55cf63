#include "opt/cli/help.h"

#include <stdio.h>
#include <string.h>

#include "opt/spvopt.h"

enum { LINE_WIDTH = 80, HELP_INDENT = 6 };

static void print_wrapped(const char *text)
{
    int column = 0;
    while (*text) {
        int length = (int)strcspn(text, " ");
        if (column > 0 && column + 1 + length > LINE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        column += printf("%*s%.*s", column ? 1 : HELP_INDENT, "", length, text);
        text += length;
        text += strspn(text, " ");
    }
    putchar('\n');
}

static void print_flag(const char *name, const char *argument, const char *help)
{
    printf("  %s%s%s\n", name, argument ? "=" : "", argument ? argument : "");
    print_wrapped(help);
}

void print_help(void)
{
    puts("Usage: spvopt [flags] [INPUT] -o OUTPUT\n"
         "       spvopt [flags] --out-dir DIR [-j N] FILE_OR_FOLDER... @LIST...\n"
         "\n"
         "Repairs and optimizes a SPIR-V binary. Flags may stand anywhere, and passes run\n"
         "in the order given. If INPUT is - or absent, standard input is read.\n"
         "\n"
         "Flags:");
    print_flag("-o OUTPUT", nullptr,
               "The file to write, or - for standard output. It may be the input, and is left as "
               "it was if anything fails.");
    print_flag("-Oconfig", "FILE",
               "Take flags from that file. White space parts them, except in double quotes, and # "
               "starts a comment.");
    print_flag("--split-entry-points", nullptr,
               "Write one module for each entry point, as DIR/STEM.NAME.spv.");
    print_flag("--out-dir DIR", nullptr,
               "Write the results to this folder, which is made if it is missing. Inputs may then "
               "be many files, folders of .spv files, whose structure is kept, and @LIST, a file "
               "with one path a line.");
    print_flag("-j N", nullptr,
               "The number of threads for --out-dir. The default is one for each core.");
    print_flag("--previous-stage", "FILE",
               "Declare an input for every output of the stage in that module, and keep them all.");
    print_flag("--next-stage", "FILE",
               "Remove the outputs that the stage in that module does not declare, and the code "
               "that computes them.");
    const spvopt_flag_info *flag;
    for (size_t index = 0; (flag = spvopt_flag(index)); index++)
        print_flag(flag->name, flag->argument, flag->help);
    print_flag("-h, --help", nullptr, "Print this text.");
    print_flag("--version", nullptr, "Print the version.");
}
