#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/memory_pool.h>
#include <arrow/table.h>
#include <arrow/util/byte_size.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>

#include <deque>

#include "io/cells.h"
#include "io/columnar/bridge.h"
#include "io/columnar/columnar.h"
#include "io/columnar/large_group.h"

namespace skytune {
namespace {

using columnar::LargeGroup;
using columnar::pool_for;
using columnar::reading;
using FileReader = std::shared_ptr<parquet::arrow::FileReader>;

/// Row groups up to this size in memory are decoded whole, several at once. Larger ones are read a
/// batch at a time, with threads across their columns.
constexpr std::size_t whole_group_bytes = std::size_t{16} << 20;

/// Arrow holds a page and a dictionary of each column that it is reading, which writers keep to
/// about a megabyte each. Past this much of them, a group is read in bands of columns.
constexpr std::size_t most_page_bytes = std::size_t{64} << 20;
constexpr std::size_t usual_page_bytes = std::size_t{1} << 20;

void add_leaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const parquet::arrow::SchemaField& child : field.children) add_leaves(child, leaves);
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
  std::size_t held_bytes(std::size_t columns) const override {
    return std::min(columns * usual_page_bytes, most_page_bytes) / 2 * 3;
  }

  Cursor start(const Columns& columns, const IoTuning& tuning) override {
    const auto pass = std::make_shared<Pass>(Pass{.projection = columnar::Projection(columns),
                                                  .wanted = select_fields(schema_, columns),
                                                  .tuning = tuning});
    const FileReader reader = open(1, false);
    for (const int column : pass->projection.stored) {
      add_leaves(reader->manifest().schema_fields[static_cast<std::size_t>(column)], pass->leaves);
      pass->leaf_ends.push_back(pass->leaves.size());
    }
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
            large = {};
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
    /// Where the leaves of each column end.
    std::vector<std::size_t> leaf_ends;

    Table converted(const Table& rows) const {
      return columnar::converted(rows, projection.places, wanted);
    }
  };

  FileReader open(std::size_t batch_rows, bool use_threads,
                  arrow::MemoryPool* pool = arrow::default_memory_pool()) const {
    parquet::ReaderProperties properties(pool);
    properties.enable_buffered_stream();
    properties.set_page_checksum_verification(true);
    parquet::ArrowReaderProperties arrow_properties(use_threads);
    arrow_properties.set_pre_buffer(false);
    arrow_properties.set_batch_size(static_cast<std::int64_t>(batch_rows));
    return unwrap(parquet::arrow::FileReader::Make(
        pool, parquet::ParquetFileReader::Open(input_, properties, metadata_), arrow_properties));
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
    const FileReader reader =
        open(batch_rows, columnar::use_arrow_threads(pass.tuning), pool_for(*pass.wanted));
    std::vector<LargeGroup::Opener> bands;
    for (const std::vector<int>& leaves : bands_of(group, pass))
      bands.emplace_back([=]() -> columnar::Batches {
        return unwrap(reader->GetRecordBatchReader({group}, leaves));
      });
    return {std::move(bands), rows};
  }

  /// The leaves of each band. The last band is as wide as it can be, since it is not set aside.
  std::deque<std::vector<int>> bands_of(int group, const Pass& pass) const {
    const auto metadata = metadata_->RowGroup(group);
    std::deque<std::vector<int>> bands(1);
    std::size_t held = 0;
    for (std::size_t i = pass.leaves.size(); i-- > 0;) {
      if (held > most_page_bytes && std::ranges::binary_search(pass.leaf_ends, i + 1)) {
        bands.emplace_front();
        held = 0;
      }
      const auto chunk = metadata->ColumnChunk(pass.leaves[i]);
      held +=
          std::min(static_cast<std::size_t>(chunk->total_uncompressed_size()), usual_page_bytes) *
          (chunk->has_dictionary_page() ? 2 : 1);
      bands.front().insert(bands.front().begin(), pass.leaves[i]);
    }
    return bands;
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

}  // namespace skytune
