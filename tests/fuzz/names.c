// Labels, one to a line: demangled, shortened, told apart and cut to a width.
#include "fuzz.h"

#include "analysis/names.h"
#include "analysis/shorten.h"
#include "base/intern.h"
#include "base/printable.h"
#include "base/text.h"

static void check_shown(const char *name) {
  enum { WIDTH = 20 };
  REQUIRE(ks_utf8_is_valid(name));
  REQUIRE(ks_text_width(ks_text_elided(name, WIDTH)) <= WIDTH);
}

void fuzz_one(const ks_buffer *input) {
  ks_strings labels = ks_split(input->bytes, "\n");
  ks_profile profile = ks_profile_empty();
  KS_EACH (label, labels) {
    ks_shortened(*label, true);
    ks_shortened(*label, false);
    check_shown(ks_name_alone(KS_FOR, *label, true));
    ks_profile_node(&profile, KS_NO_NODE, ks_intern(ks_kind_name(KS_FOR)), *label);
  }
  ks_names names = ks_names_of(&profile, false);
  KS_EACH (node, profile.nodes) check_shown(ks_name_of(&names, node));
  ks_names_free(&names);
  ks_profile_free(&profile);
  free(labels.at);
}
