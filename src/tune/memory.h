// What the tuner remembers between runs, and shares between ranks. Runs under ks_guarded.
#pragma once
#include "tune/contexts.h"

#include <pthread.h>

// Guards the searches, and what is remembered of the cache.
extern pthread_mutex_t ks_tuner_lock;
// Runs work under ks_guarded and that lock.
void ks_tuner_run(void (*work)(void *), void *argument);

void ks_tuner_open_cache(const char *path);
// With the lock held: gives a new context what the cache has for it.
void ks_tuner_recall(ks_context *context);
// Merges the searches and the file, both ways. It waits up to `patience` seconds for other ranks.
void ks_tuner_share(double patience);
