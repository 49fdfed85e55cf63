/* Part of optimizer.hpp: reads an spv_optimizer_options.
 *
 * The type is opaque and has no getters. It is plain data, though, so calling a setter on zeroed
 * memory shows where that option lies, in whichever version of SPIRV-Tools is linked. */
#ifndef SPVOPT_SPIRV_TOOLS_RUN_OPTIONS_HPP
#define SPVOPT_SPIRV_TOOLS_RUN_OPTIONS_HPP

#include <cstddef>
#include <cstring>

#include <spirv-tools/libspirv.h>

namespace spvtools
{
inline namespace spvopt_layer
{

class RunOptions
{
  public:
    bool validates = true, preserves_bindings = false, preserves_spec_constants = false;
    uint32_t max_id_bound = 0;
    spv_validator_options validator = nullptr; /* It lies inside the options that were read. */

    bool Read(spv_optimizer_options options)
    {
        static const Layout layout;
        if (!layout.is_known)
            return false;
        unsigned char *bytes = reinterpret_cast<unsigned char *>(options);
        validates = bytes[layout.validates];
        preserves_bindings = bytes[layout.bindings];
        preserves_spec_constants = bytes[layout.spec_constants];
        std::memcpy(&max_id_bound, bytes + layout.max_id_bound, sizeof max_id_bound);
        validator = reinterpret_cast<spv_validator_options>(bytes + layout.validator);
        return true;
    }

    bool HasSameFlags(const RunOptions &other) const
    {
        return preserves_bindings == other.preserves_bindings &&
               preserves_spec_constants == other.preserves_spec_constants &&
               max_id_bound == other.max_id_bound;
    }

  private:
    struct Blank {
        alignas(std::max_align_t) unsigned char bytes[1024] = {};
    };

    struct Layout {
        bool is_known = true;
        size_t validates = Find(spvOptimizerOptionsSetRunValidator, true);
        size_t bindings = Find(spvOptimizerOptionsSetPreserveBindings, true);
        size_t spec_constants = Find(spvOptimizerOptionsSetPreserveSpecConstants, true);
        size_t max_id_bound = Find(spvOptimizerOptionsSetMaxIdBound, UINT32_MAX);
        size_t validator = FindValidator();

        size_t FirstSetByte(const Blank &blank)
        {
            for (size_t at = 0; at < sizeof blank.bytes; at++)
                if (blank.bytes[at])
                    return at;
            is_known = false;
            return 0;
        }

        template <typename Setter, typename Value> size_t Find(Setter set, Value value)
        {
            Blank blank;
            set(reinterpret_cast<spv_optimizer_options>(blank.bytes), value);
            return FirstSetByte(blank);
        }

        size_t FindValidator()
        {
            Blank blank;
            auto marked = reinterpret_cast<spv_validator_options>(blank.bytes);
            spvValidatorOptionsSetSkipBlockLayout(marked, true);
            return Find(spvOptimizerOptionsSetValidatorOptions, marked) - FirstSetByte(blank);
        }
    };
};

} // namespace spvopt_layer
} // namespace spvtools

#endif
