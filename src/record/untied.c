#include "record/untied.h"

#include <pthread.h>

void ks_untied_set_locked(bool is_locked) {
  static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
  if (is_locked)
    pthread_mutex_lock(&lock);
  else
    pthread_mutex_unlock(&lock);
}
