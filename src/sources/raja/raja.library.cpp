// libkscope_raja.so, which RAJA loads from RAJA_PLUGINS.
#include "sources/raja/calls.h"
#include "toolkit/attach.h"

#include <RAJA/util/PluginStrategy.hpp>

using RAJA::util::PluginContext;
using RAJA::util::PluginStrategy;

// RAJA is usually an archive inside the program, which does not export these. A hidden copy of the
// base class spares linking an archive that may not be position-independent.
PluginStrategy::PluginStrategy() = default;
void PluginStrategy::init(const RAJA::util::PluginOptions &) {}
void PluginStrategy::preCapture(const PluginContext &) {}
void PluginStrategy::postCapture(const PluginContext &) {}
void PluginStrategy::preLaunch(const PluginContext &) {}
void PluginStrategy::postLaunch(const PluginContext &) {}
void PluginStrategy::finalize() {}

namespace {

// Kernels have names from RAJA 2025.03.1.
template <class Context>
auto name_in(const Context &context, int) -> decltype(context.kernel_name.c_str()) {
  return context.kernel_name.c_str();
}
template <class Context> const char *name_in(const Context &, long) { return ""; }

bool is_on_host(const PluginContext &context) { return context.platform == RAJA::Platform::host; }

class Plugin : public PluginStrategy {
public:
  Plugin(const ks_raja_calls *calls, bool has_names) : kscope(calls), reads_names(has_names) {}

  void preCapture(const PluginContext &context) override {
    kscope->begin_capture(is_on_host(context));
  }
  void postCapture(const PluginContext &) override { kscope->end(); }
  void preLaunch(const PluginContext &context) override {
    kscope->begin_kernel(is_on_host(context), reads_names ? name_in(context, 0) : "");
  }
  void postLaunch(const PluginContext &) override { kscope->end(); }

private:
  const ks_raja_calls *kscope;
  bool reads_names;
};

// RAJA owns the result, and cannot take a null pointer.
PluginStrategy *make_plugin(bool has_names) {
  auto *calls = static_cast<const ks_raja_calls *>(kscope_attach("raja", sizeof(ks_raja_calls)));
  return calls ? new Plugin(calls, has_names) : new PluginStrategy;
}

} // namespace

#pragma GCC visibility push(default)
extern "C" PluginStrategy *RAJAGetPlugin() { return make_plugin(true); }
// A RAJA that asks by the old name has no kernel names, whichever headers this was built with.
extern "C" PluginStrategy *getPlugin() { return make_plugin(false); }
#pragma GCC visibility pop
