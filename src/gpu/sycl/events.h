// Keeps the event of each launch until its work has finished, and then reports its times.
#pragma once

#include "gpu/backend.h"
#include "gpu/sycl/handles.h"

typedef struct ks_ur_launch {
  struct ks_ur_launch *next;
  void *event; // with a reference of ours
  ks_ur_queue *queue;
  uint64_t submitted; // as ks_clock_nanoseconds
  double items;       // of a kernel
  bool is_wanted;     // and not left to be estimated
  ks_device_work work;
  ks_kernel_shape shape;
} ks_ur_launch;

// A zeroed launch, or NULL if too many are waiting. It goes to one of the next two functions.
ks_ur_launch *ks_ur_launch_create(void);
void ks_ur_launch_await(ks_ur_launch *launch);
void ks_ur_launch_discard(ks_ur_launch *launch);

// Without `force`, a queue is read only as far as its first unfinished work.
void ks_ur_collect(const ks_gpu_client *client, bool force);
// After each launch. Now and then it reports finished work, while that is still in this core's
// cache, so that the driver can reuse the events.
void ks_ur_keep_up(const ks_gpu_client *client);
// Ends all collecting. The runtime must still be up if the waiting events are to be released.
void ks_ur_close(bool releases_events);
