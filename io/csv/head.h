#pragma once

// What the top of a text file says, or suggests, about the table below it.

#include <optional>
#include <string>
#include <vector>

#include "io/csv/rows.h"
#include "io/input.h"
#include "io/table.h"

namespace skytune::csv {

enum class Flavour { plain, ecsv, vizier };

struct Head {
  Flavour flavour = Flavour::plain;
  Dialect dialect;
  char decimal_mark = '.';
  /// The types of a plain file are yet to be found.
  Schema schema;
  /// Whether each row ends with a delimiter, and so with a cell that is no column.
  bool has_idle_last_cell = false;
  /// Whether the word null, unquoted, is a null in a column of text.
  bool has_null_text = false;
  /// Of the first row, in bytes.
  std::size_t data_offset = 0;
};

/// Reads a text's lines, which end in LF, CRLF or CR.
class LineReader {
 public:
  explicit LineReader(ByteReader& bytes) : bytes_(bytes) {}

  /// Without its end.
  std::optional<std::string> next();
  /// Makes the last line the next again.
  void put_back() { bytes_.put_back(last_); }
  ByteReader& bytes() const { return bytes_; }

 private:
  ByteReader& bytes_;
  std::string last_;
};

/// An Error unless the line names just the columns that a header has described.
void check_names(std::string_view line, const Dialect& dialect, const arrow::FieldVector& fields,
                 std::string_view described_in);

/// `part` picks one of a VizieR export's tables, by its number from 1 or its name.
Head read_head(const SharedFile& file, const std::string& part);

/// Finds the delimiter, the line of names and the decimal mark from the first rows.
/// `comment` is the last line of comment above them, and `name` is for notices.
Head guess_head(ByteReader& bytes, const std::string& comment, const std::string& name);

Head read_vizier_head(LineReader& lines, std::vector<std::string> comments,
                      const std::string& part);

/// The length of the rows of a VizieR table in `text`, if the table ends there.
std::optional<std::size_t> vizier_table_end(std::string_view text);

/// Reads on from the end of a table's rows, and reports what VizieR says there. `name` is for
/// notices.
void check_vizier_ending(ByteReader& bytes, bool mentions_other_tables, const std::string& name);

}  // namespace skytune::csv
