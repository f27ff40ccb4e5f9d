// The two layouts of the leak list. These need ks_guarded.
#pragma once
#include "base/buffer.h"
#include "sources/heap/leaks.h"

// The largest few, each with the innermost frames of the program's own.
void ks_heap_put_largest_leaks(ks_buffer *out, ks_heap_leaks *leaks, bool with_lines);
// All, with whole stacks, in APEX's wording.
void ks_heap_put_all_leaks(ks_buffer *out, ks_heap_leaks *leaks, bool with_lines);
