#include "toolkit/tool.h"

#include "base/installation.h"
#include "base/intern.h"
#include "base/spelling.h"
#include "base/text.h"
#include "catalog/presets.h"

#include <unistd.h>

const ks_tool *const ks_all_tools[] = {
#define KS_TOOL(identifier) &ks_tool_##identifier,
#include KS_CHOSEN_TOOLS
#undef KS_TOOL
    NULL};

static void add_once(ks_tools *tools, const ks_tool *tool) {
  KS_EACH (known, *tools)
    if (*known == tool) return;
  KS_APPEND(*tools, tool);
}

// Upstream's names count too: "kernel-logger", "nvtx-connector", "highwater-mark".
static const char *own_name_for(const char *name) {
  for (const ks_tool *const *tool = ks_all_tools; *tool; tool++)
    if ((*tool)->alias && ks_same_name(name, (*tool)->alias)) return (*tool)->name;
  for (const ks_preset *preset = ks_presets; preset->name; preset++)
    if (!preset->meters &&
        (ks_same_name(name, preset->name) || ks_same_name(ks_format("kp_%s", name), preset->name)))
      return preset->tools;
  return name;
}

bool ks_tools_named(ks_tools *tools, const char *list, ks_error *error) {
  ks_strings names = {0}, wanted = ks_split(list, ",; ");
  for (const ks_tool *const *tool = ks_all_tools; *tool; tool++) KS_APPEND(names, (*tool)->name);
  bool all_known = true;
  KS_EACH (name, wanted) {
    int index = ks_choose_name("tool", own_name_for(*name), &names, error);
    if (index >= 0) add_once(tools, ks_all_tools[index]);
    all_known &= index >= 0;
  }
  free(names.at);
  free(wanted.at);
  return all_known;
}

ks_tools ks_tools_of(const ks_options *options) {
  ks_tools tools = {0};
  ks_error told_at_start;
  ks_tools_named(&tools, options->tools, &told_at_start);
  return tools;
}

static bool is_removed(const char *name, const ks_strings *words) {
  KS_EACH (word, *words)
    if (**word == '-' && ks_same_name(own_name_for(*word + 1), own_name_for(name))) return true;
  return false;
}

static bool is_built(const char *name) {
  for (const ks_tool *const *tool = ks_all_tools; *tool; tool++)
    if (ks_same_name((*tool)->name, own_name_for(name))) return true;
  return false;
}

// A typo after '-' stays in the list, to be refused like any other.
const char *ks_tools_adjusted(const char *list, const char *fallback) {
  ks_strings words = ks_split(list, ",; "), base = ks_split(fallback, ","), kept = {0};
  KS_EACH (word, words)
    if (!strchr("+-", **word)) base.count = 0;
  if (*list && !words.count) base.count = 0;
  KS_EACH (word, words)
    if (**word != '-' || !is_built(*word + 1))
      KS_APPEND(base, *word + (strchr("+-", **word) != NULL));
  KS_EACH (name, base)
    if (!is_built(*name) || !is_removed(*name, &words)) KS_APPEND(kept, *name);
  const char *adjusted = kept.count ? ks_join(&kept, ",") : KS_NO_TOOLS;
  free(words.at);
  free(base.at);
  free(kept.at);
  return adjusted;
}

bool ks_tool_check_source(const ks_tool *tool, ks_error *error) {
  if (!tool->source) return true;
  const char *path = ks_installed_library(tool->source->library);
  if (access(path, R_OK) != 0)
    return KS_FAIL(error, "%s is off: kscope was built without %s", tool->name,
                   tool->source->library);
  return !strpbrk(path, ": ") || KS_FAIL(error, "%s cannot name %s, which has a ':' or a space",
                                         tool->source->variable, path);
}

// A tool that nobody asked for is left out in silence if its library cannot be, or was not, loaded.
static bool can_be_default(const char *name, const ks_options *options) {
  ks_tools named = {0};
  ks_error why_not;
  const ks_tool *tool = ks_tools_named(&named, name, &why_not) ? named.at[0] : NULL;
  free(named.at);
  if (!tool || !tool->source) return tool;
  return *options->live_prefix ? ks_source_check_loaded(tool->source, &why_not)
                               : ks_tool_check_source(tool, &why_not);
}

// Meters count the whole process, and so would count the sampler's thread too.
const char *ks_launcher_tools(const ks_options *options) {
  ks_strings names = ks_split(KS_LAUNCHER_TOOLS, ","), built = {0};
  KS_EACH (name, names)
    if (can_be_default(*name, options) &&
        !(options->given[KS_OPTION_meters] && strcmp(*name, "stacks") == 0))
      KS_APPEND(built, *name);
  const char *list = ks_join(&built, ",");
  free(names.at);
  free(built.at);
  return list;
}
