/* Any error ends the tool with a message. */
#ifndef TOOLS_GPU_TIME_FAIL_H
#define TOOLS_GPU_TIME_FAIL_H

#include <err.h>
#include <stdlib.h>

#define FAIL(...) errx(EXIT_FAILURE, __VA_ARGS__)

#define CHECK(call)                                                                                \
    do {                                                                                           \
        VkResult result = call;                                                                    \
        if (result < 0)                                                                            \
            FAIL("Vulkan error %d from %s", result, #call);                                        \
    } while (0)

static inline void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        FAIL("out of memory");
    return memory;
}

#endif
