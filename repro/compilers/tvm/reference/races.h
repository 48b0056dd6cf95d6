// Race detection: two threads that access one element of global memory in no fixed order.
#pragma once
#include "numbers.h"

// The running thread. `launch` is 0 outside kernels, and `phase` counts the barriers that a block has passed.
struct Actor { unsigned launch, block, thread, phase; };
static Actor actor;
static unsigned launches;
static bool threads_are_ordered;  // within a block, by barriers or a reduction that TVM has yet to add
constexpr unsigned kSeveral = ~0u;

INLINE bool is_concurrent(Actor other) {
  if (!other.launch || other.launch != actor.launch) return false;
  return other.block != actor.block ||
         (other.thread != actor.thread && other.phase == actor.phase && !threads_are_ordered);
}

// The last accesses to one element. A site is negative if its address or its guard depends on data.
struct History {
  Actor writer, reader;
  int write_site, read_site;
  bool is_agreed;  // several threads wrote the same value, so it does not matter who was first

  static void clash(int site, int other, bool is_update) {
    Whole& note = (site > 0 && other > 0) || is_update ? notes.race_site : notes.collision_site;
    if (!note) note = site < 0 ? -site : site;
  }

  void read(int site) {
    if (is_concurrent(writer) && !is_agreed) clash(write_site, site, false);
    Actor now = actor;
    if (is_concurrent(reader)) (reader.block != actor.block ? now.block : now.thread) = kSeveral;
    reader = now, read_site = site;
  }

  void write(int site, bool changes_it) {
    bool follows_another = is_concurrent(writer);
    bool has_read = reader.launch == actor.launch && (reader.block == kSeveral || reader.block == actor.block) &&
                    (reader.block == kSeveral || reader.thread == kSeveral || reader.thread == actor.thread);
    if (follows_another && (changes_it || (has_read && !is_agreed))) clash(site, write_site, has_read);
    if (changes_it && is_concurrent(reader)) clash(site, read_site, false);
    is_agreed = follows_another && !changes_it;
    writer = actor, write_site = site;
  }
};
