#include "report/diff.h"
#include "report/html/html.h"

const ks_diff_format ks_diff_formats[KS_DIFF_FORMAT_COUNT] = {
    {"text", "What differs, the account, the labels and the memory peaks.", ks_report_diff, true},
    {"markdown", "The same, for a pull request.", ks_report_diff_markdown, true},
    {"json", "Every row, for scripts.", ks_report_diff_json, false},
    {"csv", "The rows of the run, the account and the labels.", ks_report_diff_csv, false},
    {"html", "One page with both call trees.", ks_report_diff_html, false}};
