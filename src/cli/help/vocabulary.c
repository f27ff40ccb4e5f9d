#include "cli/help/vocabulary.h"

#include "report/budgets.h"
#include "report/diff.h"
#include "report/report.h"
#include "report/study/study.h"
#include "toolkit/tool.h"
#include "tools/trace/timeline.h"

static void put_tools(ks_buffer *out, ks_entry_writer *put_entry) {
  for (const ks_tool *const *tool = ks_all_tools; *tool; tool++)
    put_entry(out, (*tool)->name, (*tool)->summary);
}

static void put_formats(ks_buffer *out, ks_entry_writer *put_entry) {
  for (const ks_format_entry *format = ks_formats; format->name; format++)
    put_entry(out, format->name, format->summary);
}

static void put_timeline_formats(ks_buffer *out, ks_entry_writer *put_entry) {
  for (const ks_timeline_format *format = ks_timeline_formats; format->name; format++)
    put_entry(out, format->name, format->summary);
}

static void put_study_formats(ks_buffer *out, ks_entry_writer *put_entry) {
  for (size_t i = 0; i < KS_STUDY_FORMAT_COUNT; i++)
    put_entry(out, ks_study_formats[i].name, ks_study_formats[i].summary);
}

static void put_diff_formats(ks_buffer *out, ks_entry_writer *put_entry) {
  for (size_t i = 0; i < KS_DIFF_FORMAT_COUNT; i++)
    put_entry(out, ks_diff_formats[i].name, ks_diff_formats[i].summary);
}

static void put_budget_formats(ks_buffer *out, ks_entry_writer *put_entry) {
  for (size_t i = 0; i < KS_BUDGET_FORMAT_COUNT; i++)
    put_entry(out, ks_budget_formats[i].name, ks_budget_formats[i].summary);
}

const ks_vocabulary ks_vocabularies[KS_VOCABULARY_COUNT] = {
    [KS_DIFF_FORMAT_NAMES] = {"Formats", KS_OPTION_format, KS_FOR_DIFF, false, put_diff_formats},
    [KS_BUDGET_FORMAT_NAMES] = {"Formats", KS_OPTION_format, KS_FOR_ASSERT, false,
                                put_budget_formats},
    [KS_STUDY_FORMAT_NAMES] = {"Formats", KS_OPTION_format, KS_FOR_STUDY, false, put_study_formats},
    [KS_TOOL_NAMES] = {"Tools", KS_OPTION_tools, KS_FOR_RUN, true, put_tools},
    [KS_FORMAT_NAMES] = {"Formats", KS_OPTION_format, KS_FOR_RUN | KS_FOR_REPORT, false,
                         put_formats},
    [KS_TIMELINE_FORMAT_NAMES] = {"Formats", KS_OPTION_format, KS_FOR_TIMELINE, false,
                                  put_timeline_formats}};
