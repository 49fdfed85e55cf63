#include "tests/support/cases.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/text.h"

const char *case_header(const char *path, const char *key)
{
    const char *prefix = format_text(" %s: ", key);
    char *text = read_whole_file(data_path(path), nullptr);
    for (char *line; (line = strsep(&text, "\n")) && strspn(line, "/;") > 0;) {
        line += strspn(line, "/;");
        if (strstr(line, prefix) == line)
            return line + strlen(prefix);
    }
    return nullptr;
}

static Module build_case(const char *path)
{
    const char *env = case_header(path, "env");
    const char *dot = strrchr(path, '.');
    if (!env || !dot)
        fail_test("%s needs an env header and a file extension", path);
    if (strcmp(dot, ".hlsl") == 0) {
        skip_without_current_packages();
        return load_module(env, format_text("%.*s.raw.spv", (int)(dot - path), path));
    }
    const char *source = read_whole_file(data_path(path), nullptr);
    if (strstr(source, "FloatControls2"))
        skip_without_current_packages();
    if (strcmp(dot, ".spvasm") == 0)
        return assemble(env, source);
    const char *arguments = case_header(path, "compile");
    return compile_glsl(env, format_text("%s %s", dot + 1, arguments ? arguments : ""), source);
}

Case load_case(const char *path)
{
    Module module = build_case(path);
    module.name = path;
    return (Case){module, case_header(path, "flags"), case_header(path, "input"),
                  case_header(path, "output"), case_header(path, "entry")};
}

Module load_dxc_module(const char *path)
{
    if (strstr(path, ".raw.spv"))
        skip_without_current_packages();
    int stem_length = (int)(strlen(path) - strlen("dxc/") - strlen(".raw.spv"));
    const char *key = format_text("\n%.*s.raw.spv\t", stem_length, path + strlen("dxc/"));
    char *row = strstr(read_whole_file(data_path("dxc/manifest.tsv"), nullptr), key);
    if (!row)
        fail_test("the manifest does not list %s", path);
    row += strlen(key);
    return load_module(strsep(&row, "\t"), path);
}

static void free_data_files(struct criterion_test_params *parameters)
{
    cr_free(parameters->params);
}

/* Runs in Criterion's own process, where no test is there to fail. */
struct criterion_test_params find_data_files(const char *pattern)
{
    glob_t found;
    if (glob(data_path(pattern), GLOB_BRACE, nullptr, &found) != 0) {
        fprintf(stderr, "no file matches %s\n", data_path(pattern));
        exit(EXIT_FAILURE);
    }
    size_t count = found.gl_pathc;
    DataFile *files = cr_calloc(count, sizeof *files);
    for (size_t i = 0; i < count; i++)
        snprintf(files[i].path, sizeof files[i].path, "%s",
                 found.gl_pathv[i] + strlen(data_path("")));
    globfree(&found);
    return cr_make_param_array(DataFile, files, count, free_data_files);
}
