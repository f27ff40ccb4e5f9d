#include "runtime/chain.h"

#include "base/buffer.h"
#include "base/process.h"
#include "base/text.h"
#include "catalog/presets.h"
#include "connectors/foreign/foreign.h"
#include "job/environment.h"
#include "toolkit/host.h"

#include <dlfcn.h>
#include <string.h>

// Kokkos takes its option out of argv, but /proc still has the words.
static const char *list_on_command_line(void) {
  ks_strings words = ks_own_command_line();
  const char *list = NULL;
  KS_EACH (word, words)
    if (ks_tool_list_in(*word)) list = ks_tool_list_in(*word);
  free(words.at);
  return list;
}

static const char *own_path(void) {
  Dl_info own;
  return dladdr((void *)own_path, &own) ? own.dli_fname : "";
}

// By being it, or by linking it as libkscope_tune.so does.
static bool brings_this_library(const char *entry) {
  void *library = dlopen(entry, RTLD_LAZY | RTLD_NOLOAD),
       *own = dlopen(own_path(), RTLD_LAZY | RTLD_NOLOAD);
  return library && own && dlsym(library, "kscope_attach") == dlsym(own, "kscope_attach");
}

// The user's list from this library on. It is just the library if it was loaded some other way.
static ks_strings own_entry_and_followers(void) {
  const char *lists[] = {list_on_command_line(), getenv("KOKKOS_TOOLS_LIBS"),
                         getenv("KOKKOS_PROFILE_LIBRARY")};

  size_t sequence = (size_t)ks_host_own_sequence();
  ks_strings entries = {0};
  for (size_t i = 0; i < KS_COUNT(lists) && !entries.count; i++) {
    ks_strings all = ks_split(lists[i] ? lists[i] : "", ";");
    if (sequence < all.count && brings_this_library(all.at[sequence]))
      for (size_t at = sequence; at < all.count; at++) KS_APPEND(entries, all.at[at]);
    free(all.at);
  }
  dlerror();
  if (!entries.count) KS_APPEND(entries, own_path());
  return entries;
}

static const char *tools_of(const ks_preset *preset) {
  if (!preset) preset = &ks_presets[0];
  ks_host_add_preset(preset);
  return preset->tools;
}

ks_chain_start ks_chain_as_listed(void) {
  ks_strings entries = own_entry_and_followers();
  ks_strings followers = {.at = entries.at + 1, .count = entries.count - 1};
  ks_chain_start start = {tools_of(ks_preset_of(entries.at[0])), ks_join(&followers, ";")};
  free(entries.at);
  return start;
}

void ks_chain_add(ks_chain *chain, ks_chain_link link) {
  KS_EACH (known, *chain)
    if (known->tool == link.tool && known->library == link.library) return;
  KS_APPEND(*chain, link);
}

void ks_chain_add_tools(ks_chain *chain, const char *list, int sequence) {
  ks_tools tools = {0};
  ks_error error;
  if (!ks_tools_named(&tools, list, &error) && ks_job_leads_node()) ks_say("%s", error.text);
  KS_EACH (tool, tools) ks_chain_add(chain, (ks_chain_link){.tool = *tool, .sequence = sequence});
  free(tools.at);
}

static void add_library(ks_chain *chain, const char *entry, int sequence) {
  const ks_preset *preset = ks_preset_of(entry);
  // Upstream's filter and sampler would look for the next entry by themselves, so ours stand in.
  bool is_selector =
      preset && (strcmp(preset->tools, "filter") == 0 || strcmp(preset->tools, "sampler") == 0);
  ks_error error;
  void *library = is_selector ? NULL : ks_foreign_open(entry, &error);
  if (library && !dlsym(library, "kscope_get_event_set"))
    ks_chain_add(chain, (ks_chain_link){.library = library, .sequence = sequence});
  else if (library || is_selector || (preset && !strchr(entry, '/')))
    ks_chain_add_tools(chain, tools_of(preset), sequence);
  else if (ks_job_leads_node())
    ks_say("%s; the job runs on without it", error.text);
}

void ks_chain_add_libraries(ks_chain *chain, const char *list) {
  ks_strings entries = ks_split(list, ";");
  int sequence = ks_host_own_sequence();
  KS_EACH (link, *chain) sequence = KS_MAX(sequence, link->sequence);
  KS_EACH (entry, entries) add_library(chain, *entry, ++sequence);
  dlerror();
  free(entries.at);
}

const char *ks_chain_tool_names(const ks_chain *chain) {
  ks_buffer names = {0};
  KS_EACH (link, *chain)
    if (link->tool) ks_printf(&names, "%s,", link->tool->name);
  if (!names.size) ks_put(&names, KS_NO_TOOLS);
  return ks_buffer_intern(&names);
}

bool ks_chain_has_foreign(const ks_chain *chain) {
  KS_EACH (link, *chain)
    if (link->library) return true;
  return false;
}
