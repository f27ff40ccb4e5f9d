// Timers that are in no tree and last for one frame, so that listeners hear of frames that are not
// recorded: at a limit, or when no tool wants a tree. Memory then follows depth and not labels.
#pragma once

#include "record/recorder.h"

// The timer is the caller's until it clears `is_taken`. NULL for a tool's fence, at the limit of
// depth, or out of memory.
ks_timer *ks_transient_child(ks_timer *parent, ks_kind kind, const char *label);
