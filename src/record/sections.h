// Sections overlap freely and may move between threads, so each has a timer outside the call trees.
#pragma once

#include "record/recorder.h"

// Ids start at 1; 0 is returned when the section cannot be recorded. Unknown ids get a warning.
uint32_t ks_section_create(ks_thread *thread, const char *label);
void ks_section_start(ks_thread *thread, uint32_t id);
void ks_section_stop(ks_thread *thread, uint32_t id);
void ks_section_destroy(ks_thread *thread, uint32_t id);
void ks_sections_stop_all(ks_thread *thread);
