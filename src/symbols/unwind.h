// Walking a call stack in optimized code, with no frame pointers. It takes no lock of the
// program's, allocates nothing and never faults, so a signal handler may do it.
#pragma once

#include "base/diagnostics.h"

enum { KS_DEEPEST_STACK = 256 };

typedef struct {
  uintptr_t pc, stack_pointer, frame_pointer, link_register; // the last two may be unknown
} ks_registers;

// Without this, a stack has only its innermost frame. Needs ks_guarded.
bool ks_unwinder_open(ks_error *error);

ks_registers ks_registers_of_signal(const void *context);

KS_INLINE ks_registers ks_registers_here(void) {
  ks_registers here = {0};
#if defined __x86_64__
  __asm__ volatile("mov %%rbp, %0; mov %%rsp, %1; lea 0(%%rip), %2"
                   : "=a"(here.frame_pointer), "=c"(here.stack_pointer), "=d"(here.pc));
#elif defined __aarch64__
  __asm__ volatile("mov %0, x29; mov %1, sp; mov %2, x30; adr %3, ."
                   : "=&r"(here.frame_pointer), "=&r"(here.stack_pointer),
                     "=&r"(here.link_register), "=&r"(here.pc));
#endif
  return here;
}

// Fills in an address inside each frame's current instruction, the innermost first, and returns how
// many. If the stack is the caller's own, `stack_end` is its highest address, and otherwise 0.
size_t ks_unwind(ks_registers registers, uintptr_t stack_end,
                 uintptr_t addresses[KS_DEEPEST_STACK]);
// For a main thread that sleeps in the kernel, which does not tell its frame pointer. Code that
// keeps one, as the C library of Ubuntu and Fedora does, cannot be left without it, so it is
// searched for on the stack.
size_t ks_unwind_sleeper(ks_registers registers, uintptr_t addresses[KS_DEEPEST_STACK]);
