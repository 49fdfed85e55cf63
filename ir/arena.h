/* Bump allocation, and the one way out of a run that cannot go on. */
#ifndef IR_ARENA_H
#define IR_ARENA_H

#include <setjmp.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* conda-forge has no newer compiler for Windows than GCC 15. */
#if __GNUC__ < 16 && !defined(__clang__) && !defined(__MINGW32__)
#error "spvopt needs GCC 16 or later"
#endif

/* Under AddressSanitizer, only what has been allocated may be touched. */
#if __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
enum { IR_RED_ZONE = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(memory, size) (void)0
#define ASAN_UNPOISON_MEMORY_REGION(memory, size) (void)0
enum { IR_RED_ZONE = 0 };
#endif

/* For the few paths that every instruction takes, where the compiler's own guesses cost time. */
#define IR_RARELY(condition) __builtin_expect_with_probability(!!(condition), 0, 0.999)
#define IR_INLINE inline __attribute__((always_inline))
#define IR_NO_INLINE __attribute__((noinline))

/* All memory of a run lies in arenas, so a failure can jump straight back to whoever began it. */
typedef struct {
    jmp_buf jump;
    char message[4096];
} IrFailure;

/* To mingw-w64, plain "printf" means Microsoft's old formats, which lack %zu. */
#if defined(__MINGW32__) && !defined(__clang__)
#define IR_PRINTF gnu_printf
#else
#define IR_PRINTF printf
#endif

[[noreturn, gnu::cold, gnu::format(IR_PRINTF, 2, 3)]]
void ir_raise(IrFailure *failure, const char *format, ...);

/* Where memory comes from. Zeroed, it is malloc and free. */
typedef struct {
    void *(*allocate)(void *context, size_t size);
    void (*release)(void *context, void *memory);
    void *context;
} IrHeap;

/* Returns null when memory runs out. */
void *ir_heap_allocate(IrHeap heap, size_t size);
/* Does nothing for null. */
void ir_heap_release(IrHeap heap, void *memory);

typedef struct IrChunk IrChunk;

/* Zeroed, with `failure` set, it is an empty arena. Chunks are kept for reuse until it is freed. */
typedef struct {
    char *cursor, *end;
    IrChunk *current, *first;
    size_t capacity; /* Of all chunks. */
    IrFailure *failure;
    IrHeap heap;
} IrArena;

typedef struct {
    char *cursor;
    IrChunk *chunk;
} IrArenaMark;

IR_NO_INLINE void ir_arena_advance(IrArena *arena, size_t size);
IrArenaMark ir_arena_mark(const IrArena *arena);
/* No less than what was allocated since the mark. */
size_t ir_arena_size_since(const IrArena *arena, IrArenaMark mark);
/* Gives back all that was allocated since the mark; a zeroed mark gives back everything. */
void ir_arena_release(IrArena *arena, IrArenaMark mark);
void ir_arena_free(IrArena *arena);

static IR_INLINE size_t ir_room_for(size_t size)
{
    return (size + 7 + IR_RED_ZONE) & ~(size_t)7;
}

static IR_INLINE void *ir_allocate_raw(IrArena *arena, size_t size)
{
    size_t room = ir_room_for(size);
    if (IR_RARELY(room >= (uintptr_t)arena->end - (uintptr_t)arena->cursor))
        ir_arena_advance(arena, room);
    void *memory = arena->cursor;
    arena->cursor += room;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

/* Does nothing unless it was the latest allocation. */
static inline void ir_take_back(IrArena *arena, void *memory, size_t size)
{
    if ((char *)memory + ir_room_for(size) == arena->cursor)
        arena->cursor = memory;
}

static inline void *ir_allocate(IrArena *arena, size_t size)
{
    return memset(ir_allocate_raw(arena, size), 0, size);
}

/* Zeroed. */
#define ir_new(arena, Type, count) ((Type *)ir_allocate(arena, sizeof(Type) * (size_t)(count)))

[[gnu::format(IR_PRINTF, 2, 3)]] char *ir_format(IrArena *arena, const char *format, ...);

/* A growing array; zeroed, it is empty. */
#define IR_VECTOR(Type)                                                                            \
    struct {                                                                                       \
        Type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }

IR_NO_INLINE void *ir_grow(IrArena *arena, const void *items, uint32_t *capacity, size_t item_size);

/* Gives an empty vector room for so many items. */
#define ir_reserve(arena, vector, room)                                                            \
    ((vector).capacity = (room),                                                                   \
     (vector).items = ir_allocate_raw(arena, (vector).capacity * sizeof *(vector).items))

#define ir_push(arena, vector, ...)                                                                \
    do {                                                                                           \
        if (IR_RARELY((vector).count == (vector).capacity))                                        \
            (vector).items =                                                                       \
                ir_grow(arena, (vector).items, &(vector).capacity, sizeof *(vector).items);        \
        (vector).items[(vector).count] = (__VA_ARGS__);                                            \
        (vector).count++;                                                                          \
    } while (0)

#define IR_LENGTH(array) (sizeof(array) / sizeof *(array))

#endif
