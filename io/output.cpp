#include "core/text.h"
#include "io/cache/stored_table.h"
#include "io/columnar/columnar.h"
#include "io/csv/writer.h"
#include "io/fits/writer.h"
#include "io/formats.h"
#include "io/votable/writer.h"

namespace skytune {
namespace {

namespace fs = std::filesystem;
using votable::Serialization;

/// Returns the number of rows. Through a pass, it returns nothing if it cannot be resumed.
using Writer =
    std::function<std::optional<std::size_t>(TableSource&, Sink&, const IoTuning&, ResumablePass*)>;

Writer in_rows(RowFormat format) {
  return [format = std::move(format)](TableSource& source, Sink& sink, const IoTuning& tuning,
                                      ResumablePass* pass) {
    return pass != nullptr ? write_rows_resumably(source, *pass, format, sink, tuning)
                           : write_rows(source, format, sink, tuning);
  };
}

Writer in_ipc(bool as_stream) {
  return [as_stream](TableSource& source, Sink& sink, const IoTuning& tuning,
                     const ResumablePass* pass) {
    return pass != nullptr ? std::nullopt
                           : std::optional(write_ipc(source, sink, tuning, as_stream));
  };
}

Choices<Writer> writers() {
  return {{"fits", in_rows(fits_format())},
          {"votable", in_rows(votable_format(Serialization::binary2))},
          {"votable-tabledata", in_rows(votable_format(Serialization::tabledata))},
          {"votable-binary", in_rows(votable_format(Serialization::binary))},
          {"votable-binary2", in_rows(votable_format(Serialization::binary2))},
          {"csv", in_rows(csv_format(','))},
          {"tsv", in_rows(csv_format('\t'))},
          {"ecsv", in_rows(ecsv_format())},
          {"parquet", write_parquet},
          {"arrow", in_ipc(false)},
          {"arrow-stream", in_ipc(true)}};
}

bool names_gzip(const std::string& name) { return lower_case(name).ends_with(".gz"); }

std::string without_gzip(const std::string& name) {
  return lower_case(name.substr(0, name.size() - (names_gzip(name) ? 3 : 0)));
}

std::string format_for(const Destination& destination) {
  if (destination.receive) return "arrow";
  std::string format = without_gzip(destination.format);
  if (format.empty() && (destination.path.empty() || destination.path == "-")) return "csv";
  if (format.empty()) format = format_of_name(destination.path);
  if (format.empty()) {
    throw Error(
        "{}: the name must end in .fits, .vot, .csv, .tsv, .ecsv, .parquet or .arrow, or --format "
        "must be given",
        destination.path.string());
  }
  check_output_format(format);
  return format;
}

}  // namespace

std::vector<std::string> output_formats() { return names_of(writers()); }

void check_output_format(const std::string& format) {
  choose("format", without_gzip(format), writers());
}

std::string format_of_name(const fs::path& path) {
  static const std::map<std::string, std::string> formats{
      {".fits", "fits"},       {".fit", "fits"},
      {".fts", "fits"},        {".vot", "votable"},
      {".votable", "votable"}, {".xml", "votable"},
      {".csv", "csv"},         {".tsv", "tsv"},
      {".ecsv", "ecsv"},       {".parquet", "parquet"},
      {".parq", "parquet"},    {".pq", "parquet"},
      {".arrow", "arrow"},     {".feather", "arrow"},
      {".ipc", "arrow"},       {".arrows", "arrow-stream"}};
  const auto found = formats.find(fs::path(without_gzip(path.filename())).extension());
  return found == formats.end() ? "" : found->second;
}

std::size_t held_bytes(const Destination& destination, std::size_t columns) {
  return format_for(destination) == "parquet" ? parquet_writer_bytes(columns) : 0;
}

DestinationFile::DestinationFile(const Destination& destination)
    : OutputFile(destination.path, destination.overwrite,
                 destination.checkpoint != nullptr ? destination.checkpoint->partial_output() : ""),
      checkpoint_(destination.checkpoint) {}

void DestinationFile::deliver() {
  if (checkpoint_ != nullptr) {
    checkpoint_->deliver(*this);
  } else {
    commit();
  }
}

TableOutput::TableOutput(const Destination& destination)
    : format_(format_for(destination)),
      is_gzip_(names_gzip(destination.format) || names_gzip(destination.path)),
      receive_(destination.receive) {
  if (!receive_) file_.emplace(destination);
}

std::size_t TableOutput::write(TableSource& source, const IoTuning& tuning) {
  const Columns columns = all_columns(source);
  if (!file_) {
    received_ = read_whole(source, columns, tuning);
    return rows_of(received_);
  }
  const Writer writer = choose("format", format_, writers());
  Sink sink(*file_, is_gzip_, tuning);
  if (sink.can_restart()) {
    file_->restart();
  } else {
    source.settle(columns, tuning);
  }
  const std::size_t rows = with_final_types(source, columns, tuning, [&] {
    sink.restart();
    return *writer(source, sink, tuning, nullptr);
  });
  sink.finish();
  return rows;
}

std::size_t TableOutput::write(TableSource& source, const IoTuning& tuning, ResumablePass* pass) {
  if (pass == nullptr) return write(source, tuning);
  const Columns columns = all_columns(source);
  const Writer writer = choose("format", format_, writers());
  if (pass->checkpoint().note("route").empty()) {
    Sink sink(*file_, is_gzip_, tuning);
    if (const std::optional<std::size_t> rows = with_final_types(
            source, columns, tuning, [&] { return writer(source, sink, tuning, pass); })) {
      sink.finish();
      return *rows;
    }
    pass->checkpoint().record({{"route", "journal"}});
  }
  // A journal takes no room in the cache.
  ChunkCache cache(0, {});
  return write(*stored_copy(source, {columns}, cache, pass, tuning), tuning);
}

void TableOutput::write(TableView table, const Execution& execution) {
  write(*stream_of(std::move(table), execution), {execution});
}

void TableOutput::commit() {
  if (file_) {
    file_->deliver();
  } else {
    receive_(std::move(received_));
  }
}

}  // namespace skytune
