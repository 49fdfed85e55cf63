# make bench   builds build/bench, which compares spvopt with spirv-opt (see build/bench --help),
#              and build/bench-libraries, which times splitting and --for=

# It must be the program of the library that the peer's worker links.
SPIRV_OPT ?= $(abspath $(SPIRV_TOOLS))/bin/spirv-opt

BENCH_OBJECTS = $(call objects_of,$(wildcard tools/bench/*.c))
bench_worker_objects = $(call objects_of,tools/bench/worker.c tools/bench/optimizer_$(1).c)

.PHONY: bench
bench: $(BUILD)/bench $(BUILD)/bench-libraries

$(BUILD)/bench-libraries: $(CLI) FORCE
	@printf '#!/bin/sh\nexec %s "%s" --spvopt="%s" --spirv-as="%s" "$$@"\n' '$(PYTHON)' \
		'$(CURDIR)/tools/bench/libraries.py' '$(abspath $(CLI))' '$(dir $(SPIRV_OPT))spirv-as' > $@
	@chmod +x $@

$(BUILD)/bench: $(CLI) $(BUILD)/bench-spvopt $(BUILD)/bench-spirv-opt FORCE
	@printf '#!/bin/sh\nexec %s "%s" --build="%s" --spirv-opt="%s" "$$@"\n' '$(PYTHON)' \
		'$(CURDIR)/tools/bench/bench.py' '$(abspath $(BUILD))' '$(SPIRV_OPT)' > $@
	@chmod +x $@

$(BUILD)/bench-spvopt: $(call bench_worker_objects,spvopt) $(LIBRARY)
	$(LINK) -o $@ $^ $(LIBS)

$(BUILD)/bench-spirv-opt: $(call bench_worker_objects,spirv_opt)
	$(LINK) -o $@ $^ -lSPIRV-Tools-opt $(LIBS)

-include $(BENCH_OBJECTS:.o=.d)
