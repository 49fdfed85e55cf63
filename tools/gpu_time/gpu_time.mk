# make gpu-time   builds build/gpu-time, which times compute modules on a Vulkan device

GPU_TIME_OBJECTS = $(call objects_of,$(wildcard tools/gpu_time/*.c))

.PHONY: gpu-time
gpu-time: $(BUILD)/gpu-time

$(BUILD)/gpu-time: $(GPU_TIME_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lvulkan -lm

-include $(GPU_TIME_OBJECTS:.o=.d)
