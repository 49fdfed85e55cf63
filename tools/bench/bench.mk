# make bench   builds these in build/, each of which has --help:
#   bench            compares spvopt with spirv-opt under any flags
#   bench-all        takes all measurements of the manual, and writes their tables and plot
#   bench-growth     counts machine instructions on inputs of two sizes
#   bench-libraries  times splitting and --for=

# It must be the program of the library that the peer's worker links.
SPIRV_OPT ?= $(abspath $(SPIRV_TOOLS))/bin/spirv-opt

BENCH_OBJECTS = $(call objects_of,$(wildcard tools/bench/*.c))
bench_worker_objects = $(call objects_of,tools/bench/worker.c tools/bench/optimizer_$(1).c)

.PHONY: bench
bench: $(addprefix $(BUILD)/,bench bench-all bench-growth bench-libraries)

# Makes the target a script that runs the Python program $(1) with the options $(2).
bench_script = @printf '\#!/bin/sh\nexec %s "%s" %s "$$@"\n' '$(PYTHON)' \
	'$(CURDIR)/tools/bench/$(1)' '$(2)' > $@ && chmod +x $@
BENCH_WORKERS = $(BUILD)/bench-spvopt $(BUILD)/bench-spirv-opt
BENCH_TOOLS = --build="$(abspath $(BUILD))" --spirv-opt="$(SPIRV_OPT)"

$(BUILD)/bench: $(CLI) $(BENCH_WORKERS) FORCE
	$(call bench_script,bench.py,$(BENCH_TOOLS))

$(BUILD)/bench-all: $(CLI) $(BENCH_WORKERS) $(BUILD)/bench-validator $(BUILD)/bench-cxx-layer FORCE
	$(call bench_script,everything.py,$(BENCH_TOOLS))

$(BUILD)/bench-growth: $(CLI) FORCE
	$(call bench_script,growth.py,--spvopt="$(abspath $(CLI))" --programs="$(dir $(SPIRV_OPT))")

$(BUILD)/bench-libraries: $(CLI) FORCE
	$(call bench_script,libraries.py,--spvopt="$(abspath $(CLI))" --spirv-as="$(dir $(SPIRV_OPT))spirv-as")

$(BUILD)/bench-validator: $(call objects_of,tools/bench/validator.c) \
		$(filter-out %/main.o,$(CLI_OBJECTS)) $(LIBRARY)
	$(LINK) -o $@ $^ $(CLI_LIBS)

$(BUILD)/bench-spvopt: $(call bench_worker_objects,spvopt) $(LIBRARY)
	$(LINK) -o $@ $^ $(LIBS)

# The same worker as bench-spvopt, through the C++ layer.
$(BUILD)/bench-cxx-layer: tools/bench/optimizer_cxx_layer.cpp $(wildcard opt/include/*/*) \
		$(call objects_of,tools/bench/worker.c) $(LIBRARY)
	$(LINK_CXX) -I. -Iopt/include -Iopt -o $@ $(filter-out %.hpp,$^) $(LIBS)

$(BUILD)/bench-spirv-opt: $(call bench_worker_objects,spirv_opt)
	$(LINK) -o $@ $^ -lSPIRV-Tools-opt $(LIBS)

-include $(BENCH_OBJECTS:.o=.d)
