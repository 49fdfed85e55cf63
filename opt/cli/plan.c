#include "opt/cli/plan.h"

#include <stdlib.h>

#include "opt/cli/system.h"

typedef struct {
    const Command *command;
    IrArena *arena;
    FileInfo output_folder;
    Jobs jobs;
    Strings names; /* Of the folder that is being listed. */
} Planner;

/* A file that a job writes or reads. */
typedef struct {
    const Job *job;
    const char *path;
    FileInfo file;
} Claim;
typedef IR_VECTOR(Claim) Claims;

static char *join(IrArena *arena, const char *folder, const char *name)
{
    return ir_format(arena, "%s%s%s", folder, *file_name(folder) ? "/" : "", name);
}

static int compare_files(const FileInfo *a, const FileInfo *b)
{
    return memcmp(a->identity, b->identity, sizeof a->identity);
}

/* `place` is the path of the result below the output folder. */
static void add_job(Planner *planner, const char *input, const char *place)
{
    char *output = join(planner->arena, planner->command->folder, place);
    const char *name = file_name(output);
    char *dot = strrchr(name, '.');
    if (planner->command->splits && dot && dot != name)
        *dot = '\0';
    const char *folder = file_name(place) == place
                             ? planner->command->folder
                             : ir_format(planner->arena, "%.*s", (int)(name - 1 - output), output);
    ir_push(planner->arena, planner->jobs,
            (Job){.input = input,
                  .output = output,
                  .folder = folder,
                  .splits = planner->command->splits});
}

static void add_problem(Planner *planner, const char *input, const char *cause)
{
    ir_push(planner->arena, planner->jobs,
            (Job){.input = input, .problem = ir_format(planner->arena, "%s: %s", input, cause)});
}

static void add_name(void *context, const char *name)
{
    Planner *planner = context;
    ir_push(planner->arena, planner->names, ir_format(planner->arena, "%s", name));
}

static int compare_backwards(const void *left, const void *right)
{
    return strcmp(*(const char *const *)right, *(const char *const *)left);
}

/* Pushes them so that they are popped in the order of their names. */
static void push_children(Planner *planner, const char *folder, Strings *stack)
{
    planner->names.count = 0;
    if (!list_folder(folder, add_name, planner))
        add_problem(planner, folder, system_error());
    if (planner->names.count)
        qsort(planner->names.items, planner->names.count, sizeof(char *), compare_backwards);
    for (uint32_t i = 0; i < planner->names.count; i++)
        ir_push(planner->arena, *stack, join(planner->arena, folder, planner->names.items[i]));
}

static bool is_module_name(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && compare_paths(dot, ".spv") == 0;
}

/* A link to a folder could lead in a circle, and the output folder holds an earlier run's results.
 */
static void add_folder(Planner *planner, const char *root)
{
    size_t root_length = strlen(join(planner->arena, root, ""));
    uint32_t count_before = planner->jobs.count;
    Strings stack = {};
    push_children(planner, root, &stack);
    while (stack.count) {
        const char *path = stack.items[--stack.count];
        FileInfo file = inspect_file(path);
        if (file.kind == FILE_FOLDER) {
            if (!file.is_link && compare_files(&file, &planner->output_folder) != 0)
                push_children(planner, path, &stack);
        } else if (file.kind != FILE_SPECIAL && is_module_name(path)) {
            add_job(planner, path, path + root_length);
        }
    }
    if (planner->jobs.count == count_before)
        add_problem(planner, root, "the folder holds no .spv file");
}

static void add_input(Planner *planner, const char *path)
{
    if (is_standard_stream(path))
        add_job(planner, path, "stdin.spv");
    else if (inspect_file(path).kind == FILE_FOLDER)
        add_folder(planner, path);
    else
        add_job(planner, path, file_name(path));
}

static bool add_list(Planner *planner, const char *path)
{
    FileContent content;
    if (!read_file(path, &content)) {
        fail(nullptr, "cannot read the list %s: %s", input_name(path), system_error());
        free(content.bytes);
        return false;
    }
    char *text = memcpy(ir_allocate(planner->arena, content.size + 1), content.bytes, content.size);
    free(content.bytes);
    if (strlen(text) != content.size)
        return fail(nullptr, "the list %s is not text in UTF-8 with one path a line",
                    input_name(path));
    if (strncmp(text, "\xEF\xBB\xBF", 3) == 0)
        text += 3;
    for (char *line = text, *end = text + strlen(text); line < end; line += strlen(line) + 1) {
        line[strcspn(line, "\r\n")] = '\0';
        if (*line)
            add_input(planner, line);
    }
    return true;
}

