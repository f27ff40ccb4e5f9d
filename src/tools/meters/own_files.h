// The files that meters keep open and read at each begin and end.
#pragma once

#include "base/compiler.h"

// Moves a descriptor above those that the program is likely to use or reuse. -1 with errno set.
int ks_descriptor_set_aside(int descriptor);
int ks_open_aside(const char *path);

// From the start of the file, each time.
bool ks_reread_text(int file, char *text, size_t room);
// The first numbers in it, whatever stands between them.
bool ks_reread_numbers(int file, uint64_t *numbers, size_t count);

// What meters read is not the program's input. It is counted from the first time that one asks.
void ks_note_own_reading(size_t bytes);
uint64_t ks_own_bytes_read(void);
