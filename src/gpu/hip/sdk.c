#include "gpu/hip/sdk.h"

#include "base/library.h"

ks_sdk_functions ks_sdk;

static bool is_known(uint32_t version) {
  return (version >= KS_SDK_OF_ROCM_6_2 && version < KS_SDK_AFTER_ROCM_6_4) ||
         (version >= KS_SDK_OF_ROCM_7 && version < KS_SDK_AFTER_ROCM_7);
}

bool ks_sdk_bind(uint32_t version, ks_error *error) {
  if (!is_known(version))
    return KS_FAIL(error, "kscope knows 0.4 to 0.6 and 1.x, of ROCm 6.2 to 7, and this is %u.%u",
                   version / 10000, version / 100 % 100);
  ks_sdk.version = version;
  const char *files[] = {
      version < KS_SDK_OF_ROCM_7 ? "librocprofiler-sdk.so.0" : "librocprofiler-sdk.so.1", NULL};
  ks_library library;
  if (!ks_library_open(&library, "rocprofiler_create_context", files, error)) return false;
#define BIND(name, parameters)                                                                     \
  if (!(ks_sdk.name = ks_library_symbol(library, "rocprofiler_" #name)))                           \
    return KS_FAIL(error, "it has no rocprofiler_" #name);
#define BIND_RENAMED(name, former, parameters)                                                     \
  if (!(ks_sdk.name = ks_library_symbol(library, "rocprofiler_" #former))) BIND(name, parameters)
  BIND(get_status_string, ())
  KS_SDK_FUNCTIONS(BIND)
  KS_SDK_RENAMED_FUNCTIONS(BIND_RENAMED)
  return true;
}

bool ks_sdk_succeeded(int status, const char *function, ks_error *error) {
  if (!status) return true;
  const char *text = ks_sdk.get_status_string(status);
  return KS_FAIL(error, "rocprofiler_%s: %s", function, text ? text : "an unknown error");
}

static void on_callback_6(ks_sdk_callback_6 record, uint64_t *data, const ks_sdk_handler *handler) {
  handler->on_event(&record.event, data);
}

static void on_callback_7(ks_sdk_callback_7 record, uint64_t *data, const ks_sdk_handler *handler) {
  handler->on_event(&record.event, data);
}

bool ks_sdk_trace(uint64_t context, int kind, const ks_sdk_handler *handler, ks_error *error) {
  ks_sdk_any_callback *callback = ks_sdk.version < KS_SDK_OF_ROCM_7
                                      ? (ks_sdk_any_callback *)on_callback_6
                                      : (ks_sdk_any_callback *)on_callback_7;
  return KS_SDK_CALL(error, configure_callback_tracing_service, context, kind, NULL, 0, callback,
                     (void *)handler);
}