static int compare_by_path(const void *left, const void *right)
{
    const Claim *a = left, *b = right;
    int order = compare_paths(a->path, b->path);
    return order ? order : (a->job > b->job) - (a->job < b->job);
}

static int compare_by_file(const void *left, const void *right)
{
    return compare_files(&((const Claim *)left)->file, &((const Claim *)right)->file);
}

static bool are_distinct(Claims outputs)
{
    bool succeeded = true;
    if (outputs.count)
        qsort(outputs.items, outputs.count, sizeof(Claim), compare_by_path);
    for (uint32_t i = 1; i < outputs.count; i++) {
        const Claim *a = &outputs.items[i - 1], *b = a + 1;
        if (compare_paths(a->path, b->path) == 0)
            succeeded = fail(nullptr, "%s and %s give the same output, %s",
                             input_name(a->job->input), input_name(b->job->input), a->path);
    }
    return succeeded;
}

/* A job may write over its own input. Over that of another, the result would depend on timing. */
static bool spare_other_inputs(IrArena *arena, Claims outputs)
{
    Claims inputs = {};
    ir_reserve(arena, inputs, outputs.count);
    for (Claim *output = outputs.items; output < outputs.items + outputs.count; output++) {
        const Job *job = output->job;
        Claim input = {job, job->input, inspect_file(job->input)};
        output->file = inspect_file(output->path);
        if (compare_files(&input.file, &output->file) == 0)
            output->file.kind = FILE_MISSING;
        ir_push(arena, inputs, input);
    }
    qsort(inputs.items, inputs.count, sizeof(Claim), compare_by_file);
    for (const Claim *output = outputs.items; output < outputs.items + outputs.count; output++) {
        const Claim *input =
            bsearch(output, inputs.items, inputs.count, sizeof(Claim), compare_by_file);
        if (input && output->file.kind == FILE_REGULAR)
            return fail(nullptr, "the output of %s would replace the input %s", output->job->input,
                        input->path);
    }
    return true;
}

static bool check_outputs(const Planner *planner)
{
    Claims outputs = {};
    for (uint32_t i = 0; i < planner->jobs.count; i++) {
        const Job *job = &planner->jobs.items[i];
        if (job->output)
            ir_push(planner->arena, outputs,
                    (Claim){.job = job,
                            .path = job->splits
                                        ? ir_format(planner->arena, PART_PATH, job->output, "*")
                                        : job->output});
    }
    return are_distinct(outputs) &&
           (!outputs.count || planner->output_folder.kind == FILE_MISSING ||
            spare_other_inputs(planner->arena, outputs));
}

bool plan_jobs(const Command *command, Jobs *jobs)
{
    Planner planner = {.command = command,
                       .arena = command->arena,
                       .output_folder = inspect_file(command->folder)};
    if (planner.output_folder.kind != FILE_MISSING && planner.output_folder.kind != FILE_FOLDER)
        return fail(nullptr, "cannot write to %s: it is not a folder", command->folder);
    for (uint32_t i = 0; i < command->inputs.count; i++) {
        const char *input = command->inputs.items[i];
        if (input[0] != '@')
            add_input(&planner, input);
        else if (!add_list(&planner, input + 1))
            return false;
    }
    *jobs = planner.jobs;
    if (command->reports && jobs->count > 1)
        return fail(nullptr, "--report takes one input, not %u", jobs->count);
    return check_outputs(&planner);
}

bool check_written_parts(IrArena *arena, Jobs jobs)
{
    Claims parts = {};
    for (uint32_t i = 0; i < jobs.count; i++) {
        const Job *job = &jobs.items[i];
        for (size_t k = 0; k < job->label_count; k++)
            ir_push(arena, parts,
                    (Claim){.job = job,
                            .path = ir_format(arena, PART_PATH, job->output, job->labels[k].text)});
    }
    return are_distinct(parts);
}
