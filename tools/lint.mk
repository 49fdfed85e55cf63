# `make -j lint`: clang-format and clang-tidy on all C code, ruff and mypy on all Python.

CLANG_FORMAT ?= clang-format-22
CLANG_TIDY ?= clang-tidy-22
RUFF ?= $(DEPS)/ruff/bin/ruff

LINTED_FILES = $(sort $(shell find $(wildcard ir passes opt tests tools) -name '$(1)'))
TIDY_TARGETS := $(addprefix tidy/,$(call LINTED_FILES,*.c))

.PHONY: lint lint-format lint-python $(TIDY_TARGETS)

lint: lint-format lint-python $(TIDY_TARGETS)

lint-format:
	@$(CLANG_FORMAT) --dry-run --Werror $(call LINTED_FILES,*.[ch]) $(call LINTED_FILES,*.[ch]pp)

lint-python:
	@$(RUFF) format --check --quiet $(call LINTED_FILES,*.py)
	@$(RUFF) check --quiet $(call LINTED_FILES,*.py)
	@mypy --strict $(filter-out tests/%,$(call LINTED_FILES,*.py))

# Without carets, clang does not count aloud the warnings that it hides in system headers.
# The analyzer's own limit on paths would take half of the time that CI has.
$(TIDY_TARGETS): tidy/%:
	@$(CLANG_TIDY) --quiet $* -- $(SOURCE_FLAGS) -fno-caret-diagnostics \
		-Xclang -analyzer-config -Xclang max-nodes=40000 \
		$(if $(filter tests/%,$*),$(TEST_DEFINES))
