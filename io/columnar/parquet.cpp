#include <arrow/array/array_base.h>
#include <arrow/array/concatenate.h>
#include <arrow/array/util.h>
#include <arrow/table.h>
#include <arrow/util/byte_size.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>
#include <parquet/file_reader.h>

#include "io/cells.h"
#include "io/columnar/bridge.h"
#include "io/columnar/columnar.h"

namespace skytune {
namespace {

using columnar::reading;
using FileReader = std::shared_ptr<parquet::arrow::FileReader>;

/// Row groups up to this size in memory are decoded whole, several at once. Larger ones are read a
/// batch at a time, with threads across their columns.
constexpr std::size_t whole_group_bytes = std::size_t{16} << 20;

/// What a row group that we write holds in memory. Each column of each group has an entry in the
/// footer, which stays in memory, so wide tables get larger groups.
std::size_t written_group_bytes(const arrow::Schema& schema) {
  return std::clamp<std::size_t>(schema.fields().size() / 4, 12, 32) << 20;
}

void add_leaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const parquet::arrow::SchemaField& child : field.children) add_leaves(child, leaves);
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

class ParquetSource : public TableSource {
 public:
  explicit ParquetSource(const SharedFile& file)
      : name_(file->path().string()), input_(columnar::as_arrow_file(*file)) {
    Schema stored;
    reading([&] {
      metadata_ = parquet::ReadMetaData(input_);
      require(open(1, false)->GetSchema(&stored));
      for (int group = 0; group < metadata_->num_row_groups(); ++group) rows_ += rows_in(group);
    });
    // Without an Arrow schema in it, the file's own keys are not passed on.
    if (!stored->HasMetadata()) stored = stored->WithMetadata(metadata_->key_value_metadata());
    schema_ = columnar::schema_to_read(*stored, name_);
  }

  std::string name(std::size_t /*file*/) const override { return name_; }
  std::string format() const override { return "Parquet"; }
  Schema schema() const override { return schema_; }
  std::optional<std::size_t> rows() const override { return rows_; }

  Cursor start(const Columns& columns, const IoTuning& tuning) override {
    const auto pass = std::make_shared<Pass>(Pass{.projection = columnar::Projection(columns),
                                                  .wanted = select_fields(schema_, columns),
                                                  .tuning = tuning});
    const FileReader reader = open(1, false);
    for (const int column : pass->projection.stored)
      add_leaves(reader->manifest().schema_fields[static_cast<std::size_t>(column)], pass->leaves);
    return
        [this, pass, large = LargeGroup(), group = 0](Workspace&) mutable -> std::optional<Piece> {
          for (;; ++group) {
            const double progress =
                static_cast<double>(group) / std::max(metadata_->num_row_groups(), 1);
            if (const Table rows = reading([&] { return large.next(); }))
              return Piece{.decode = [pass, rows] { return pass->converted(rows); },
                           .progress = progress};
            if (group == metadata_->num_row_groups()) return std::nullopt;
            const std::size_t bytes = reading([&] { return bytes_in(group, *pass); });
            if (bytes <= whole_group_bytes)
              return Piece{.decode = [this, pass, own = group++] { return read_group(own, *pass); },
                           .progress = progress};
            large = reading([&] { return start_large_group(group, bytes, *pass); });
          }
        };
  }

 private:
  struct Pass {
    columnar::Projection projection;
    Schema wanted;
    IoTuning tuning;
    std::vector<int> leaves;

    Table converted(const Table& rows) const {
      return columnar::converted(rows, projection.places, wanted);
    }
  };

  struct LargeGroup {
    FileReader reader;
    std::shared_ptr<arrow::RecordBatchReader> batches;
    std::size_t rows_left = 0;

    /// Null at the end.
    Table next() {
      if (rows_left == 0) return nullptr;
      Table rows = unwrap(batches->Next());
      if (!rows || rows_of(rows) > rows_left)
        throw Error("a row group has the wrong number of rows");
      require(rows->ValidateFull());
      rows_left -= rows_of(rows);
      return rows;
    }
  };

