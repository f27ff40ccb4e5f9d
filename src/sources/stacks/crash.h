// With --catch-crashes, the stack at a fatal signal.
#pragma once

#include "base/compiler.h"

// On the main thread.
void ks_crashes_catch(void);
// For kscope's own thread: records the stack of a thread that has crashed, and lets it die. True
// once that has happened.
bool ks_crash_record(void);
