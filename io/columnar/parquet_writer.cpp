#include <arrow/array/array_base.h>
#include <arrow/array/concatenate.h>
#include <arrow/array/util.h>
#include <arrow/util/byte_size.h>
#include <parquet/arrow/writer.h>
#include <parquet/file_writer.h>

#include "io/cells.h"
#include "io/checkpoint/resumable_pass.h"
#include "io/columnar/bridge.h"
#include "io/columnar/columnar.h"

namespace skytune {
namespace {

using columnar::pool_for;
using Footer = std::shared_ptr<parquet::FileMetaData>;

/// What a row group that we write holds in memory. Each column of each group has an entry in the
/// footer, which stays in memory, so wide tables get larger groups.
std::size_t written_group_bytes(const arrow::Schema& schema) {
  return std::clamp<std::size_t>(schema.fields().size() / 4, 12, 24) << 20;
}

/// Arrow cannot read back a null array of fixed size, so it is written as an array of nulls.
Table without_null_vectors(const Table& table) {
  std::vector<Column> columns = table->column_data();
  for (Column& column : columns) {
    if (column->type->id() != arrow::Type::FIXED_SIZE_LIST || column->GetNullCount() == 0) continue;
    const ArrayCells arrays(*column);
    const Column elements =
        unwrap(arrow::Concatenate({arrow::MakeArray(arrays.elements())}))->data();
    mark_nulls(*elements, [&](std::size_t i) { return arrays.is_null(i / arrays.start(1)); });
    column = make_column(column->type, rows_of(table), {}, {elements});
  }
  return make_table(table->schema(), rows_of(table), std::move(columns));
}

/// Writes a whole file after the first `size` bytes of the sink, and adds its own to `size`.
Footer write_file(TableSource& source, Sink& sink, const IoTuning& tuning, std::size_t& size) {
  const Schema schema = columnar::schema_to_write(*source.schema());
  parquet::WriterProperties::Builder properties;
  properties.memory_pool(pool_for(*schema))
      ->compression(arrow::Compression::SNAPPY)
      ->disable_dictionary();
  // A reader holds a page of every column.
  properties.data_pagesize(128 << 10)->dictionary_pagesize_limit(128 << 10);
  for (const Field& field : schema->fields()) {
    // Measurements and 64-bit ids seldom repeat, and looking for repeats is most of the work.
    if (!is_number(*field->type()) ||
        (arrow::is_integer(field->type()->id()) && field->type()->byte_width() < 8))
      properties.enable_dictionary(field->name());
  }
  parquet::ArrowWriterProperties::Builder arrow_properties;
  arrow_properties.store_schema()->set_use_threads(columnar::use_arrow_threads(tuning));
  // The writer will start only at 0, and takes all later offsets from the stream.
  std::size_t origin = 0;
  const auto stream = columnar::as_arrow_stream(sink, &origin);
  const auto writer = unwrap(parquet::arrow::FileWriter::Open(
      *schema, pool_for(*schema), stream, properties.build(), arrow_properties.build()));
  origin = size;
  std::size_t group_bytes = 0;
  scan(source, all_columns(source), tuning, [&](const Batch& batch) {
    const Table table = columnar::batch_to_write(without_null_vectors(batch.table), schema);
    const auto bytes = static_cast<std::size_t>(
        arrow::util::ReferencedBufferSize(*table).ValueOr(arrow::util::TotalBufferSize(*table)));
    batch.in_turn(Sink::gate, [&] {
      if (group_bytes > 0 && group_bytes + bytes > written_group_bytes(*schema)) {
        require(writer->NewBufferedRowGroup());
        group_bytes = 0;
      }
      require(writer->WriteRecordBatch(*table));
      group_bytes += bytes;
    });
  });
  require(writer->Close());
  require(stream->Close());
  size = static_cast<std::size_t>(unwrap(stream->Tell()));
  return writer->metadata();
}

/// Each batch is a whole file. They lie end to end, and one last footer lists the row groups of
/// all, so that readers never see the others.
class Segments {
 public:
  Segments(TableSource& source, ResumablePass& pass, Sink& sink, const IoTuning& tuning)
      : source_(source), pass_(pass), sink_(sink), tuning_(tuning) {}

  std::size_t write() {
    const Resumption resumption{
        .layout = "parquet",
        .restore = [this](const Resumption::State& state) { restore(state); },
        .save = [this] { return save(); }};
    pass_.run(tuning_, resumption, [this] {
      const Footer footer = write_file(source_, sink_, tuning_, size_);
      footers_->append(footer->SerializeToString());
      add(footer);
    });
    if (count_ > 1) {
      const auto stream = columnar::as_arrow_stream(sink_);
      parquet::WriteFileMetaData(*all_, stream.get());
      require(stream->Close());
    }
    return static_cast<std::size_t>(all_->num_rows());
  }

 private:
  void add(const Footer& footer) {
    if (count_++ == 0) {
      all_ = footer;
    } else {
      all_->AppendRowGroups(*footer);
    }
  }

  void restore(Resumption::State state) {
    state.resize(5);
    sink_.resume({state[0], state[1], state[2]});
    size_ = state[3];
    std::string text(footers_.emplace(pass_.journal(0), state[4]).size(), '\0');
    footers_->read(0, text);
    for (std::string_view rest = text; !rest.empty();) {
      auto length = static_cast<std::uint32_t>(std::min<std::size_t>(rest.size(), INT32_MAX));
      add(parquet::FileMetaData::Make(rest.data(), &length));
      rest.remove_prefix(length);
    }
  }

  Resumption::State save() {
    const Sink::Mark mark = sink_.save();
    footers_->sync();
    return {mark[0], mark[1], mark[2], size_, footers_->size()};
  }

  TableSource& source_;
  ResumablePass& pass_;
  Sink& sink_;
  const IoTuning& tuning_;
  /// Before any gzip.
  std::size_t size_ = 0;
  std::size_t count_ = 0;
  std::optional<AppendFile> footers_;
  Footer all_;
};

}  // namespace

std::size_t parquet_writer_bytes(std::size_t columns) {
  // Measured: each column of a group in progress has several pages' worth of buffers.
  return columns * (std::size_t{2} << 20);
}

std::size_t write_parquet(TableSource& source, Sink& sink, const IoTuning& tuning,
                          ResumablePass* pass) {
  if (pass != nullptr) return Segments(source, *pass, sink, tuning).write();
  std::size_t size = 0;
  return static_cast<std::size_t>(write_file(source, sink, tuning, size)->num_rows());
}

}  // namespace skytune
