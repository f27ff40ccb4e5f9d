// Walks the stack with a private copy of the compiler's unwinder. The program's own copy may be
// the very caller of malloc, with its lock held.
#include "sources/heap/calls.h"

#include <unwind.h>

typedef struct {
  ks_heap_call call;
  ks_heap_frame *frames;
  size_t count;
} walk;

// Only x86 keeps the return address at a fixed place, and even there a signal's frame does not.
static const void *const *slot_of(struct _Unwind_Context *context, const void *return_address) {
#ifdef __x86_64__
  const void *const *slot = (const void *const *)_Unwind_GetCFA(context) - 1;
  int is_interrupted;
  _Unwind_GetIPInfo(context, &is_interrupted);
  if (!is_interrupted && *slot == return_address) return slot;
#endif
  return NULL;
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *so_far) {
  walk *stack = so_far;
  const void *return_address = (const void *)_Unwind_GetIP(context);
  if (!return_address) return _URC_END_OF_STACK;
  if (!stack->count && return_address != stack->call.return_address) return _URC_NO_REASON;
  stack->frames[stack->count++] = (ks_heap_frame){return_address, slot_of(context, return_address)};
  return stack->count < KS_HEAP_STACK_DEPTH ? _URC_NO_REASON : _URC_END_OF_STACK;
}

size_t ks_heap_unwind(ks_heap_call call, ks_heap_frame frames[KS_HEAP_STACK_DEPTH]) {
  walk stack = {call, frames, 0};
  frames[0] = (ks_heap_frame){.return_address = call.return_address};
  _Unwind_Backtrace(add_frame, &stack);
  return KS_MAX(stack.count, 1);
}
