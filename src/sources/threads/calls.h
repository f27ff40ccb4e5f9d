// What libkscope_threads.so may call in the core.
#pragma once
#include "toolkit/source.h"

#include <pthread.h>

typedef void *ks_start_routine(void *argument);
typedef int ks_thread_creator(pthread_t *created, const pthread_attr_t *attributes,
                              ks_start_routine *routine, void *argument);

typedef struct {
  void (*load)(void);
  void (*unload)(void);
  int (*create)(ks_thread_creator *next, pthread_t *created, const pthread_attr_t *attributes,
                ks_start_routine *routine, void *argument);
  uint64_t (*begin_call)(const char *name);
  void (*end_call)(uint64_t id);
} ks_threads_calls;
