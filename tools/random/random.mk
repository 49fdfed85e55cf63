# make random   builds build/random, which tries spvopt on random programs (see build/random --help)

RANDOM_OBJECTS = $(call objects_of,$(wildcard tools/random/*.c) tests/support/vulkan/device.c)

.PHONY: random
random: $(BUILD)/random

$(BUILD)/random: $(BUILD)/random-worker FORCE
	@printf '#!/bin/sh\nexec %s "%s" --worker="%s" "$$@"\n' '$(PYTHON)' \
		'$(CURDIR)/tools/random/campaign.py' '$(abspath $<)' > $@
	@chmod +x $@

$(BUILD)/random-worker: $(RANDOM_OBJECTS) $(LIBRARY)
	$(LINK) -o $@ $^ $(LIBS) -lvulkan

-include $(RANDOM_OBJECTS:.o=.d)
