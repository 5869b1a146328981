#pragma once

#include <filesystem>
#include <string>

#include "core/output_file.h"
#include "core/parallel.h"
#include "io/table.h"
#include "io/table_view.h"

namespace skytune {

/// Reads "FILE" or "FILE#PART", whose format is recognised from its content.
Table read_table(const std::string& input, const Execution& execution);

/// Whether the file begins as one that read_table takes.
bool looks_like_table(const std::filesystem::path& file);

/// Where a table is to go, as the user said it.
struct Destination {
  /// Empty for standard output.
  std::filesystem::path path;
  /// Empty to go by the extension, or CSV for standard output.
  std::string format;
  bool overwrite = false;
};

/// Made before the work starts, so that a bad destination fails at once.
class TableOutput {
 public:
  using Writer = void (*)(const TableView&, OutputFile&, const Execution&);

  explicit TableOutput(const Destination& destination);

  void write(const TableView& table, const Execution& execution);
  /// Makes the written table appear.
  void commit() { file_.commit(); }

 private:
  Writer writer_;
  OutputFile file_;
};

}  // namespace skytune
