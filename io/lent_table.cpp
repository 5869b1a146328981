#include "io/lent_table.h"

#include <arrow/util/byte_size.h>

#include <numeric>

#include "io/columnar/bridge.h"

namespace skytune {

class LentTable::Source : public TableSource {
 public:
  explicit Source(const LentTable& table) : table_(table) {}

  std::string name(std::size_t /*file*/) const override { return table_.name(); }
  std::string format() const override { return "table in memory"; }
  Schema schema() const override { return table_.schema_; }
  std::optional<std::size_t> rows() const override { return table_.rows_; }

  Table in_memory(const Columns& columns) const override {
    if (table_.batches_.size() != 1) return nullptr;
    const Table& batch = table_.batches_.front();
    // Whole columns start at the start of their buffers.
    const auto is_slice = [&](int column) { return batch->column_data(column)->offset != 0; };
    if (std::ranges::any_of(columns, is_slice)) return nullptr;
    return columnar::converted(batch, columns, select_fields(schema(), columns));
  }

  Cursor start(const Columns& columns, const IoTuning& tuning) override {
    return [this, columns, wanted = select_fields(schema(), columns),
            step = static_cast<std::int64_t>(tuning.batch_rows(8 * columns.size())),
            batch = table_.batches_.begin(), row = std::int64_t{0},
            drawn = 0.0](Workspace&) mutable -> std::optional<Piece> {
      if (batch == table_.batches_.end()) return std::nullopt;
      const std::int64_t count = std::min(step, (*batch)->num_rows() - row);
      drawn += static_cast<double>(count);
      Piece piece{.decode =
                      [whole = *batch, row, count, columns, wanted] {
                        const Table part = unwrap(whole->SelectColumns(columns))->Slice(row, count);
                        Columns all(columns.size());
                        std::iota(all.begin(), all.end(), 0);
                        return columnar::converted(part, all, wanted);
                      },
                  .progress = drawn / static_cast<double>(table_.rows_)};
      row += count;
      if (row == (*batch)->num_rows()) {
        ++batch;
        row = 0;
      }
      return piece;
    };
  }

 private:
  const LentTable& table_;
};

LentTable::LentTable(std::string name, arrow::RecordBatchReader& batches)
    : LentInput(std::move(name)) {
  at_place(this->name(), [&] {
    schema_ = columnar::schema_to_read(*batches.schema(), this->name());
    while (Table batch = unwrap(batches.Next())) {
      require(batch->Validate());
      rows_ += rows_of(batch);
      if (rows_of(batch) != 0) batches_.push_back(std::move(batch));
    }
  });
}

double LentTable::bytes() const {
  double bytes = 0;
  for (const Table& batch : batches_) {
    bytes += static_cast<double>(
        arrow::util::ReferencedBufferSize(*batch).ValueOr(arrow::util::TotalBufferSize(*batch)));
  }
  return bytes;
}

std::unique_ptr<TableSource> LentTable::open() const { return std::make_unique<Source>(*this); }

}  // namespace skytune
