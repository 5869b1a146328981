#include "core/parallel.h"

#include <algorithm>
#include <atomic>
#include <thread>

#include "core/stages.h"
#include "tests/support/checks.h"

namespace skytune::test {
namespace {

constexpr std::array runtimes{Runtime::serial, Runtime::openmp, Runtime::tbb};

TEST(ParallelFor, VisitsEachRowOnceAndNeverSharesAWorker) {
  for (const Runtime runtime : runtimes) {
    for (const std::size_t threads : {1, 2, 7}) {
      for (const std::size_t block_rows : {1, 3, 1000, 5000}) {
        for (const std::size_t rows : {0, 1, 1000}) {
          const Execution execution{
              .runtime = runtime, .threads = threads, .block_rows = block_rows};
          std::vector<std::atomic<int>> visits(rows);
          std::vector<std::atomic<bool>> busy(execution.workers());
          parallel_for(execution, rows, [&](const Block& block) {
            EXPECT_FALSE(busy.at(block.worker).exchange(true));
            EXPECT_EQ(block.begin, block.index * block_rows);
            for (std::size_t row = block.begin; row < block.end; ++row) ++visits.at(row);
            busy[block.worker] = false;
          });
          EXPECT_EQ(std::count(visits.begin(), visits.end(), 1), rows);
        }
      }
    }
  }
}

TEST(ParallelFor, UsesTheThreadsAskedForEvenPastTheCores) {
  for (const Runtime runtime : {Runtime::openmp, Runtime::tbb}) {
    std::atomic<int> arrived = 0;
    const Stopwatch watch;
    std::atomic<int> met_all = 0;
    parallel_for({.runtime = runtime, .threads = 5, .block_rows = 1}, 5, [&](const Block&) {
      ++arrived;
      while (arrived < 5 && watch.seconds() < 20) std::this_thread::yield();
      met_all += arrived == 5 ? 1 : 0;
    });
    EXPECT_EQ(met_all, 5);
  }
}

TEST(ParallelFor, PassesOnAnException) {
  for (const Runtime runtime : runtimes) {
    EXPECT_TRUE(fails_with("block 7", [&] {
      parallel_for({.runtime = runtime, .threads = 2, .block_rows = 1}, 100,
                   [](const Block& block) {
                     if (block.index == 7) throw Error("block 7");
                   });
    }));
  }
}

TEST(Stages, OfOneNameAddUp) {
  const StageRecorder recorder;
  for (const char* name : {"a", "b", "a"}) {
    const Stage stage(name);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  ASSERT_EQ(recorder.times().size(), 2);
  EXPECT_EQ(recorder.times()[1].name, "b");
  EXPECT_GE(recorder.times()[0].wall_s, 0.02);
  EXPECT_NEAR(recorder.times()[1].busy_s, recorder.times()[1].wall_s, 1e-9);
}

}  // namespace
}  // namespace skytune::test
