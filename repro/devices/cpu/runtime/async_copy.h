// cp.async. The bytes move at once, but count as in flight until their thread waits for them.
#pragma once
#include "access.h"

struct Copy {
  Buffer* buffer;
  uint32_t offset, width, group;
};
struct CopyQueue {
  Copy* copies;
  uint32_t count, capacity, committed;
  uint32_t block_began;  // tells a queue that an earlier block left behind
};
static CopyQueue copy_queues[kMaxThreads];

static CopyQueue& own_queue() {
  CopyQueue& queue = copy_queues[running];
  if (queue.block_began != block_began) queue = {queue.copies, 0, queue.capacity, 0, block_began};
  return queue;
}

static void begin_copy(char* target, const void* source, size_t width, size_t source_bytes, uint32_t code) {
  char bytes[16] = {};
  if (source_bytes > width) source_bytes = width;
  if (source_bytes && check(source, source_bytes, width, 0, code)) memcpy(bytes, source, source_bytes);
  if (!check(target, width, width, kWrite | kInFlight, code)) return;
  memcpy(target, bytes, width);
  settle_write();
  CopyQueue& queue = own_queue();
  if (queue.count == queue.capacity) {
    void* grown = realloc(queue.copies, (2 * queue.capacity + 16) * sizeof(Copy));
    if (!grown) stop(kNoMemory);
    queue.copies = static_cast<Copy*>(grown);
    queue.capacity = 2 * queue.capacity + 16;
  }
  Buffer& buffer = buffers[size_t(target - arena) >> slot_shift];
  queue.copies[queue.count++] = {&buffer, uint32_t(target - buffer.start), uint32_t(width), queue.committed};
}

static void wait_for_copies(uint32_t groups_left) {
  CopyQueue& queue = own_queue();
  uint32_t kept = 0;
  for (uint32_t i = 0; i < queue.count; ++i) {
    Copy copy = queue.copies[i];
    if (copy.group + groups_left >= queue.committed) {
      queue.copies[kept++] = copy;
    } else if (copy.buffer->cells) {
      land(*copy.buffer, copy.offset, copy.width);
    }
  }
  queue.count = kept;
}
