// One lasting copy of each distinct text, so that equal texts have equal addresses and nobody has
// to free them. For code that runs under ks_guarded; the recorder keeps its own names in the arena.
#pragma once

#include "base/compiler.h"

const char *ks_intern_bytes(const char *text, size_t length) __attribute__((returns_nonnull));
const char *ks_intern(const char *text) __attribute__((returns_nonnull));
KS_PRINTF(1) const char *ks_format(const char *format, ...) __attribute__((returns_nonnull));
