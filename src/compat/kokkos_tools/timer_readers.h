// kp_reader and kp_json_writer, which are other names of the kscope command.
#pragma once

#include "base/alloc.h"

int ks_run_timer_reader(const ks_strings *words);
