#include <atomic>
#include <numeric>
#include <thread>

#include "io/adapters.h"
#include "io/concatenate.h"
#include "io/table_view.h"
#include "tests/support/checks.h"

namespace skytune::test {
namespace {

TableView counting(std::size_t rows) {
  Buffer<std::int64_t> numbers(rows);
  std::iota(numbers.begin(), numbers.end(), 0);
  return {.rows = rows,
          .columns = {
              {.field = make_field("n", arrow::int64()), .values = to_column(std::move(numbers))}}};
}

std::span<const std::int64_t> numbers_in(const Batch& batch) {
  return {batch.table->column_data(0)->GetValues<std::int64_t>(1), rows_of(batch.table)};
}

class Scanning : public testing::TestWithParam<IoTuning> {
 protected:
  static IoTuning tuning() { return GetParam(); }
};

std::vector<IoTuning> variants() {
  std::vector<IoTuning> all;
  for (const Runtime runtime : {Runtime::serial, Runtime::openmp, Runtime::tbb})
    all.push_back({{.runtime = runtime, .threads = 4, .block_rows = 7}});
  for (const std::size_t capacity : {0U, 3U}) {
    for (const std::size_t workers : {1U, 3U}) {
      IoTuning staged = all[1];
      staged.pipeline = Pipeline::staged;
      staged.channel_capacity = capacity;
      staged.read_workers = staged.transform_workers = staged.write_workers = workers;
      all.push_back(staged);
    }
  }
  return all;
}

TEST_P(Scanning, EachGateSeesEveryRowOnceAndInOrder) {
  const TableView view = counting(5000);
  std::array<std::vector<std::int64_t>, 2> seen;
  scan(*stream_of(view), {0}, tuning(), [&](const Batch& batch) {
    for (const std::size_t gate : {0U, 1U})
      batch.in_turn(gate,
                    [&] { std::ranges::copy(numbers_in(batch), std::back_inserter(seen[gate])); });
  });
  std::vector<std::int64_t> expected(5000);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(seen[0], expected);
  EXPECT_EQ(seen[1], expected);
}

TEST_P(Scanning, ActionsThatAreLeftForLaterRunOnceAndInOrder) {
  std::vector<std::size_t> seen;
  std::atomic<std::size_t> batches = 0;
  scan(*stream_of(counting(5000)), {0}, tuning(), [&](const Batch& batch) {
    ++batches;
    if (batch.index % 50 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    const auto note = [&seen, index = batch.index] { seen.push_back(index); };
    batch.in_turn_or_later(1, note, [&] { return note; });
  });
  std::vector<std::size_t> expected(batches);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(seen, expected);
}

TEST_P(Scanning, TheEarliestFailureIsReportedByItsRowInItsFile) {
  const std::array views{counting(100), counting(5000)};
  const auto source = concatenate(
      {.names = {"", ""}, .open = [&](std::size_t file) { return stream_of(views.at(file)); }});
  const auto fail_late = [](const Batch& batch) {
    for (std::size_t row = 0; row < rows_of(batch.table); ++row) {
      if (numbers_in(batch)[row] >= 1234) throw RowError(row, "n", "too large");
    }
    batch.in_turn(0, [] {});
  };
  for (int repeat = 0; repeat < 20; ++repeat) {
    EXPECT_TRUE(fails_with("row 1,235, column 'n': too large",
                           [&] { scan(*source, {0}, tuning(), fail_late); }));
  }
}

TEST_P(Scanning, AFailedTransformEndsAnEndlessSource) {
  struct Endless : SourceAdapter {
    using SourceAdapter::SourceAdapter;
    Cursor start(const Columns& columns, const IoTuning& tuning) override {
      Workspace workspace;
      Table table = SourceAdapter::start(columns, tuning)(workspace)->decode();
      return [table, drawn = 0](Workspace&) mutable -> std::optional<Piece> {
        const Transform change = [is_bad = drawn++ == 10](Rows&) {
          if (is_bad) throw RowError(2, "", "bad");
        };
        return Piece{.decode = [table] { return table; }, .transforms = {change}};
      };
    }
  } source(stream_of(counting(7)));
  EXPECT_TRUE(fails_with("row 73: bad", [&] {
    scan(source, {0}, tuning(), [](const Batch& batch) { batch.in_turn(0, [] {}); });
  }));
}

INSTANTIATE_TEST_SUITE_P(Variants, Scanning, testing::ValuesIn(variants()),
                         [](const auto& variant) { return std::to_string(variant.index); });

}  // namespace
}  // namespace skytune::test
