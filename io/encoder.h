#pragma once

// The formats whose rows we encode ourselves. A header may need facts about every row, such as the
// longest text. A file is written on the facts of its first batch, and if later rows overturn
// those, the columns concerned are surveyed and it is written again. A pipe is surveyed first.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/checkpoint/resumable_pass.h"
#include "io/sink.h"
#include "io/source.h"

namespace skytune {

/// What a format must know of a column before it writes a row.
struct Needs {
  bool text_width = false;
  bool ascii = false;
  /// An integer that no cell holds, if there are nulls.
  bool null_marker = false;
  /// Whether any element is null, where that changes the type that is written.
  bool nulls = false;
  bool array_lengths = false;

  bool any() const { return text_width || ascii || null_marker || nulls || array_lengths; }
};

struct ColumnFacts {
  /// Bytes.
  std::size_t longest_text = 1;
  bool is_ascii = true;
  bool has_null = false;
  /// Of arrays of variable length: the elements in the longest, and in all.
  std::size_t longest_array = 0;
  std::size_t array_elements = 0;
  /// The bits of the integer that will stand for null, and whether a cell holds it too.
  std::uint64_t marker = 0;
  bool marker_is_taken = false;
  /// The type to write. It is wider than the column's where every value is taken.
  Type type;
};

struct TableFacts {
  Schema schema;
  /// Final only in the header that is written last.
  std::size_t rows = 0;
  std::vector<ColumnFacts> columns;

  /// Whether 31 bits may be too few for an offset among the arrays of variable length.
  bool has_huge_arrays() const;
};

/// One thread's memory for encoding.
struct EncodingRoom {
  Buffer<char> bytes;
  Buffer<char> spare;
  std::string heap;
};

/// Writes one table once.
class Encoder {
 public:
  virtual ~Encoder() = default;

  /// Called before the first batch, and perhaps again after the last with final facts.
  virtual std::string header(const TableFacts& facts) const = 0;
  /// The least that the rows will take, or 0.
  virtual std::size_t bytes_of(std::size_t /*rows*/) const { return 0; }
  /// Called from many threads at once. `table` is the batch in the types of the facts.
  virtual std::string_view encode(const Table& table, const Batch& batch, EncodingRoom& room) = 0;
  virtual void finish(Sink& /*sink*/) {}

  /// Whether a file can be taken up again from its bytes so far and state().
  virtual bool can_resume() const { return true; }
  /// What it remembers from one batch to the next.
  virtual Resumption::State state() const { return {}; }
  virtual void restore(std::span<const std::uint64_t> /*state*/) {}
};

struct RowFormat {
  /// For messages: "FITS".
  std::string title;
  /// The type in which the format holds a column of numbers, text, booleans or arrays of them, or
  /// null if it cannot.
  std::function<Type(const arrow::Field&)> type_for;
  std::function<Needs(const arrow::Field&)> needs;
  /// If set, rewrites a column of text that the format cannot hold as it is, and returns null for
  /// any other. Such a column is then not `is_ascii`.
  std::function<Column(const Column&)> escape;
  /// Whether the header holds counts that are known only at the end.
  bool header_has_totals = false;
  std::function<std::unique_ptr<Encoder>(const TableFacts&, const IoTuning&)> make_encoder;
};

/// How to get past a column that cannot be written. It ends such a message.
std::string how_to_leave_out(const std::string& column);

/// Returns the number of rows. The types of `source` may prove too narrow: see with_final_types().
std::size_t write_rows(TableSource& source, const RowFormat& format, Sink& sink,
                       const IoTuning& tuning);

/// The same in batches, through a pass that lies under `source`. Returns nothing if the rows cannot
/// be written in one pass that can be resumed.
std::optional<std::size_t> write_rows_resumably(TableSource& source, ResumablePass& pass,
                                                const RowFormat& format, Sink& sink,
                                                const IoTuning& tuning);

/// The facts of a table with no rows.
TableFacts initial_facts(const Schema& schema);
/// Adds the facts of some cells of column `index`.
void survey(const arrow::ArrayData& cells, const Needs& needs, std::size_t index,
            TableFacts& facts);
void merge(const TableFacts& part, TableFacts& whole);
/// Scans a column whose marker is taken for another, or else widens its type.
void find_free_marker(TableSource& source, int column, const IoTuning& tuning, ColumnFacts& facts);

}  // namespace skytune
