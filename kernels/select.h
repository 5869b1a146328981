#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "core/buffer.h"
#include "core/parallel.h"

namespace skytune {

/// make(i) for each i below `count`.
template <class Make>
auto tabulate(const Execution& execution, std::size_t count, const Make& make) {
  Buffer<decltype(make(count))> values(count);
  parallel_for(execution, count, [&](const Block& block) {
    // Copies that the compiler knows the stores cannot change.
    const Make own = make;
    auto* const out = values.data();
    for (std::size_t i = block.begin, end = block.end; i < end; ++i) out[i] = own(i);
  });
  return values;
}

/// A mark is 0 or 1.
inline std::size_t count_marks(std::span<const std::uint8_t> marks) {
  std::size_t count = 0;
  for (; marks.size() >= 128; marks = marks.subspan(128)) {
    // A sum that fits a byte is vectorised well.
    std::uint8_t some = 0;
    for (const std::uint8_t mark : marks.first<128>()) some += mark;
    count += some;
  }
  for (const std::uint8_t mark : marks) count += mark;
  return count;
}

/// Where each block's first set mark goes among the set marks, and then their count.
inline std::vector<std::size_t> mark_offsets(const Execution& execution,
                                             std::span<const std::uint8_t> marks) {
  return block_offsets(execution, marks.size(), [&](const Block& block) {
    return count_marks(marks.subspan(block.begin, block.size()));
  });
}

/// make(i), in order, for each i whose mark is 1. `make` may be called for the others too.
template <class Make>
auto select_marked(const Execution& execution, std::span<const std::uint8_t> marks,
                   const Make& make) {
  const std::vector<std::size_t> offsets = mark_offsets(execution, marks);
  Buffer<decltype(make(0))> values(offsets.back());
  parallel_for(execution, marks.size(), [&](const Block& block) {
    const std::size_t end = offsets[block.index + 1];
    for (std::size_t i = block.begin, next = offsets[block.index]; next < end; next += marks[i++])
      values[next] = make(i);
  });
  return values;
}

}  // namespace skytune
