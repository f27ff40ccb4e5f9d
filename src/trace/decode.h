// Turns the records of one process into tracks and events.
#pragma once
#include "trace/read.h"

typedef struct ks_decoder ks_decoder;

// `track_count` runs on from process to process.
ks_decoder *ks_decoder_open(const ks_traces *traces, const ks_trace_file *file,
                            const ks_trace_sink *sink, uint32_t *track_count);
// False if the block is damaged.
bool ks_decoder_take(ks_decoder *decoder, const ks_trace_block *block, const uint8_t *bytes);
// Ends what is open. False if the trace lacks its last record.
bool ks_decoder_close(ks_decoder *decoder);
