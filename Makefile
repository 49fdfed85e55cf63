# make         builds build/spvopt and build/libspvopt.a from what is installed
# make demo    installs what it needs, then repairs and optimizes a DXC module
# make test    installs what it needs, then runs the tests (TEST_FLAGS='--filter=cli/*' picks some)
# make check   runs the tests and installs nothing
# make install, uninstall, deb, dist: see tools/package/package.mk
# make lint    runs the formatters' checks and the linters, after `tools/setup lint`

BUILD ?= build
CFLAGS ?= -O2 -g -flto=auto
PYTHON ?= python3
# With 0, nothing is validated, and SPIRV-Tools is not needed.
VALIDATOR ?= 1

# Installation prefixes: those that tools/setup made, or else the system's.
DEPS := $(CURDIR)/.deps
SPIRV_TOOLS ?= $(firstword $(wildcard $(DEPS)/tools) /usr)
SPIRV_HEADERS ?= $(firstword $(wildcard $(DEPS)/headers) /usr)
SPIRV_GRAMMAR ?= $(SPIRV_HEADERS)/include/spirv/unified1

ifeq ($(VALIDATOR),0)
LEFT_OUT = opt/validate.c
else
LEFT_OUT = opt/validate_nothing.c
# conda-forge's library brings a newer libstdc++ than the system's linker knows.
ifneq ($(SPIRV_TOOLS),/usr)
SPIRV_TOOLS_LDFLAGS ?= -L$(SPIRV_TOOLS)/lib -Wl,-rpath,$(abspath $(SPIRV_TOOLS))/lib \
	-Wl,--allow-shlib-undefined
endif
# Not from SPIRV-Tools.pc, which also links the optimizer.
SPIRV_TOOLS_LIBS ?= -lSPIRV-Tools -lstdc++
endif

INCLUDES = -I. $(patsubst %,-isystem %/include,$(filter-out /usr,$(SPIRV_HEADERS) $(SPIRV_TOOLS)))
SOURCE_FLAGS = -std=c23 -D_DEFAULT_SOURCE -Wall -Wextra $(INCLUDES) $(CPPFLAGS)
# Debian's libspirv.h defines this constant in every C file that includes it. Give each its own.
UNIQUE_CONSTANT = -DkDefaultMaxIdBound=max_id_bound_$(subst -,_,$(subst .,_,$(subst /,_,$*)))
COMPILE = $(CC) $(SOURCE_FLAGS) $(UNIQUE_CONSTANT) $(CFLAGS) -MMD -MP
PIC = -fPIC -fno-semantic-interposition
LINK = $(CC) $(CFLAGS) $(LDFLAGS) $(SPIRV_TOOLS_LDFLAGS)
LIBS = $(SPIRV_TOOLS_LIBS) -lm $(LDLIBS)
# Loading the validator is most of a short run. Of its two shared libraries, this one exports less.
LEAN_VALIDATOR = $(if $(wildcard $(SPIRV_TOOLS)/lib/libSPIRV-Tools.a),,$(wildcard \
	$(SPIRV_TOOLS)/lib/libSPIRV-Tools-shared.so))
CLI_LIBS = $(LIBS:-lSPIRV-Tools=-lSPIRV-Tools$(if $(LEAN_VALIDATOR),-shared)) -pthread

# For Windows: one file that needs no DLL of the compiler's, with as much stack as Linux gives.
ifneq ($(findstring mingw,$(shell $(CC) -dumpmachine)),)
EXE = .exe
SOURCE_FLAGS += -D_USE_MATH_DEFINES -D__USE_MINGW_ANSI_STDIO=1
CLI_LIBS += -static -Wl,--stack,8388608
endif

LIBRARY = $(BUILD)/libspvopt.a
CLI = $(BUILD)/spvopt$(EXE)
TESTS = $(BUILD)/spvopt-tests

