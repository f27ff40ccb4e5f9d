// The lines of the user's code for the page, with the text of their files if that was asked for.
#include "report/html/data.h"

#include "analysis/line_costs.h"
#include "base/file.h"
#include "base/json.h"
#include "base/printable.h"
#include "base/text.h"
#include "report/html/source_files.h"

enum { TAB_WIDTH = 8 };
// Windows of less would be mostly noise, and most of the page.
#define LEAST_SHARE_WITH_WINDOWS 0.001

typedef struct {
  ks_source_file file;
  double seconds;
} ranked_file;

static int by_seconds(const void *a, const void *b) {
  const ranked_file *left = a, *right = b;
  int order = ks_descending(left->seconds, right->seconds);
  return order ? order : strcmp(left->file.name, right->file.name);
}

// The costliest first.
static ks_source_files files_of(const ks_line_costs *costs) {
  KS_ARRAY(ranked_file) ranked = {0};
  ks_map places = {0};
  KS_EACH (one, costs->lines) {
    if (!*one->line.file) continue;
    size_t *place = ks_map_at(&places, (ks_key){.first = one->line.file});
    KS_APPEND_ONCE(ranked, place, (ranked_file){.file.name = one->line.file});
    ranked_file *known = &ranked.at[*place - 1];
    known->seconds += one->time.own;
    known->file.last_line = KS_MAX(known->file.last_line, one->line.line);
  }
  KS_SORT(ranked, by_seconds);
  ks_source_files files = {0};
  KS_EACH (one, ranked) KS_APPEND(files, one->file);
  free(ranked.at);
  ks_map_free(&places);
  return files;
}

static void put_text(ks_buffer *out, const char *text) {
  ks_buffer line = {0}, shown = {0};
  ks_html_open(out, "text", "[");
  for (text += ks_order_mark_size(text); *text; text += *text == '\n') {
    ks_buffer_cut(&line, 0);
    for (; *text && *text != '\n'; text++)
      if (*text == '\t')
        ks_put_repeated(&line, ' ', TAB_WIDTH - line.size % TAB_WIDTH);
      else if (*text != '\r' || (text[1] && text[1] != '\n'))
        ks_put_bytes(&line, text, 1);
    ks_buffer_cut(&shown, 0);
    ks_put_printable(&shown, ks_buffer_text(&line));
    ks_json_element(out, NULL);
    ks_json_string(out, ks_buffer_text(&shown));
  }
  ks_put(out, "]");
  ks_buffer_free(&line);
  ks_buffer_free(&shown);
}

static void put_files(ks_page *page, ks_source_files *files) {
  ks_buffer *out = page->out;
  const char *folders = page->style->source;
  bool is_asked = folders && *folders;
  size_t embedded = 0;
  if (is_asked) ks_source_files_read(files, folders);
  ks_html_open(out, "files", "[");
  KS_EACH (file, *files) {
    ks_html_open_item(out);
    ks_html_text(out, "name", file->name);
    if (file->refusal) ks_html_text(out, "refusal", file->refusal);
    if (file->text.size) {
      double date = page->profile->run.date; // in whole seconds
      if (file->likeness != SIZE_MAX) ks_html_text(out, "movedTo", file->inner);
      ks_json_number_member(out, "isNewer", date > 0 && ks_file_date(file->path) > date + 1);
      put_text(out, file->text.bytes);
      embedded++;
    }
    ks_put(out, "}");
    ks_buffer_free(&file->text);
  }
  ks_put(out, "]");
  if (is_asked && files->count)
    ks_say("the page holds the whole text of %zu source file%s; the profile names %zu", embedded,
           ks_plural((double)embedded), files->count);
  else if (is_asked)
    ks_say("--source: the profile names no source file; that takes the tool stacks, and -g");
}

static void put_line(ks_page *page, const ks_line_cost *one, const ks_map *files, size_t windows) {
  ks_buffer *out = page->out;
  const ks_line_time *time = &one->time;
  const size_t *file = ks_map_find(files, (ks_key){.first = one->line.file});
  ks_html_open_item(out);
  ks_html_text(out, "name", one->line.function);
  ks_json_number_member(out, "file", file ? (double)*file : -1);
  ks_json_number_member(out, "line", file ? KS_MAX(one->line.line, 0) : 0);
  ks_json_number_member(out, "total", time->total.elapsed);
  ks_json_number_member(out, "own", time->own);
  ks_json_number_member(out, "device", time->device);
  ks_html_open(out, "parts", "{");
  for (const ks_account_part *part = ks_account_parts; part->title; part++)
    if (ks_field_of(&time->total, &part->field) > 0)
      ks_json_number_member(out, part->field.key, ks_field_of(&time->total, &part->field));
  ks_put(out, "}");
  if (time->windows && KS_MAX(time->total.elapsed, time->device) >=
                           LEAST_SHARE_WITH_WINDOWS * page->profile->run.elapsed) {
    double tick = ks_html_tick(page->profile);
    ks_html_open(out, "windows", "{");
    ks_html_put_series(out, "total", &time->windows->total, windows, tick);
    ks_html_put_series(out, "own", &time->windows->own, windows, tick);
    ks_html_put_series(out, "device", &time->windows->device, windows, tick);
    ks_put(out, "}");
  }
  ks_put(out, "}");
}

static void put_call(ks_page *page, const ks_line_call *call) {
  ks_buffer *out = page->out;
  ks_html_open_item(out);
  ks_json_number_member(out, "from", call->from);
  ks_json_number_member(out, "to", ks_html_node(call->to));
  if (call->node) ks_json_number_member(out, "node", ks_index_of(page->profile, call->node));
  if (call->callee) ks_html_text(out, "callee", call->callee);
  ks_json_number_member(out, "total", call->seconds);
  ks_json_number_member(out, "device", call->device);
  ks_put(out, "}");
}

void ks_html_put_code(ks_page *page) {
  ks_line_costs costs = ks_line_costs_of(page->profile);
  ks_source_files files = files_of(&costs);
  size_t windows = ks_window_count(page->profile);
  ks_map places = {0};
  KS_EACH (file, files)
    *ks_map_at(&places, (ks_key){.first = file->name}) = (size_t)(file - files.at);
  ks_html_open(page->out, "code", "{");
  put_files(page, &files);
  ks_html_open(page->out, "lines", "[");
  KS_EACH (line, costs.lines) put_line(page, line, &places, windows);
  ks_put(page->out, "]");
  ks_html_open(page->out, "calls", "[");
  KS_EACH (call, costs.calls) put_call(page, call);
  ks_put(page->out, "]}");
  ks_map_free(&places);
  free(files.at);
  ks_line_costs_free(&costs);
}
