#include "opt/library.h"

#include "ir/notes.h"
#include "ir/reader.h"
#include "opt/report/report.h"
#include "opt/spec_values.h"
#include "passes/entry_points/entry_points.h"

typedef struct {
    spvopt_optimizer *optimizer;
    Report *report; /* Null if none is wanted. */
    IR_VECTOR(spvopt_part) parts;
} Job;

static IrInstVector choose_entry_points(Job *job, IrModule *module)
{
    const Options *options = &job->optimizer->options;
    IrInstVector all = list_entry_points(module), chosen = {};
    if (!options->entry_points.count)
        return all;
    uint32_t stamp = ir_new_stamp(module);
    ir_foreach (options->entry_points, pattern) {
        IrInstVector found = find_entry_points(module, all, pattern);
        ir_foreach (found, entry)
            entry->stamp = stamp;
    }
    ir_foreach (all, entry) {
        if (entry->stamp == stamp)
            ir_push(module->arena, chosen, entry);
        else if (job->report)
            report_removed_entry_point(job->report, entry);
    }
    return chosen;
}

/* All at once, so that two names can be swapped. */
static void rename_entry_points(const Options *options, IrModule *module, IrInstVector entries)
{
    uint32_t stamp = ir_new_stamp(module);
    ir_foreach (options->renamings, renaming) {
        IrInstVector found = find_entry_points(module, entries, renaming.old_name);
        ir_foreach (found, entry) {
            if (entry->stamp == stamp)
                ir_fail(module, "entry point \"%s\" is renamed twice",
                        ir_display_text(module, entry_name(entry)));
            entry->stamp = stamp;
            entry->data = renaming.new_name;
        }
    }
    ir_foreach (entries, entry)
        if (entry->stamp == stamp)
            entry->args[IR_ENTRY_NAME].text = entry->data;
    if (options->renamings.count)
        check_entry_names(module, entries);
}

static void keep_spec_constants(Library *library, IrModule *module, SpecValues values)
{
    ir_foreach_inst (&module->sections[IR_GLOBALS], inst) {
        const IrNote *id = ir_decoration(inst, SpvDecorationSpecId);
        for (uint32_t i = 0; id && i < values.count; i++)
            if (values.items[i].id == ir_note_value(id))
                keep_in_every_extract(library, inst);
    }
}

/* A flag fails unless it finds what it names, and that may belong to another entry point. So each
 * extract starts out with all of it, and trimming then removes what is unused. */
static Library *start_library(const Options *options, IrModule *module)
{
    Library *library = index_library(module, options_preserve(options));
    IrInstVector buffers = {};
    ir_foreach (options->push_constant_buffers, buffer)
        pass_find_uniform_buffers(module, buffer.set, buffer.binding, &buffers);
    ir_foreach (buffers, buffer)
        keep_in_every_extract(library, buffer);
    ir_foreach (options->steps, step)
        if (step.flag->bind == bind_spec_values)
            keep_spec_constants(library, module, bind_spec_values(module, step.argument).values);
    return library;
}

static spvopt_module optimize(Job *job, const void *bytes, size_t size)
{
    spvopt_optimizer *optimizer = job->optimizer;
    IrModule *after = nullptr;
    spvopt_module result = run_pipeline(optimizer, &optimizer->options, bytes, size, &after);
    if (job->report)
        report_module(job->report, ir_read(&optimizer->arena, &optimizer->scratch, bytes, size),
                      after, result.word_count * sizeof *result.words);
    return result;
}

/* Only the result outlasts a part, so memory holds the library, the output and one part. */
static void add_part(Job *job, Library *library, IrInst *entry)
{
    spvopt_optimizer *optimizer = job->optimizer;
    IrArenaMark mark = ir_arena_mark(&optimizer->arena);
    IrArenaMark scratch_mark = ir_arena_mark(&optimizer->scratch);
    IrWords words = extract_entry_points(library, (IrInstVector){&entry, 1, 1});
    spvopt_module result = optimize(job, words.items, words.count * sizeof *words.items);
    size_t size = result.word_count * sizeof *result.words;
    result.words = memcpy(ir_allocate_raw(&optimizer->results, size), result.words, size);
    ir_push(&optimizer->results, job->parts,
            (spvopt_part){entry_name(entry), stage_name(entry_model(entry)), result});
    ir_arena_release(&optimizer->arena, mark);
    ir_arena_release(&optimizer->scratch, scratch_mark);
}

static void split(Job *job, IrModule *module, IrInstVector entries)
{
    spvopt_optimizer *optimizer = job->optimizer;
    if (!entries.count)
        ir_fail(module, "the module has no entry point to split off");
    Library *library = start_library(&optimizer->options, module);
    ir_foreach (entries, entry) {
        optimizer->current_part = ir_format(
            &optimizer->results, "entry point %s:%s: ", ir_display_text(module, entry_name(entry)),
            stage_name(entry_model(entry)));
        add_part(job, library, entry);
    }
    optimizer->current_part = nullptr;
}

static void run_job(Job *job, const void *bytes, size_t size)
{
    spvopt_optimizer *optimizer = job->optimizer;
    const Options *options = &optimizer->options;
    if (options->splits || options->entry_points.count || options->renamings.count) {
        IrModule *module = ir_read(&optimizer->arena, &optimizer->scratch, bytes, size);
        module->max_id_bound = options->max_id_bound;
        IrInstVector entries = choose_entry_points(job, module);
        rename_entry_points(options, module, entries);
        if (options->splits) {
            split(job, module, entries);
            return;
        }
        IrWords words = options->entry_points.count
                            ? extract_entry_points(start_library(options, module), entries)
                            : ir_write(module);
        bytes = words.items;
        size = words.count * sizeof *words.items;
    }
    spvopt_module result = optimize(job, bytes, size);
    ir_push(&optimizer->results, job->parts, (spvopt_part){.module = result});
}

spvopt_parts run_library(spvopt_optimizer *optimizer, const void *bytes, size_t size)
{
    Job job = {.optimizer = optimizer};
    if (optimizer->options.report)
        job.report = start_report(&optimizer->results, size);
    run_job(&job, bytes, size);
    if (job.report)
        optimizer->report = finish_report(job.report, optimizer->options.report == REPORT_JSON);
    return (spvopt_parts){job.parts.items, job.parts.count};
}
