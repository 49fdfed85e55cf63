#include "opt/cli/job.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "opt/cli/hexadecimal.h"
#include "opt/cli/system.h"

const char *input_name(const char *path)
{
    return is_standard_stream(path) ? "standard input" : path;
}

static bool fail_to_read(const char *path, Messages *messages)
{
    const char *cause = system_error();
    bool is_folder = !is_standard_stream(path) && inspect_file(path).kind == FILE_FOLDER;
    return fail(messages, "cannot read %s: %s%s", input_name(path), cause,
                is_folder ? "; --out-dir DIR optimizes all modules of a folder" : "");
}

bool read_module(const char *path, FileContent *content, Messages *messages)
{
    if (!read_file(path, content))
        return fail_to_read(path, messages);
    if (!is_hexadecimal_module(content->bytes, content->size))
        return true;
    Decoding measured = decode_hexadecimal(content->bytes, content->size, nullptr);
    if (measured.problem)
        return fail(messages, "%s: line %zu of the hexadecimal text %s", input_name(path),
                    measured.line, measured.problem);
    char *bytes = malloc(measured.size);
    if (!bytes)
        return fail(messages, "%s: out of memory", input_name(path));
    decode_hexadecimal(content->bytes, content->size, bytes);
    free(content->bytes);
    *content = (FileContent){bytes, measured.size};
    return true;
}

static bool write_module(Job *job, const char *path, spvopt_module module, Messages *messages)
{
    size_t size = module.word_count * sizeof *module.words;
    job->output_size += size;
    return replace_file(path, module.words, size) ||
           fail(messages, "cannot write %s: %s",
                is_standard_stream(path) ? "standard output" : path, system_error());
}

static bool write_parts(Job *job, spvopt_parts parts, Messages *messages)
{
    size_t path_size = strlen(job->output) + sizeof PART_PATH + MAX_LABEL_SIZE;
    char *path = malloc(path_size);
    job->labels = label_parts(parts);
    if (!path || !job->labels) {
        free(path);
        return fail(messages, "%s: out of memory", input_name(job->input));
    }
    for (; job->label_count < parts.count; job->label_count++) {
        snprintf(path, path_size, PART_PATH, job->output, job->labels[job->label_count].text);
        if (!write_module(job, path, parts.items[job->label_count].module, messages))
            break;
    }
    free(path);
    return job->label_count == parts.count;
}

static bool optimize(Job *job, spvopt_optimizer *optimizer, FileContent content, Messages *messages)
{
    spvopt_module result = {};
    spvopt_parts parts = {};
    job->input_size = content.size;
    if (job->splits ? !spvopt_split(optimizer, content.bytes, content.size, &parts)
                    : !spvopt_run(optimizer, content.bytes, content.size, &result))
        return fail(messages, "%s: %s", input_name(job->input), spvopt_error(optimizer));
    if (job->folder && !make_folders(job->folder))
        return fail(messages, "cannot make %s: %s", job->folder, system_error());
    if (job->splits)
        return write_parts(job, parts, messages);
    return !job->output || write_module(job, job->output, result, messages);
}

bool run_job(Job *job, spvopt_optimizer *optimizer, Messages *messages)
{
    if (job->problem)
        return fail(messages, "%s", job->problem);
    spvopt_set_log(optimizer, add_message, messages);
    FileContent content;
    bool succeeded =
        read_module(job->input, &content, messages) && optimize(job, optimizer, content, messages);
    free(content.bytes);
    return succeeded;
}
