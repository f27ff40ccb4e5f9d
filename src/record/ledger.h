// The memory ledger: what is live in each space, who allocated it, and who held it at the peak.
#pragma once

#include "record/recorder.h"

void ks_ledger_record(ks_thread *thread, ks_memory_event *event);
