/* The files that -Oconfig names. */
#ifndef OPT_CLI_CONFIG_H
#define OPT_CLI_CONFIG_H

typedef struct Config {
    struct Config *previous;
    char *arguments[]; /* Ended by null, and followed by their text. */
} Config;

/* Puts the file's arguments at the head of the list. On failure, errno has the cause. */
bool read_config(const char *path, Config **list);
void free_configs(Config *list);

#endif
