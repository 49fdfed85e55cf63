# make fuzz FUZZ_TARGET=pipeline FUZZ_SECONDS=600
#     runs libFuzzer with ASan and UBSan. The targets are reader, pipeline and flags.

FUZZ_TARGET ?= pipeline
FUZZ_SECONDS ?= 60
FUZZ_BUILD = build/fuzz
FUZZ_CORPUS = $(FUZZ_BUILD)/corpus-$(FUZZ_TARGET)
FUZZ_CFLAGS = -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all

.PHONY: fuzz
fuzz:
	@$(MAKE) $(PARALLEL) --silent CC=clang-22 BUILD=$(FUZZ_BUILD) CFLAGS='$(FUZZ_CFLAGS)' \
		$(FUZZ_BUILD)/fuzzer $(FUZZ_BUILD)/spvopt
	@mkdir -p $(FUZZ_CORPUS)
ifeq ($(FUZZ_TARGET),flags)
	@$(FUZZ_BUILD)/spvopt --help | grep -o -e '--[a-z=-]*' | split -l 4 - $(FUZZ_CORPUS)/flags-
else
	@cp $$(find tests/data -name '*.spv' -size -32k) $(FUZZ_CORPUS)
	@printf '0x07230203, 0x00010000,\r\n' > $(FUZZ_CORPUS)/words.txt
	@printf '03022307\n00000100\n' > $(FUZZ_CORPUS)/bytes.txt
endif
	FUZZ_TARGET=$(FUZZ_TARGET) $(FUZZ_BUILD)/fuzzer -max_total_time=$(FUZZ_SECONDS) -timeout=10 \
		-max_len=12000 -entropic=0 -artifact_prefix=$(FUZZ_BUILD)/ $(FUZZ_CORPUS)

$(BUILD)/fuzzer: $(call objects_of,$(wildcard tools/fuzz/*.c)) \
		$(filter-out %/main.o,$(CLI_OBJECTS)) $(LIBRARY)
	$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBS)
