// One vendor's GPU, driven through its own libraries, which are opened at run time.
#pragma once

#include "base/library.h"
#include "catalog/kinds.h"

enum { KS_CHECK_COPY_BYTES = 16 << 20 };

// All but `find` are called only while each has succeeded.
typedef struct {
  const char *name;
  ks_backend backend;
  // Names the first device. False if there is no runtime or no device.
  bool (*find)(char *device, int size, ks_error *error);
  // Builds a kernel that keeps one thread busy for some milliseconds, and allocates for the copy.
  bool (*prepare)(ks_error *error);
  // These return the vendor's status, which is zero for success.
  int (*launch)(void);
  int (*copy)(const void *from); // to the device
  int (*wait)(void);
} ks_check_vendor;

extern const ks_check_vendor ks_check_cuda, ks_check_hip, ks_check_sycl;

// Calls a function whose parameters are all integers and pointers, and returns its status, or -1 if
// the library lacks it. Surplus arguments do no harm on any ABI that has a GPU.
enum { KS_CHECK_MOST_WORDS = 16 };
int ks_check_call(ks_library library, const char *function,
                  const uintptr_t words[KS_CHECK_MOST_WORDS]);
bool ks_check_succeeded(int status, const char *function, ks_error *error);

#define KS_WORD(pointer) ((uintptr_t)(pointer))
#define KS_STATUS_OF(library, function, ...)                                                       \
  ks_check_call(library, #function, (uintptr_t[KS_CHECK_MOST_WORDS]){__VA_ARGS__})
#define KS_TRY(library, function, ...)                                                             \
  ks_check_succeeded(KS_STATUS_OF(library, function, __VA_ARGS__), #function, error)
