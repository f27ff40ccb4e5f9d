#include "tools/trace/zlib_plugin.h"

#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>

enum { WITH_GZIP_HEADER = 16, MEMORY_LEVEL = 8 };

static void *open_stream(void) {
  z_stream *stream = calloc(1, sizeof *stream);
  if (stream && deflateInit2(stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + WITH_GZIP_HEADER,
                             MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK)
    return stream;
  free(stream);
  return NULL;
}

static void compress_more(void *opened, const void *bytes, size_t size, bool is_last,
                          ks_byte_taker *take, void *context) {
  z_stream *stream = opened;
  stream->next_in = bytes;
  stream->avail_in = (uInt)size;
  do {
    Bytef block[16384];
    stream->next_out = block;
    stream->avail_out = sizeof block;
    deflate(stream, is_last ? Z_FINISH : Z_NO_FLUSH);
    take(context, block, sizeof block - stream->avail_out);
  } while (stream->avail_out == 0);
  if (!is_last) return;
  deflateEnd(stream);
  free(stream);
}

KS_EXPORT const ks_zlib_plugin kscope_plugin_zlib = {KS_PLUGIN_HEAD(ks_zlib_plugin), open_stream,
                                                     compress_more};
