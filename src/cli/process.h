// What /proc tells about a process. Nothing here touches the process itself.
#pragma once

#include "base/compiler.h"

bool ks_process_is_running(int pid);
// Also true for the ancestor itself.
bool ks_process_descends_from(int pid, int ancestor);
