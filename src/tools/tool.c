#include "tools/tool.h"

#include "base/text.h"

const ks_tool *const ks_all_tools[] = {
#define KS_TOOL(identifier) &ks_tool_##identifier,
#include "tools/tools.def"
#undef KS_TOOL
    NULL};

static void add_once(ks_tools *tools, const ks_tool *tool) {
  KS_EACH (known, *tools)
    if (*known == tool) return;
  KS_APPEND(*tools, tool);
}

bool ks_tools_named(ks_tools *tools, const char *list, ks_error *error) {
  ks_strings names = {0}, wanted = ks_split(list, ",; ");
  for (const ks_tool *const *tool = ks_all_tools; *tool; tool++) KS_APPEND(names, (*tool)->name);
  bool all_known = true;
  KS_EACH (name, wanted) {
    int index = ks_name_index(*name, &names);
    if (index >= 0)
      add_once(tools, ks_all_tools[index]);
    else
      all_known = KS_FAIL(error, "%s", ks_unknown_name("tool", *name, &names));
  }
  free(names.at);
  free(wanted.at);
  return all_known;
}
