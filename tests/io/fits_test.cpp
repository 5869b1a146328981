#include <arrow/array/array_base.h>
#include <arrow/json/from_string.h>

#include <random>

#include "core/input_file.h"
#include "io/compare.h"
#include "io/formats.h"
#include "tests/support/checks.h"

namespace skytune::test {
namespace {

Table table_of(
    const std::vector<std::pair<std::shared_ptr<arrow::DataType>, std::string>>& columns) {
  arrow::FieldVector fields;
  arrow::ArrayVector arrays;
  for (const auto& [type, json] : columns) {
    fields.push_back(make_field(fmt::format("c{}", fields.size() + 1), type, {{meta::unit, "m"}}));
    arrays.push_back(unwrap(arrow::json::ArrayFromJSONString(type, json)));
  }
  return arrow::RecordBatch::Make(arrow::schema(fields), arrays.front()->length(), arrays);
}

/// Each type, with its extremes and a null, repeated to span several blocks.
Table every_type(int repeats) {
  const auto repeated = [&](const std::string& values) {
    std::string json = "[" + values;
    for (int i = 1; i < repeats; ++i) json += "," + values;
    return json + "]";
  };
  return table_of({{arrow::boolean(), repeated("true, null, false")},
                   {arrow::int8(), repeated("-128, null, 127")},
                   {arrow::uint8(), repeated("0, 255, null")},
                   {arrow::int16(), repeated("null, -32768, 32767")},
                   {arrow::uint16(), repeated("0, null, 65535")},
                   {arrow::int32(), repeated("-2147483648, -2147483647, null")},
                   {arrow::uint32(), repeated("0, null, 4294967295")},
                   {arrow::int64(), repeated("-9223372036854775808, null, 9223372036854775807")},
                   {arrow::uint64(), repeated("0, null, 18446744073709551615")},
                   {arrow::float32(), repeated("1.5, null, -Inf")},
                   {arrow::float64(), repeated("1e-300, null, 0.1")},
                   {arrow::large_utf8(), repeated(R"(" a b", null, "longest")")}});
}

class Fits : public WithFolder {
 protected:
  std::filesystem::path save(const TableView& table, const Execution& execution = {}) const {
    TableOutput output({.path = path("t.fits"), .overwrite = true});
    output.write(table, execution);
    output.commit();
    return path("t.fits");
  }
};

TEST_F(Fits, EveryTypeSurvivesARoundTripOnAnyThreads) {
  const Table table = every_type(111);
  const std::string bytes = InputFile(save(TableView::of(table))).text();
  for (const Runtime runtime : {Runtime::serial, Runtime::openmp, Runtime::tbb}) {
    const Execution execution{.runtime = runtime, .threads = 3, .block_rows = 1};
    EXPECT_TRUE(InputFile(save(TableView::of(table), execution)).text() == bytes);
    const Table read = read_table(path("t.fits"), execution);
    EXPECT_TRUE(read->ValidateFull().ok());
    EXPECT_EQ(table_difference(*table, *read), std::nullopt);
  }
}

TEST_F(Fits, AnEmptyTableSurvives) {
  const Table table = every_type(1)->Slice(0, 0);
  EXPECT_EQ(table_difference(*table, *read_table(save(TableView::of(table)), {})), std::nullopt);
}

TEST_F(Fits, AViewWritesTheRowsThatItPicks) {
  TableView view = TableView::of(every_type(2));
  view.rows = 3;
  for (auto& column : view.columns)
    column.picks = table_of({{arrow::uint32(), "[3, 1, 5]"}})->column_data(0);
  EXPECT_EQ(table_difference(*every_type(1), *read_table(save(view), {})), std::nullopt);
}

TEST_F(Fits, ANullMarkerThatOccursInTheDataIsReplaced) {
  const Table table = table_of({{arrow::int32(), "[7, null]"}});
  TableView view = TableView::of(table);
  view.columns[0].field =
      make_field("c1", arrow::int32(), {{meta::null_marker, "7"}, {meta::unit, "m"}});
  EXPECT_EQ(table_difference(*table, *read_table(save(view), {})), std::nullopt);
}

TEST_F(Fits, AColumnWithNoValueFreeForNullIsWidened) {
  std::string json = "[null";
  for (int value = 0; value < 256; ++value) json += fmt::format(",{}", value);
  const Table read = read_table(save(TableView::of(table_of({{arrow::uint8(), json + "]"}}))), {});
  EXPECT_EQ(table_difference(*table_of({{arrow::int16(), json + "]"}}), *read), std::nullopt);
}

TEST_F(Fits, AFileCutAnywhereBeforeItsLastRowIsRefused) {
  const std::string bytes = InputFile(save(TableView::of(every_type(40)))).text();
  const std::size_t last_row = bytes.rfind("longest");
  for (std::size_t size = 9; size < last_row; size += 97) {
    // Cut at the end of the primary HDU, it is a whole file that holds no table.
    EXPECT_TRUE(fails_with(size == 2880 ? "no table" : "truncated", [&] {
      read_table(write("cut.fits", bytes.substr(0, size)), {});
    })) << size;
  }
}

TEST_F(Fits, ADamagedHeaderGivesAnErrorOrAValidTable) {
  const std::string bytes = InputFile(save(TableView::of(every_type(5)))).text();
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 400; ++trial) {
    std::string damaged = bytes;
    const std::size_t card = 2880 + 80 * (random() % 50);
    damaged[card + std::array{0, 5, 11, 12, 26, 28, 29}[random() % 7]] =
        "0129-AEJKP' "[random() % 12];
    try {
      EXPECT_TRUE(read_table(write("damaged.fits", damaged), {})->Validate().ok());
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 50);
}

TEST(TableDifference, NamesTheRowAndColumn) {
  const Table table =
      table_of({{arrow::int64(), "[1, 9007199254740993]"}, {arrow::float64(), "[1, 2]"}});
  const auto against = [&](const char* integers, const char* floats,
                           const TableTolerance& tolerance) {
    return table_difference(*table,
                            *table_of({{arrow::int64(), integers}, {arrow::float64(), floats}}),
                            tolerance)
        .value_or("same");
  };
  EXPECT_EQ(against("[1, 9007199254740993]", "[1, 2.001]", {.relative = 0.01}), "same");
  EXPECT_EQ(against("[1, 9007199254740993]", "[1, 2.5]", {.relative = 0.01}),
            "row 2, column 'c2' is 2.5, expected 2");
  EXPECT_EQ(against("[1, 9007199254740993]", "[null, 2]", {.relative = 0.01}),
            "row 1, column 'c2' is null, expected 1");
  EXPECT_NE(against("[1, 9007199254740993]", "[1, 2.001]", {.relative = 0.01, .column = "c1"}),
            "same");
  EXPECT_NE(against("[1, 9007199254740992]", "[1, 2]", {.relative = 0.01}), "same");
  EXPECT_EQ(against("[1]", "[1]", {}), "1 row, expected 2 rows");
}

}  // namespace
}  // namespace skytune::test
