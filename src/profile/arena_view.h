// Reading a recorder's arena: this process's own, or the file of another process, which may still
// be running or may have died in the middle of a store.
#pragma once
#include "record/layout.h"

bool ks_arena_view_is_valid(ks_arena_view view);

// The reader's address for a pointer of the writer's, or NULL if it does not fit in the arena.
const void *ks_arena_relocate(ks_arena_view view, const void *pointer, size_t size,
                              size_t alignment);
#define KS_FOLLOW(view, type, pointer)                                                             \
  ((const type *)ks_arena_relocate(view, pointer, sizeof(type), _Alignof(type)))

const void *ks_arena_next(ks_arena_view view, const ks_link *link, size_t size);
#define KS_EACH_LISTED(type, item, view, list)                                                     \
  for (const type *item = ks_arena_next(view, &(view).header->list.head, sizeof *item); item;      \
       item = ks_arena_next(view, &item->link, sizeof *item))

// Interned, and empty for a bad pointer.
const char *ks_arena_text(ks_arena_view view, const char *pointer);
