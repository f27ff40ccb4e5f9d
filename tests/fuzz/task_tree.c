// APEX's apex_tasktree.csv.
#include "fuzz.h"

#include "base/buffer.h"
#include "compat/apex/commands/tree_file.h"

void fuzz_one(const ks_buffer *input) {
  enum { RANK_LIMIT = 4 };
  ks_profile tree = ks_profile_empty();
  ks_error error;
  if (ks_read_task_tree(&tree, fuzz_file_with(input), RANK_LIMIT, &error))
    KS_EACH (node, tree.nodes)
      REQUIRE(node->parent == KS_NO_NODE || node->parent < node - tree.nodes.at);
  ks_profile_free(&tree);
}
