#include "profile/arena_view.h"

#include "base/intern.h"

bool ks_arena_view_is_valid(ks_arena_view view) {
  return view.size >= sizeof *view.header && KS_ACQUIRE(view.header->magic) == KS_ARENA_MAGIC;
}

const void *ks_arena_relocate(ks_arena_view view, const void *pointer, size_t size,
                              size_t alignment) {
  uintptr_t offset = (uintptr_t)pointer - view.header->base;
  if (!pointer || offset >= view.size || size > view.size - offset || offset % alignment)
    return NULL;
  return (const char *)view.header + offset;
}

const void *ks_arena_next(ks_arena_view view, const ks_link *link, size_t size) {
  const ks_link *next = ks_arena_relocate(view, KS_ACQUIRE(link->next), size, _Alignof(ks_link));
  return next && next->position == link->position + 1 ? next : NULL;
}

const char *ks_arena_text(ks_arena_view view, const char *pointer) {
  const char *text = KS_FOLLOW(view, char, pointer);
  if (!text) return ks_intern("");
  return ks_intern_bytes(text, view.size - (text - (const char *)view.header));
}
