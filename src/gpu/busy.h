// The length of a union of intervals that arrive nearly in order, in bounded memory.
#pragma once

#include "base/compiler.h"

enum { KS_BUSY_SPANS = 1 << 15 };

typedef struct {
  uint64_t start, end;
} ks_span;

typedef struct {
  uint64_t forgotten_until; // anything earlier is taken as counted
  size_t count;
  ks_span spans[KS_BUSY_SPANS]; // disjoint and ascending
} ks_busy;

// Returns by how much the union grew.
uint64_t ks_busy_add(ks_busy *busy, ks_span span);
