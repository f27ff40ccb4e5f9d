// A profile as ranks send it. The format belongs to one build, so it has no stored samples: the
// input is a list of bytes to overwrite in a good message.
#include "fuzz.h"

#include "profile/merge.h"
#include "profile/save.h"
#include "profile/wire.h"

typedef struct __attribute__((packed)) {
  uint16_t place;
  char byte;
} damage;

void fuzz_one(const ks_buffer *input) {
  ks_buffer message = {0}, saved = {0};
  ks_profile_pack(&message, fuzz_sample_profile());
  const damage *damages = (const damage *)input->bytes;
  for (size_t i = 0; i < input->size / sizeof *damages; i++)
    message.bytes[damages[i].place % message.size] = damages[i].byte;
  ks_profile received, merged = ks_profile_empty();
  ks_error error;
  if (ks_profile_unpack(&received, message.bytes, message.size) &&
      ks_profile_merge(&merged, &received, &error))
    ks_profile_put_json(&saved, &merged);
  ks_profile_free(&merged);
  ks_profile_free(&received);
  ks_buffer_free(&saved);
  ks_buffer_free(&message);
}
