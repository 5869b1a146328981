#include "io/ordered_writer.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>

namespace skytune {

void write_in_order(OutputFile& file, const Execution& execution, std::size_t rows,
                    const std::function<std::string_view(const Block&, Buffer<char>&)>& encode) {
  // Workers draw blocks in order, whatever order the runtime calls in. So the block whose turn it
  // is always belongs to a running worker, and waiting for it cannot deadlock.
  std::atomic<std::size_t> drawn = 0;
  std::mutex mutex;
  std::condition_variable turn_changed;
  std::size_t turn = 0;
  bool failed = false;

  PerWorker<Buffer<char>> scratch(execution);
  parallel_for(execution, rows, [&](const Block& call) {
    const std::size_t index = drawn++;
    const std::size_t begin = index * execution.block_rows;
    const Block block{.begin = begin,
                      .end = std::min(rows, begin + execution.block_rows),
                      .index = index,
                      .worker = call.worker};
    try {
      const std::string_view bytes = encode(block, scratch[call.worker]);
      std::unique_lock lock(mutex);
      turn_changed.wait(lock, [&] { return turn == index || failed; });
      if (!failed) file.write(bytes);
      ++turn;
    } catch (...) {
      const std::scoped_lock lock(mutex);
      failed = true;
      turn_changed.notify_all();
      throw;
    }
    turn_changed.notify_all();
  });
}

}  // namespace skytune
