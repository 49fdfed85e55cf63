/* spvtools::Optimizer on top of spvopt.h. Put this file's include folder ahead of that of
 * SPIRV-Tools, and link libspvopt in place of SPIRV-Tools-opt. It needs C++11.
 *
 * The inline namespace keeps these names apart from the real ones at link time. A pass that spvopt
 * lacks is not declared, so its use does not compile. */
#ifndef SPVOPT_SPIRV_TOOLS_OPTIMIZER_HPP
#define SPVOPT_SPIRV_TOOLS_OPTIMIZER_HPP

#ifdef INCLUDE_SPIRV_TOOLS_OPTIMIZER_HPP_
#error "The optimizer.hpp of SPIRV-Tools was included before that of spvopt."
#endif

#include <functional>
#include <memory>
#include <ostream>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include <spirv-tools/libspirv.hpp>
#include <spvopt.h>

#include "spvopt_run_options.hpp"

namespace spvtools
{
inline namespace spvopt_layer
{

class Optimizer
{
  public:
    struct PassToken {
        /* Most passes never touch the interface, and run with whatever their neighbours ask. */
        enum class Interface { unaffected, trimmed, preserved };

        PassToken(std::string pass_name, std::function<bool(spvopt_optimizer *)> adder)
            : name(std::move(pass_name)), add(std::move(adder))
        {
        }

        std::string name;
        std::function<bool(spvopt_optimizer *)> add;
        Interface entry_interface = Interface::unaffected;
        bool varies = false;           /* `add` reads what the caller may change between runs. */
        const char *missing = nullptr; /* Why the pass cannot be run. */
        /* If set, it looks at the module as the passes up to this one leave it. */
        std::function<bool(spvopt_optimizer *, const std::vector<uint32_t> &)> analyze;
    };

    static PassToken::Interface Preserving(bool preserve_interface)
    {
        return preserve_interface ? PassToken::Interface::preserved : PassToken::Interface::trimmed;
    }

    static PassToken
    FromFlag(const std::string &flag,
             PassToken::Interface entry_interface = PassToken::Interface::unaffected)
    {
        auto add = [flag](spvopt_optimizer *to) { return spvopt_add_flag(to, flag.c_str()); };
        PassToken pass(flag.substr(flag.compare(0, 2, "--") ? 0 : 2), add);
        pass.entry_interface = entry_interface;
        return pass;
    }

    explicit Optimizer(spv_target_env env) : env_(env), handle_(spvopt_create(), spvopt_destroy)
    {
    }
    Optimizer(const Optimizer &) = delete;
    Optimizer &operator=(const Optimizer &) = delete;

    void SetMessageConsumer(MessageConsumer consumer)
    {
        consumer_ = std::move(consumer);
    }

    const MessageConsumer &consumer() const
    {
        return consumer_;
    }

    void SetTargetEnv(const spv_target_env env)
    {
        env_ = env;
    }

    Optimizer &SetPrintAll(std::ostream *out)
    {
        print_all_ = out;
        holds_all_passes_ = false;
        return *this;
    }

    Optimizer &SetTimeReport(std::ostream *out)
    {
        time_report_ = out;
        holds_all_passes_ = false;
        return *this;
    }

    Optimizer &SetValidateAfterAll(bool validate)
    {
        validates_after_all_ = validate;
        holds_all_passes_ = false;
        return *this;
    }

    Optimizer &RegisterPass(PassToken &&pass)
    {
        passes_.push_back(std::move(pass));
        holds_all_passes_ = false;
        return *this;
    }

    Optimizer &RegisterPerformancePasses(bool preserve_interface = false)
    {
        return RegisterPass(FromFlag("-O", Preserving(preserve_interface)));
    }

    Optimizer &RegisterSizePasses(bool preserve_interface = false)
    {
        return RegisterPass(FromFlag("-Os", Preserving(preserve_interface)));
    }

    Optimizer &RegisterLegalizationPasses(bool preserve_interface = false)
    {
        return RegisterPass(FromFlag("--legalize-hlsl", Preserving(preserve_interface)));
    }

    bool RegisterPassFromFlag(const std::string &flag, bool preserve_interface = false)
    {
        PassToken pass = FromFlag(flag, Preserving(preserve_interface));
        if (!Reset())
            return false;
        spvopt_set_log(handle_.get(), Warn, this);
        if (!pass.add(handle_.get()))
            return FailAsTheLibraryDid();
        RegisterPass(std::move(pass));
        return true;
    }

    bool RegisterPassesFromFlags(const std::vector<std::string> &flags,
                                 bool preserve_interface = false)
    {
        for (const std::string &flag : flags)
            if (!RegisterPassFromFlag(flag, preserve_interface))
                return false;
        return true;
    }

    bool FlagHasValidForm(const std::string &flag) const
    {
        return flag == "-O" || flag == "-Os" || (flag.size() > 2 && !flag.compare(0, 2, "--")) ||
               Fail(flag + " is not a valid flag: a pass is --name or --name=value");
    }

    std::vector<const char *> GetPassNames() const
    {
        std::vector<const char *> names;
        names.reserve(passes_.size());
        for (const PassToken &pass : passes_)
            names.push_back(pass.name.c_str());
        return names;
    }

    /* The validator checks the result, not the input, which the passes may have to repair. The
     * input may lie in `result`, which changes only on success. */
    bool Run(const uint32_t *words, size_t word_count, std::vector<uint32_t> *result,
             const spv_optimizer_options options) const
    {
        RunOptions run;
        if (!run.Read(options))
            return Fail("spvopt cannot read the options of this version of SPIRV-Tools");
        for (const PassToken &pass : passes_)
            if (pass.missing)
                return Fail(pass.missing);
        std::vector<uint32_t> module;
        size_t next = 0;
        do {
            spvopt_module output;
            if (!Configure(run, &next) ||
                !spvopt_run(handle_.get(), words, word_count * sizeof *words, &output))
                return FailAsTheLibraryDid();
            module.assign(output.words, output.words + output.word_count);
            words = module.data();
            word_count = module.size();
            if (next && passes_[next - 1].analyze &&
                !passes_[next - 1].analyze(handle_.get(), module))
                return FailAsTheLibraryDid();
            bool is_checked = validates_after_all_ || (run.validates && next == passes_.size());
            if (is_checked && !Validate(module, run.validator))
                return false;
        } while (next < passes_.size());
        result->swap(module);
        return true;
    }

    bool Run(const uint32_t *words, size_t word_count, std::vector<uint32_t> *result) const
    {
        return Run(words, word_count, result, OptimizerOptions());
    }

    bool Run(const uint32_t *words, size_t word_count, std::vector<uint32_t> *result,
             const ValidatorOptions &validator_options, bool skip_validation) const
    {
        OptimizerOptions options;
        options.set_run_validator(!skip_validation);
        options.set_validator_options(validator_options);
        return Run(words, word_count, result, options);
    }

  private:
    static void Warn(void *self, const char *text)
    {
        std::string line = text;
        line.pop_back();
        static_cast<const Optimizer *>(self)->Tell(SPV_MSG_WARNING, line);
    }

    static void Print(void *context, const char *text)
    {
        const Optimizer &self = *static_cast<const Optimizer *>(context);
        /* Warnings were given on registration. A line of the time report is "%10.3f ms  NAME". */
        std::string start = std::string(text).substr(0, 16);
        std::ostream *out = start.find(" ms ") == 10 ? self.time_report_ : self.print_all_;
        if (out && start != "spvopt: warning:")
            *out << text;
    }

    void Tell(spv_message_level_t level, const std::string &message) const
    {
        if (consumer_)
            consumer_(level, "", spv_position_t(), message.c_str());
    }

    bool Fail(const std::string &message) const
    {
        Tell(SPV_MSG_ERROR, message);
        return false;
    }

    bool FailAsTheLibraryDid() const
    {
        return handle_ && Fail(spvopt_error(handle_.get()));
    }

    bool Reset() const
    {
        if (!handle_)
            return Fail("out of memory");
        spvopt_reset(handle_.get());
        holds_all_passes_ = false;
        return true;
    }

    bool AddIf(bool is_wanted, const char *flag) const
    {
        return !is_wanted || spvopt_add_flag(handle_.get(), flag);
    }

    /* Adds the passes from `*next` on that can share one run of the library. */
    bool AddPasses(const RunOptions &run, size_t *next) const
    {
        if (!Reset())
            return false;
        const uint32_t default_id_bound = 0x3FFFFF;
        if (print_all_ || time_report_)
            spvopt_set_log(handle_.get(), Print, const_cast<Optimizer *>(this));
        auto shared = PassToken::Interface::unaffected;
        for (bool is_last = false; !is_last && *next < passes_.size(); ++*next) {
            const PassToken &pass = passes_[*next];
            if (shared == PassToken::Interface::unaffected)
                shared = pass.entry_interface;
            if (pass.entry_interface != PassToken::Interface::unaffected &&
                pass.entry_interface != shared)
                break;
            if (pass.add && !pass.add(handle_.get()))
                return false;
            is_last = pass.analyze || validates_after_all_;
        }
        return AddIf(true, "--skip-validation") &&
               AddIf(shared == PassToken::Interface::preserved, "--preserve-interface") &&
               AddIf(run.preserves_bindings, "--preserve-bindings") &&
               AddIf(run.preserves_spec_constants, "--preserve-spec-constants") &&
               AddIf(print_all_, "--print-all") && AddIf(time_report_, "--time-report") &&
               (run.max_id_bound <= default_id_bound ||
                AddIf(true, ("--max-id-bound=" + std::to_string(run.max_id_bound)).c_str()));
    }

    /* Like AddPasses, but the work of the last run is kept where it would only be repeated. */
    bool Configure(const RunOptions &run, size_t *next) const
    {
        if (holds_all_passes_ && run.HasSameFlags(last_run_)) {
            *next = passes_.size();
            return true;
        }
        bool is_first = *next == 0;
        if (!AddPasses(run, next))
            return false;
        holds_all_passes_ = is_first && *next == passes_.size();
        for (const PassToken &pass : passes_)
            holds_all_passes_ &= !pass.varies;
        last_run_ = run;
        return true;
    }

    /* Here and not in the library, so that every option of the caller's validator holds. */
    bool Validate(const std::vector<uint32_t> &module, spv_validator_options options) const
    {
        std::unique_ptr<spv_context_t, void (*)(spv_context)> context(spvContextCreate(env_),
                                                                      spvContextDestroy);
        if (!context)
            return Fail("the validator does not support this target environment");
        spv_const_binary_t binary = {module.data(), module.size()};
        spv_diagnostic diagnostic = nullptr;
        spv_result_t status = spvValidateWithOptions(context.get(), options, &binary, &diagnostic);
        std::string reason = diagnostic ? diagnostic->error : "no reason given";
        spvDiagnosticDestroy(diagnostic);
        return status == SPV_SUCCESS || Fail("the module is invalid after the passes: " + reason);
    }

    spv_target_env env_;
    std::unique_ptr<spvopt_optimizer, void (*)(spvopt_optimizer *)> handle_;
    std::vector<PassToken> passes_;
    MessageConsumer consumer_;
    std::ostream *print_all_ = nullptr, *time_report_ = nullptr;
    bool validates_after_all_ = false;
    mutable bool holds_all_passes_ = false;
    mutable RunOptions last_run_;
};

} // namespace spvopt_layer
} // namespace spvtools

#include "spvopt_passes.hpp"

#endif
