// What a shell offers for a command line that is being typed.
#pragma once

#include "base/buffer.h"

// `words` follow "kscope", and the last is unfinished. The first line of the answer says what
// belongs there: "words", which follow one to a line for the shell to filter, "files" or
// "commands".
void ks_put_completions(ks_buffer *out, const char *const *words, size_t count);
