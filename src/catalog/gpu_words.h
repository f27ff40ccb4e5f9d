// The texts and thresholds of the GPU's tables, which the recorder and the analysis share.
#pragma once

// The `cause` of a gap. That of the host is split further by the samples that fell into it.
#define KS_IDLE_HOST "host"
#define KS_IDLE_LAUNCH "launch"
#define KS_IDLE_COPY "copy"
#define KS_IDLE_ALLOCATION "allocation"
#define KS_IDLE_KSCOPE "kscope"

// The `memory` of a copy, on the host's side.
#define KS_PAGEABLE "pageable"
#define KS_PINNED "pinned"

// A smaller copy's time is mostly latency, so its rate says nothing about the link.
enum { KS_LARGE_COPY = 1 << 18 };

// A shorter kernel shares too many of its counter samples with its neighbours.
#define KS_SHORTEST_COUNTED 45e-6

// The metadata of a run in which gpu-counters sampled.
#define KS_COUNTERS_KEY "kscope gpu-counters"
