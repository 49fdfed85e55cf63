#include "ir/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { CHUNK_SIZE = 120 * 1024 };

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
    if (chunk)
        ASAN_UNPOISON_MEMORY_REGION(chunk->bytes, chunk->size);
    ir_heap_release(arena->heap, chunk);
}

void ir_arena_advance(IrArena *arena, size_t size)
{
    IrChunk **link = arena->current ? &arena->current->next : &arena->first;
    IrChunk *chunk = *link;
    if (!chunk || chunk->size <= size) {
        /* Replacing the chunk that is too small keeps a reused arena from growing without end. */
        size_t capacity = size < CHUNK_SIZE ? CHUNK_SIZE : size + 8;
        IrChunk *larger = ir_heap_allocate(arena->heap, sizeof *larger + capacity);
        if (!larger)
            ir_raise(arena->failure, "out of memory");
        *larger = (IrChunk){chunk ? chunk->next : NULL, capacity};
        free_chunk(arena, chunk);
        *link = chunk = larger;
    }
    ir_arena_release(arena, (IrArenaMark){chunk->bytes, chunk});
}

IrArenaMark ir_arena_mark(const IrArena *arena)
{
    return (IrArenaMark){arena->cursor, arena->current};
}

void ir_arena_release(IrArena *arena, IrArenaMark mark)
{
    arena->current = mark.chunk;
    arena->cursor = mark.cursor;
    arena->end = mark.chunk ? mark.chunk->bytes + mark.chunk->size : NULL;
    if (mark.chunk)
        ASAN_POISON_MEMORY_REGION(arena->cursor, arena->end - arena->cursor);
}

void ir_arena_free(IrArena *arena)
{
    while (arena->first) {
        IrChunk *next = arena->first->next;
        free_chunk(arena, arena->first);
        arena->first = next;
    }
    ir_arena_release(arena, (IrArenaMark){0});
}

char *ir_format(IrArena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = ir_allocate_raw(arena, size);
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
