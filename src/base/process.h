// What /proc tells about a process. Nothing here touches the process itself.
#pragma once

#include "base/alloc.h"

bool ks_process_is_running(int pid);
// Also true for the ancestor itself.
bool ks_process_descends_from(int pid, int ancestor);
// As it was started, whatever the program has done to argv since. Interned.
ks_strings ks_own_command_line(void);
// Whether the name of one of an ancestor's mappings holds this text.
bool ks_an_ancestor_has_mapped(const char *text);