  FileReader open(std::size_t batch_rows, bool use_threads) const {
    parquet::ReaderProperties properties;
    properties.enable_buffered_stream();
    properties.set_page_checksum_verification(true);
    parquet::ArrowReaderProperties arrow_properties(use_threads);
    arrow_properties.set_pre_buffer(false);
    arrow_properties.set_batch_size(static_cast<std::int64_t>(batch_rows));
    return unwrap(parquet::arrow::FileReader::Make(
        arrow::default_memory_pool(),
        parquet::ParquetFileReader::Open(input_, properties, metadata_), arrow_properties));
  }

  std::size_t rows_in(int group) const {
    const std::int64_t rows = metadata_->RowGroup(group)->num_rows();
    if (rows < 0 || rows > std::int64_t{1} << 40) throw Error("a row group claims {} rows", rows);
    return static_cast<std::size_t>(rows);
  }

  /// Roughly, once decoded.
  std::size_t bytes_in(int group, const Pass& pass) const {
    const auto metadata = metadata_->RowGroup(group);
    std::size_t bytes = 0;
    for (const int leaf : pass.leaves) {
      const auto chunk = metadata->ColumnChunk(leaf);
      const bool is_narrow = chunk->type() == parquet::Type::FLOAT ||
                             chunk->type() == parquet::Type::INT32 ||
                             chunk->type() == parquet::Type::BOOLEAN;
      bytes += std::max(static_cast<std::size_t>(chunk->total_uncompressed_size()),
                        static_cast<std::size_t>(chunk->num_values()) * (is_narrow ? 4 : 8));
    }
    return bytes;
  }

  LargeGroup start_large_group(int group, std::size_t bytes, const Pass& pass) const {
    const std::size_t rows = rows_in(group);
    // Four batches' worth makes up for handing the columns to other threads.
    const std::size_t batch_rows =
        4 * pass.tuning.batch_rows(bytes / std::max<std::size_t>(rows, 1));
    const FileReader reader = open(batch_rows, columnar::use_arrow_threads(pass.tuning));
    return {.reader = reader,
            .batches = unwrap(reader->GetRecordBatchReader({group}, pass.leaves)),
            .rows_left = rows};
  }

  Table read_group(int group, const Pass& pass) const {
    if (pass.leaves.empty()) return make_table(pass.wanted, rows_in(group), {});
    return reading([&] {
      const Table rows = unwrap(
          unwrap(open(65536, false)->ReadRowGroup(group, pass.leaves))->CombineChunksToBatch());
      if (rows_of(rows) != rows_in(group)) throw Error("a row group has the wrong number of rows");
      require(rows->ValidateFull());
      return pass.converted(rows);
    });
  }

  std::string name_;
  std::shared_ptr<arrow::io::RandomAccessFile> input_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  Schema schema_;
  std::size_t rows_ = 0;
};

}  // namespace

std::unique_ptr<TableSource> open_parquet(const SharedFile& file) {
  return std::make_unique<ParquetSource>(file);
}

std::size_t write_parquet(TableSource& source, Sink& sink, const IoTuning& tuning) {
  const Schema schema = columnar::schema_to_write(*source.schema());
  parquet::WriterProperties::Builder properties;
  properties.compression(arrow::Compression::SNAPPY)->disable_dictionary();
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
  const auto stream = columnar::as_arrow_stream(sink);
  const auto writer = unwrap(parquet::arrow::FileWriter::Open(
      *schema, arrow::default_memory_pool(), stream, properties.build(), arrow_properties.build()));
  std::size_t rows = 0;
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
      rows += rows_of(table);
      group_bytes += bytes;
    });
  });
  require(writer->Close());
  require(stream->Close());
  return rows;
}

}  // namespace skytune
