#pragma once

// Tables as streams of batches. A source cuts its table into pieces, one thread at a time; then any
// thread reads a piece into a batch, transforms it, and hands it to the consumer.

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/buffer.h"
#include "io/table.h"
#include "io/tuning.h"

namespace skytune {

/// Indices into a schema, in the order wanted.
using Columns = std::vector<int>;

/// The place of `column` among `columns`.
inline int place_in(const Columns& columns, int column) {
  return static_cast<int>(std::ranges::find(columns, column) - columns.begin());
}
/// The same, after appending it if it is not there.
inline int add_column(Columns& columns, int column) {
  if (std::ranges::count(columns, column) == 0) columns.push_back(column);
  return place_in(columns, column);
}

/// A fault in a row, counted from 0 in its batch. scan() makes it an Error with the file's name and
/// the row's number in the file, whether a source or a consumer threw it.
struct RowError : Error {
  template <class... Args>
  RowError(std::size_t row_in_batch, std::string column_name, fmt::format_string<Args...> format,
           Args&&... args)
      : Error(format, std::forward<Args>(args)...),
        row(row_in_batch),
        column(std::move(column_name)) {}

  std::size_t row;
  /// May be empty.
  std::string column;
};

/// A row did not fit the type that its column had been given. See with_final_types().
struct TypesOutgrown : Error {
  using Error::Error;
};

/// One thread's memory, from the drawing of a piece until it is decoded.
struct Workspace {
  Buffer<char> bytes;
  Buffer<char> spare;
  /// Empty, or for each wanted column null or room for all of its rows. A source that knows its
  /// row numbers may decode numbers straight into their places there.
  std::span<char* const> homes;
};

/// A batch as its transforms see it.
struct Rows {
  Table table;
  /// If some rows have been left out, `kept` has the others' places in the batch that was decoded.
  /// An error can then give a row's number in its file.
  bool is_filtered = false;
  std::vector<std::uint32_t> kept;
};

/// Must not use the workspace, since it may run on any thread at a later time.
using Transform = std::function<void(Rows&)>;

struct Piece {
  std::function<Table()> decode;
  /// Applied in order to what it decodes.
  std::vector<Transform> transforms;
  /// Which of the source's files it is from.
  std::size_t file = 0;
  /// The rows of that file that come before those of this scan.
  std::size_t rows_before = 0;
  /// The share of the table that has been drawn, from 0 to 1.
  double progress = 0;
};

/// Draws the next piece, if there is one. A piece may outlive its cursor, but not its source.
using Cursor = std::function<std::optional<Piece>(Workspace&)>;

/// A table that can be read from its start any number of times.
class TableSource {
 public:
  virtual ~TableSource() = default;

  /// For messages. Empty for a table that is in no file.
  virtual std::string name(std::size_t file) const = 0;
  /// For people: "FITS binary table".
  virtual std::string format() const = 0;
  /// A text file's types are provisional until a whole scan has passed, or settle().
  virtual Schema schema() const = 0;
  /// False for plain text, whose types are guessed from its cells.
  virtual bool declares_types() const { return true; }
  /// If known without reading them.
  virtual std::optional<std::size_t> rows() const { return std::nullopt; }

  /// What a pass over so many columns holds in memory, beyond its batches.
  virtual std::size_t held_bytes(std::size_t /*columns*/) const { return 0; }

  /// All rows of `columns`, if the source holds them whole already. Otherwise null.
  virtual Table in_memory(const Columns& /*columns*/) const { return nullptr; }

  /// Starts a pass that decodes only `columns`. One pass runs at a time.
  virtual Cursor start(const Columns& columns, const IoTuning& tuning) = 0;

  // Adapters do not pass on these three.
  virtual std::size_t files() const { return 1; }
  /// Starts a pass at one of its files.
  virtual Cursor start_at(std::size_t /*file*/, const Columns& columns, const IoTuning& tuning) {
    return start(columns, tuning);
  }
  /// Rows [begin, end) as a source of their own, if they can be reached without reading others.
  /// Otherwise null. Any threads may call it.
  virtual std::unique_ptr<TableSource> slice(std::size_t /*begin*/, std::size_t /*end*/) const {
    return nullptr;
  }

  /// Makes the types of `columns` final, reading the whole table if that is what it takes.
  virtual void settle(const Columns& /*columns*/, const IoTuning& /*tuning*/) {}
};

Columns all_columns(const TableSource& source);
Schema select_fields(const Schema& schema, const Columns& columns);

class Scan;

/// Some consecutive rows, perhaps none, for a consumer.
struct Batch {
  Table table;
  /// Counts batches from 0, in the table's order.
  std::size_t index;
  /// Below Execution::workers(). No two batches that are in hand at once share it.
  std::size_t worker;
  Scan* scan;

  /// Runs `action` once every earlier batch has run its own for this `gate`, which is 0 or 1.
  /// If one batch passes a gate then all must, and in the same order of gates.
  void in_turn(std::size_t gate, const std::function<void()>& action) const;
  /// The same for its last gate. If its turn has not come, it may instead leave what `keep` returns
  /// to the thread that has the turn, and go on. That must own all that it uses.
  void in_turn_or_later(std::size_t gate, const std::function<void()>& action,
                        const std::function<std::function<void()>()>& keep) const;
};

/// Calls `consume` on every batch, from many threads at once and in no set order. Of several
/// failures, the one from the earliest batch is thrown. In a parallel_for, it must be serial.
void scan(TableSource& source, const Columns& columns, const IoTuning& tuning,
          const std::function<void(const Batch&)>& consume, std::span<char* const> homes = {});

/// The first batch, if there is one.
Table first_batch(TableSource& source, const IoTuning& tuning);

/// Runs `job`, which scans `columns`. If their types prove too narrow, settles them and runs it
/// once more, so `job` must take the schema afresh and start from nothing.
template <class Job>
decltype(auto) with_final_types(TableSource& source, const Columns& columns, const IoTuning& tuning,
                                const Job& job) {
  try {
    return job();
  } catch (const TypesOutgrown&) {
    source.settle(columns, tuning);
  }
  return job();
}

/// Reads the table through if its header does not say.
std::size_t count_rows(TableSource& source, const IoTuning& tuning);

/// All rows of `columns`, in memory.
Table read_whole(TableSource& source, const Columns& columns, const IoTuning& tuning);

}  // namespace skytune