objects_of = $(patsubst %.c,$(BUILD)/objects/%.o,$(1))
LIBRARY_SOURCES = $(filter-out $(LEFT_OUT), \
	$(wildcard ir/*.c ir/*/*.c passes/*.c passes/*/*.c opt/*.c opt/report/*.c))
LIBRARY_OBJECTS = $(call objects_of,$(LIBRARY_SOURCES)) $(BUILD)/grammar_tables.o
CLI_OBJECTS = $(call objects_of,$(wildcard opt/cli/*.c))
TEST_SOURCES = $(wildcard tests/*/*.c tests/*/*/*.c)
TEST_OBJECTS = $(call objects_of,$(TEST_SOURCES))

# Built into the tests, so that their program also runs by itself and under a debugger.
GLSLANG ?= $(firstword $(wildcard $(abspath $(SPIRV_TOOLS))/bin/glslangValidator) glslangValidator)
LAVAPIPE ?= $(firstword $(wildcard $(abspath $(SPIRV_TOOLS))/share/vulkan/icd.d/lvp_icd*.json \
	/usr/share/vulkan/icd.d/lvp_icd*.json))
TEST_DEFINES = -D_GNU_SOURCE -DTEST_DATA='"$(CURDIR)/tests/data"' -DTEST_CLI='"$(abspath $(CLI))"' \
	-DTEST_GLSLANG='"$(GLSLANG)"' -DTEST_LAVAPIPE='"$(LAVAPIPE)"'

PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: all demo run-demo test check test-program clean FORCE
.DELETE_ON_ERROR:
.SUFFIXES:
MAKEFLAGS += --no-print-directory

all: $(CLI)

# These two start a second make, which sees the prefixes that the set-up has just made.
demo:
	@tools/setup build
	@$(MAKE) $(PARALLEL) --silent run-demo

test:
	@tools/setup test
	@$(MAKE) $(PARALLEL) --silent check

run-demo: $(CLI)
	@PATH="$(SPIRV_TOOLS)/bin:$$PATH" tools/demo $(CLI) $(BUILD)/demo.spv

check: test-program
	$(TESTS) $(TEST_FLAGS)

# The library of Debian's spirv-opt is too old for the second of these.
COMPILERS = $(BUILD)/compiler-on-spvopt $(if $(filter /usr,$(SPIRV_TOOLS)),,$(BUILD)/compiler-on-spirv-opt)
test-program: $(TESTS) $(CLI) $(COMPILERS)

clean:
	rm -rf $(BUILD)

$(LIBRARY): $(LIBRARY_OBJECTS) $(BUILD)/library.settings
	@rm -f $@
	$(AR) qcs $@ $(LIBRARY_OBJECTS)

$(CLI): $(CLI_OBJECTS) $(LIBRARY)
	$(LINK) -o $@ $(CLI_OBJECTS) $(LIBRARY) $(CLI_LIBS)

$(TESTS): $(TEST_OBJECTS) $(LIBRARY) $(BUILD)/test-program.settings
	$(LINK) -o $@ $(TEST_OBJECTS) $(LIBRARY) $(LIBS) -lcriterion -lvulkan

# One source, built against the C++ layer and against the library that it stands in for.
LINK_CXX = $(CXX) -std=c++23 -Wall -Wextra $(filter-out -I.,$(INCLUDES)) $(CFLAGS) $(LDFLAGS) \
	$(SPIRV_TOOLS_LDFLAGS)
$(BUILD)/compiler-on-spvopt: tests/package/compiler.cpp $(wildcard opt/include/*/*) $(LIBRARY)
	$(LINK_CXX) -Iopt/include -Iopt -o $@ $< $(LIBRARY) -lSPIRV-Tools-opt $(LIBS)

$(BUILD)/compiler-on-spirv-opt: tests/package/compiler.cpp $(BUILD)/compiler.settings
	$(LINK_CXX) -O0 -o $@ $< -lSPIRV-Tools-opt $(LIBS)

$(BUILD)/objects/%.o: %.c $(BUILD)/compiler.settings
	@mkdir -p $(@D)
	$(COMPILE) $(PIC) -c -o $@ $<

$(BUILD)/objects/tests/%.o: tests/%.c $(BUILD)/compiler.settings $(BUILD)/tests.settings
	@mkdir -p $(@D)
	$(COMPILE) $(TEST_DEFINES) -O1 -fno-lto -c -o $@ $<

$(BUILD)/grammar_tables.o: $(BUILD)/%.o: $(BUILD)/%.c
	$(COMPILE) $(PIC) -c -o $@ $<

$(BUILD)/grammar_tables.c: tools/generate_grammar.py ir/effects.txt \
		$(SPIRV_GRAMMAR)/spirv.core.grammar.json $(BUILD)/compiler.settings
	$(PYTHON) tools/generate_grammar.py $(SPIRV_GRAMMAR) ir/effects.txt $@

$(SPIRV_GRAMMAR)/spirv.core.grammar.json:
	$(error $@ is missing: run `tools/setup build`, or set SPIRV_HEADERS and SPIRV_TOOLS)

# Each is rewritten only when its text changes, so a new flag or a deleted source rebuilds.
$(BUILD)/compiler.settings: export SETTINGS = $(COMPILE) $(LINK) $(LIBS) $(SPIRV_GRAMMAR)
$(BUILD)/library.settings: export SETTINGS = $(LIBRARY_SOURCES)
$(BUILD)/tests.settings: export SETTINGS = $(TEST_DEFINES)
$(BUILD)/test-program.settings: export SETTINGS = $(TEST_SOURCES)
$(BUILD)/%.settings: FORCE
	@mkdir -p $(@D)
	@echo "$$SETTINGS" | cmp -s - $@ || echo "$$SETTINGS" > $@

$(BUILD)/compiler.settings: | $(SPIRV_GRAMMAR)/spirv.core.grammar.json

include tools/lint.mk
include tools/package/package.mk
-include tools/bench/bench.mk
-include tools/fuzz/fuzz.mk
-include tools/gpu_time/gpu_time.mk
-include tools/random/random.mk
-include $(patsubst %.o,%.d,$(LIBRARY_OBJECTS) $(CLI_OBJECTS) $(TEST_OBJECTS))
