#pragma once

// Sources made from other sources.

#include <memory>

#include "core/text.h"
#include "io/source.h"

namespace skytune {

/// Behaves as the source that it wraps, until a call is overridden.
class SourceAdapter : public TableSource {
 public:
  explicit SourceAdapter(std::unique_ptr<TableSource> inner) : inner_(std::move(inner)) {}

  std::string name(std::size_t file) const override { return inner_->name(file); }
  std::string format() const override { return inner_->format(); }
  Schema schema() const override { return inner_->schema(); }
  bool declares_types() const override { return inner_->declares_types(); }
  std::optional<std::size_t> rows() const override { return inner_->rows(); }
  std::size_t held_bytes(std::size_t columns) const override { return inner_->held_bytes(columns); }
  Cursor start(const Columns& columns, const IoTuning& tuning) override {
    return inner_->start(columns, tuning);
  }
  void settle(const Columns& columns, const IoTuning& tuning) override {
    inner_->settle(columns, tuning);
  }

 protected:
  TableSource& inner() const { return *inner_; }

 private:
  std::unique_ptr<TableSource> inner_;
};

/// A cursor whose batches also pass through `change`.
Cursor transformed(Cursor cursor, Transform change);

/// Leaves only the rows at `kept`, which rise.
void keep_only(Rows& rows, std::vector<std::uint32_t> kept);

/// The exact name, or else the one column that has it in another letter case.
std::optional<int> column_named(const arrow::Schema& schema, const std::string& name);
/// The same, or an Error that suggests the nearest name.
int require_column(const arrow::Schema& schema, const std::string& name);
/// From "ra,dec". A name may hold commas if it is the only one.
Columns find_columns(const arrow::Schema& schema, const std::string& list);

std::unique_ptr<TableSource> select_columns(std::unique_ptr<TableSource> source, Columns columns);

/// `names` are pairs of an old name and a new one.
std::unique_ptr<TableSource> rename_columns(std::unique_ptr<TableSource> source,
                                            const Choices<std::string>& names);

/// With a column of text for each name that the source lacks, which holds the value in every row.
std::unique_ptr<TableSource> add_constants(std::unique_ptr<TableSource> source,
                                           const Choices<std::string>& constants);

/// The same batches, after each has been held as rows of cells that are objects on the heap.
std::unique_ptr<TableSource> through_boxed_rows(std::unique_ptr<TableSource> source);

}  // namespace skytune
