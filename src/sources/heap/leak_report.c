#include "sources/heap/leak_report.h"

#include "base/intern.h"
#include "base/printable.h"
#include "base/text.h"
#include "base/units.h"
#include "sources/heap/owners.h"
#include "symbols/symbols.h"

enum { LARGEST_LEAKS = 5, FRAMES_OF_LARGEST = 4, LONGEST_FUNCTION = 100 };

#define NO_STACK "(stack not kept: there were too many)"

static const char *amount_text(ks_heap_amount amount) {
  return ks_format("%s in %zu block%s", ks_bytes((double)amount.bytes).text, amount.blocks,
                   ks_plural((double)amount.blocks));
}

static void put_hidden(ks_buffer *out, const ks_heap_leaks *leaks, const char *indent) {
  if (leaks->hidden.blocks)
    ks_printf(out, "%sNot listed: %s that the C library and the runtimes keep.\n", indent,
              amount_text(leaks->hidden));
}

// Unoptimised C++ reaches operator new through many layers of the standard library's templates.
static bool is_standard_template(const char *function) {
  const char *scope = strstr(function, "std::"), *arguments = strpbrk(function, "<(");
  return ks_starts_with(function, "__gnu_cxx::") || (scope && (!arguments || scope < arguments));
}

static void put_innermost_frames(ks_buffer *out, ks_heap_leaks *leaks, const ks_heap_leak *leak,
                                 bool with_lines) {
  ks_heap_origin origin = ks_heap_stack_origin(leak->largest.stack);
  if (!origin.depth) ks_put(out, "      " NO_STACK "\n");
  for (size_t i = 0, shown = 0; i < origin.depth && shown < FRAMES_OF_LARGEST; i++) {
    if (!ks_heap_is_programs_frame(&leaks->roles, origin.return_addresses[i])) continue;
    ks_place place = ks_place_of_call(origin.return_addresses[i]);
    if (is_standard_template(place.function)) continue;
    ks_printf(out, "      %s", ks_text_elided(place.function, LONGEST_FUNCTION));
    if (with_lines && place.file) ks_printf(out, "  %s:%d", ks_printable(place.file), place.line);
    ks_put(out, "\n");
    shown++;
    if (strcmp(place.function, "main") == 0) break;
  }
}

void ks_heap_put_largest_leaks(ks_buffer *out, ks_heap_leaks *leaks, bool with_lines) {
  ks_printf(out, "kscope: heap leaks at exit: %s\n", amount_text(leaks->leaked));
  size_t shown = KS_MIN(leaks->list.count, LARGEST_LEAKS), rest = leaks->list.count - shown;
  for (const ks_heap_leak *leak = leaks->list.at; leak < leaks->list.at + shown; leak++) {
    ks_printf(out, "  %s%s%s\n", amount_text(leak->amount), *leak->path ? ", under " : "",
              leak->path);
    put_innermost_frames(out, leaks, leak, with_lines);
  }
  if (rest) ks_printf(out, "  ... and %zu more; --heap-report FILE lists them all.\n", rest);
  put_hidden(out, leaks, "  ");
}

static const char *frame_text(ks_map *texts, const void *return_address, bool with_lines) {
  size_t *text = ks_map_at(texts, (ks_key){.first = return_address});
  if (!*text)
    *text = (uintptr_t)ks_printable(ks_place_text(ks_place_of_call(return_address), with_lines));
  return (const char *)*text;
}

void ks_heap_put_all_leaks(ks_buffer *out, ks_heap_leaks *leaks, bool with_lines) {
  ks_map texts = {0};
  KS_EACH (leak, leaks->list) {
    ks_printf(out, "%zu bytes leaked at %p from task %s on tid %u with backtrace:\n",
              leak->amount.bytes, leak->largest.address, *leak->path ? leak->path : "(none)",
              leak->largest.thread);
    ks_heap_origin origin = ks_heap_stack_origin(leak->largest.stack);
    if (!origin.depth) ks_put(out, "\t" NO_STACK "\n");
    for (size_t i = 0; i < origin.depth; i++)
      if (!ks_heap_is_kscopes_frame(&leaks->roles, origin.return_addresses[i]))
        ks_printf(out, "\t%s\n", frame_text(&texts, origin.return_addresses[i], with_lines));
    if (leak->amount.blocks > 1)
      ks_printf(out, "\t(%zu blocks; the address and tid are those of the largest)\n",
                leak->amount.blocks);
    ks_put(out, "\n");
  }
  ks_printf(out, "Leaked: %s.\n", amount_text(leaks->leaked));
  put_hidden(out, leaks, "");
  ks_map_free(&texts);
}
