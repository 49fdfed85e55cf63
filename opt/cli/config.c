#include "opt/cli/config.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "opt/cli/files.h"

/* Copies one argument without its quotes. Returns where it ended. */
static const char *copy_argument(const char *at, const char *end, char **text)
{
    for (bool is_quoted = false; at < end && (is_quoted || !isspace((unsigned char)*at)); at++) {
        if (*at == '"')
            is_quoted = !is_quoted;
        else
            *(*text)++ = *at;
    }
    *(*text)++ = '\0';
    return at;
}

static void split_arguments(FileContent content, char **arguments, char *text)
{
    const char *at = content.bytes, *end = at + content.size;
    if (content.size >= 3 && memcmp(at, "\xEF\xBB\xBF", 3) == 0)
        at += 3;
    while (at < end) {
        if (isspace((unsigned char)*at)) {
            at++;
        } else if (*at == '#') {
            while (at < end && *at != '\n')
                at++;
        } else {
            *arguments++ = text;
            at = copy_argument(at, end, &text);
        }
    }
    *arguments = nullptr;
}

bool read_config(const char *path, Config **list)
{
    FileContent content;
    Config *config = nullptr;
    if (read_file(path, &content)) {
        size_t capacity = content.size / 2 + 2;
        config = malloc(sizeof *config + capacity * sizeof(char *) + content.size + 1);
        if (config) {
            split_arguments(content, config->arguments, (char *)(config->arguments + capacity));
            config->previous = *list;
            *list = config;
        }
    }
    free(content.bytes);
    return config;
}

void free_configs(Config *list)
{
    while (list) {
        Config *previous = list->previous;
        free(list);
        list = previous;
    }
}
