#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/inputs.h"
#include "io/source.h"

namespace skytune {

/// Batches in a caller's memory, which open_tables() finds by name and never changes.
class LentTable : public LentInput {
 public:
  /// Takes all the batches now. They may have any types that an Arrow file may.
  LentTable(std::string name, arrow::RecordBatchReader& batches);

  double bytes() const override;
  /// The source can be used only while this lives.
  std::unique_ptr<TableSource> open() const;

 private:
  class Source;
  Schema schema_;
  std::vector<Table> batches_;
  std::size_t rows_ = 0;
};

}  // namespace skytune
