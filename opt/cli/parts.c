#include "opt/cli/parts.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
    Label label;
    const char *stage;
    size_t index;
} Candidate;

/* No dot remains, so a name cannot pass for another one with a suffix. */
static Label safe_name(const char *name)
{
    Label label = {"_"};
    for (size_t i = 0; name[i] && i < MAX_NAME_LENGTH; i++)
        label.text[i] = isalnum((unsigned char)name[i]) || name[i] == '-' ? name[i] : '_';
    return label;
}

static int compare_candidates(const void *left, const void *right)
{
    const Candidate *a = left, *b = right;
    int order = strcasecmp(a->label.text, b->label.text);
    if (!order)
        order = strcmp(a->stage, b->stage);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

static bool share_name(const Candidate *a, const Candidate *b)
{
    return strcasecmp(a->label.text, b->label.text) == 0;
}

Label *label_parts(spvopt_parts parts)
{
    Candidate *sorted = calloc(parts.count, sizeof *sorted);
    Label *labels = sorted ? calloc(parts.count, sizeof *labels) : nullptr;
    if (!labels) {
        free(sorted);
        return nullptr;
    }
    for (size_t i = 0; i < parts.count; i++)
        sorted[i] = (Candidate){safe_name(parts.items[i].name), parts.items[i].stage, i};
    qsort(sorted, parts.count, sizeof *sorted, compare_candidates);
    for (size_t i = 0, number = 1; i < parts.count; i++) {
        const Candidate *at = &sorted[i];
        bool repeats = i > 0 && share_name(at - 1, at);
        number = repeats && strcmp(at[-1].stage, at->stage) == 0 ? number + 1 : 1;
        char *text = labels[at->index].text;
        int length = snprintf(text, MAX_LABEL_SIZE, "%s", at->label.text);
        if (repeats || (i + 1 < parts.count && share_name(at, at + 1)))
            length += snprintf(text + length, MAX_LABEL_SIZE - length, ".%s", at->stage);
        if (number > 1)
            snprintf(text + length, MAX_LABEL_SIZE - length, ".%zu", number);
    }
    free(sorted);
    return labels;
}
