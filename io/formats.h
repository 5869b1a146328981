#pragma once

// Opening and writing tables of every format.

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/output_file.h"
#include "io/source.h"
#include "io/table_view.h"

namespace skytune {

class Checkpoint;
class ResumablePass;

/// What to do about a file that cannot be read to its end. Each that is skipped gets a notice.
enum class BadFiles { refuse, skip };

/// The rows of one input after another. Each is "FILE", "FILE#PART", a folder, a wildcard, "@LIST",
/// "-" for standard input, or a LentTable's name. A file's format is recognised from its content.
std::unique_ptr<TableSource> open_tables(const std::vector<std::string>& inputs,
                                         BadFiles bad_files = BadFiles::refuse);

/// One input, whole.
Table read_table(const std::string& input, const Execution& execution);

/// Whether the file is surely a table: by its content, or for plain text by its extension.
bool looks_like_table(const std::filesystem::path& file);

/// The tables in a folder, in the natural order of their names. Of a HATS catalogue, its leaves.
std::vector<std::filesystem::path> tables_in(const std::filesystem::path& folder);

/// Where a table is to go, as the user said it.
struct Destination {
  /// Empty for standard output.
  std::filesystem::path path;
  /// Empty to go by the extension, or CSV for standard output. It may end in ".gz".
  std::string format;
  bool overwrite = false;
  /// If set, it is handed the whole table, and no file is written.
  std::function<void(Table)> receive;
  /// If set, the file grows where this can find it again, and is delivered through it.
  Checkpoint* checkpoint = nullptr;
};

/// What the writer holds in memory for so many columns, beyond its batches.
std::size_t held_bytes(const Destination& destination, std::size_t columns);

/// The file of a Destination, whatever it is to hold.
class DestinationFile : public OutputFile {
 public:
  explicit DestinationFile(const Destination& destination);
  void deliver();

 private:
  Checkpoint* checkpoint_;
};

std::vector<std::string> output_formats();
void check_output_format(const std::string& format);
/// The format that a name's extension stands for, before any ".gz". Empty if none.
std::string format_of_name(const std::filesystem::path& path);

/// Made before the work starts, so that a bad destination fails at once.
class TableOutput {
 public:
  explicit TableOutput(const Destination& destination);

  /// Returns the number of rows. The source may be read more than once.
  std::size_t write(TableSource& source, const IoTuning& tuning);
  /// The same in batches, through a pass that lies under `source`, unless `pass` is null.
  std::size_t write(TableSource& source, const IoTuning& tuning, ResumablePass* pass);
  void write(TableView table, const Execution& execution);
  /// As output_formats() names it.
  const std::string& format() const { return format_; }
  /// Makes the written table appear.
  void commit();

 private:
  std::string format_;
  bool is_gzip_;
  std::function<void(Table)> receive_;
  /// Unless the table is received.
  std::optional<DestinationFile> file_;
  Table received_;
};

}  // namespace skytune
