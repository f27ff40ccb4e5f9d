// Labels that hold a step number would grow the recording with every step. Past KS_MAX_UNFOLDED,
// a label that is new has each of its numbers replaced by '#'.
#pragma once

// The label itself, or its pattern in the arena, which then counts as a warning.
const char *ks_label_folded(const char *label);
