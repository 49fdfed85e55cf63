#include "ir/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

enum { CHUNK_SIZE = 120 << 10, LARGE_ARENA = 24 << 20, LARGE_CHUNK_SIZE = 16 << 20, PAGE = 4096 };

struct IrChunk {
    IrChunk *next;
    size_t size;
    char bytes[];
};

void ir_raise(IrFailure *failure, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure->message, sizeof failure->message, format, arguments);
    va_end(arguments);
    longjmp(failure->jump, 1);
}

void *ir_heap_allocate(IrHeap heap, size_t size)
{
    return heap.allocate ? heap.allocate(heap.context, size) : malloc(size);
}

void ir_heap_release(IrHeap heap, void *memory)
{
    if (!heap.allocate)
        free(memory);
    else if (memory)
        heap.release(heap.context, memory);
}

static void free_chunk(IrArena *arena, IrChunk *chunk)
{
    /* The caller's allocator may use the memory again without the sanitizer's knowledge. */
    ASAN_UNPOISON_MEMORY_REGION(chunk->bytes, chunk->size);
    arena->capacity -= chunk->size;
    ir_heap_release(arena->heap, chunk);
}

/* Page faults and missed address translations can take longer than the passes. A large arena gets
 * huge pages. One that has outgrown its first chunk gets the pages of the next all at once. */
static void ask_for_pages([[maybe_unused]] IrChunk *chunk, [[maybe_unused]] bool are_huge)
{
#ifdef __linux__
    madvise(chunk->bytes + -(uintptr_t)chunk->bytes % PAGE, chunk->size - PAGE,
            are_huge ? MADV_HUGEPAGE : MADV_POPULATE_WRITE);
#endif
}

static IrChunk *new_chunk(IrArena *arena, size_t size)
{
    bool is_large = arena->capacity >= LARGE_ARENA && !arena->heap.allocate;
    size_t least = is_large ? LARGE_CHUNK_SIZE : CHUNK_SIZE;
    size_t capacity = size < least ? least : size + 8;
    IrChunk *chunk = ir_heap_allocate(arena->heap, sizeof *chunk + capacity);
    if (!chunk)
        ir_raise(arena->failure, "out of memory");
    *chunk = (IrChunk){nullptr, capacity};
    if (is_large || (arena->capacity && size < PAGE && !arena->heap.allocate))
        ask_for_pages(chunk, is_large);
    arena->capacity += capacity;
    return chunk;
}

/* Takes the first chunk that is large enough out of the list, if there is one. */
static IrChunk *take_fitting_chunk(IrChunk **link, size_t size)
{
    while (*link && (*link)->size <= size)
        link = &(*link)->next;
    IrChunk *chunk = *link;
    if (chunk)
        *link = chunk->next;
    return chunk;
}

void ir_arena_advance(IrArena *arena, size_t size)
{
    IrChunk **link = arena->current ? &arena->current->next : &arena->first;
    IrChunk *chunk = take_fitting_chunk(link, size);
    if (!chunk) {
        /* It takes the place of those that are too small, so that the arena grows no further than
         * it must. */
        for (size_t goal = arena->capacity; *link && arena->capacity + size > goal;)
            free_chunk(arena, take_fitting_chunk(link, 0));
        chunk = new_chunk(arena, size);
    }
    chunk->next = *link;
    *link = chunk;
    ir_arena_release(arena, (IrArenaMark){chunk->bytes, chunk});
}

IrArenaMark ir_arena_mark(const IrArena *arena)
{
    return (IrArenaMark){arena->cursor, arena->current};
}

size_t ir_arena_size_since(const IrArena *arena, IrArenaMark mark)
{
    size_t size = 0;
    const IrChunk *chunk = mark.chunk ? mark.chunk : arena->first;
    for (; chunk != arena->current; chunk = chunk->next)
        size += chunk->size;
    return size + (size_t)(arena->cursor - chunk->bytes) -
           (mark.chunk ? (size_t)(mark.cursor - mark.chunk->bytes) : 0);
}

void ir_arena_release(IrArena *arena, IrArenaMark mark)
{
    char *end = mark.chunk ? mark.chunk->bytes + mark.chunk->size : nullptr;
    if (mark.chunk)
        ASAN_POISON_MEMORY_REGION(
            mark.cursor, (mark.chunk == arena->current ? arena->cursor : end) - mark.cursor);
    arena->current = mark.chunk;
    arena->cursor = mark.cursor;
    arena->end = end;
}

void ir_arena_free(IrArena *arena)
{
    while (arena->first) {
        IrChunk *next = arena->first->next;
        free_chunk(arena, arena->first);
        arena->first = next;
    }
    ir_arena_release(arena, (IrArenaMark){});
}

char *ir_format(IrArena *arena, const char *format, ...)
{
    char start[128];
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(start, sizeof start, format, arguments) + 1;
    va_end(arguments);
    char *text = ir_allocate_raw(arena, size);
    if (size <= sizeof start)
        return memcpy(text, start, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void *ir_grow(IrArena *arena, const void *items, uint32_t *capacity, size_t item_size)
{
    uint32_t old = *capacity;
    if (old > UINT32_MAX / 2)
        ir_raise(arena->failure, "out of memory");
    *capacity = old ? old * 2 : 8;
    void *larger = ir_allocate_raw(arena, *capacity * item_size);
    return old ? memcpy(larger, items, old * item_size) : larger;
}
