#include "io/fits/reader.h"

#include <arrow/util/bitmap_generate.h>
#include <arrow/util/key_value_metadata.h>

#include <atomic>
#include <cmath>
#include <string_view>

#include "io/fits/header.h"

namespace skytune {
namespace {

using fits::StoredColumn;

/// One column's cells in a block of stored rows.
struct Cells {
  const char* first;
  std::size_t stride;

  const char* operator[](std::size_t row) const { return first + row * stride; }
};

/// Fills one column. Threads may decode different blocks at the same time.
class Decoder {
 public:
  explicit Decoder(std::size_t rows) : rows_(rows), validity_((rows + 7) / 8) {}
  virtual ~Decoder() = default;

  virtual void decode(Cells cells, const Block& block) = 0;
  virtual Column finish(const Execution& execution) = 0;

 protected:
  /// Sets a bit for each row of the block, from is_set(row within the block).
  template <class IsSet>
  static void write_bits(Buffer<std::uint8_t>& bits, const Block& block, const IsSet& is_set) {
    std::size_t row = 0;
    arrow::internal::GenerateBitsUnrolled(&bits[block.begin / 8], 0,
                                          static_cast<std::int64_t>(block.size()),
                                          [&] { return is_set(row++); });
  }

  template <class IsNull>
  void mark_nulls(const Block& block, std::size_t nulls, const IsNull& is_null) {
    if (nulls == 0) {
      std::fill_n(&validity_[block.begin / 8], (block.size() + 7) / 8, 0xff);
      return;
    }
    nulls_ += static_cast<std::int64_t>(nulls);
    write_bits(validity_, block, [&](std::size_t row) { return !is_null(row); });
  }

  Column make_column(std::shared_ptr<arrow::DataType> type, arrow::BufferVector buffers) {
    buffers.insert(buffers.begin(), nulls_ == 0 ? nullptr : to_arrow(std::move(validity_)));
    return arrow::ArrayData::Make(std::move(type), static_cast<std::int64_t>(rows_),
                                  std::move(buffers), nulls_);
  }

 private:
  std::size_t rows_;
  Buffer<std::uint8_t> validity_;
  std::atomic<std::int64_t> nulls_ = 0;
};

/// `Value` is `Stored`, or double for a scaled column.
template <class Stored, class Value, bool scaled>
class NumberDecoder : public Decoder {
 public:
  NumberDecoder(const StoredColumn& column, std::size_t rows)
      : Decoder(rows), column_(column), values_(rows) {}

  void decode(Cells cells, const Block& block) override {
    const std::optional<Stored> marker = fits::value_of_marker<Stored>(column_.null_marker);
    const auto is_null = [has_marker = marker.has_value(),
                          null = marker.value_or(0)](Stored value) {
      if constexpr (std::is_floating_point_v<Stored>) return std::isnan(value);
      return has_marker && value == null;
    };
    Value* const values = &values_[block.begin];
    const std::size_t rows = block.size();
    std::size_t nulls = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      const auto stored = fits::load_cell<Stored>(cells[row]);
      nulls += is_null(stored) ? 1 : 0;
      if constexpr (scaled) {
        values[row] = column_.zero + column_.scale * static_cast<double>(stored);
      } else {
        values[row] = stored;
      }
    }
    mark_nulls(block, nulls,
               [&](std::size_t row) { return is_null(fits::load_cell<Stored>(cells[row])); });
  }

  Column finish(const Execution& /*execution*/) override {
    return make_column(column_.field->type(), {to_arrow(std::move(values_))});
  }

 private:
  StoredColumn column_;
  Buffer<Value> values_;
};

class LogicalDecoder : public Decoder {
 public:
  explicit LogicalDecoder(std::size_t rows) : Decoder(rows), values_((rows + 7) / 8) {}

  void decode(Cells cells, const Block& block) override {
    const auto is_null = [&](std::size_t row) { return *cells[row] != 'T' && *cells[row] != 'F'; };
    std::size_t nulls = 0;
    write_bits(values_, block, [&](std::size_t row) {
      nulls += is_null(row) ? 1 : 0;
      return *cells[row] == 'T';
    });
    mark_nulls(block, nulls, is_null);
  }

  Column finish(const Execution& /*execution*/) override {
    return make_column(arrow::boolean(), {to_arrow(std::move(values_))});
  }

 private:
  Buffer<std::uint8_t> values_;
};

/// Each block packs its text at the start of its own full-width share; finish() closes the gaps.
class StringDecoder : public Decoder {
 public:
  StringDecoder(std::size_t width, std::size_t rows)
      : Decoder(rows), width_(width), text_(rows * width), offsets_(rows + 1) {
    offsets_[0] = 0;
  }

  void decode(Cells cells, const Block& block) override {
    char* const text = text_.data() + block.begin * width_;
    std::int64_t* const ends = &offsets_[block.begin + 1];
    std::size_t used = 0;
    std::size_t nulls = 0;
    for (std::size_t row = 0; row < block.size(); ++row) {
      // A NUL ends the string, and trailing spaces are padding.
      std::size_t length = strnlen(cells[row], width_);
      while (length > 0 && cells[row][length - 1] == ' ') --length;
      std::memcpy(text + used, cells[row], length);
      used += length;
      ends[row] = static_cast<std::int64_t>(used);
      nulls += length == 0 ? 1 : 0;
    }
    mark_nulls(block, nulls,
               [&](std::size_t row) { return ends[row] == (row == 0 ? 0 : ends[row - 1]); });
  }

  Column finish(const Execution& execution) override {
    const std::size_t rows = offsets_.size() - 1;
    const std::vector<std::size_t> starts = block_offsets(execution, rows, [&](const Block& block) {
      return static_cast<std::size_t>(offsets_[block.end]);
    });
    const bool has_gaps = starts.back() < text_.size();
    Buffer<char> packed(has_gaps ? starts.back() : 0);
    parallel_for(execution, rows, [&](const Block& block) {
      const std::size_t start = starts[block.index];
      if (has_gaps) {
        std::copy_n(&text_[block.begin * width_], starts[block.index + 1] - start,
                    packed.data() + start);
      }
      for (std::size_t row = block.begin; row < block.end; ++row) {
        offsets_[row + 1] += static_cast<std::int64_t>(start);
      }
    });
    if (has_gaps) text_ = std::move(packed);
    return make_column(arrow::large_utf8(),
                       {to_arrow(std::move(offsets_)), to_arrow(std::move(text_))});
  }

 private:
  std::size_t width_;
  Buffer<char> text_;
  Buffer<std::int64_t> offsets_;
};

std::unique_ptr<Decoder> make_decoder(const StoredColumn& column, std::size_t rows) {
  if (column.letter == 'A') return std::make_unique<StringDecoder>(column.width, rows);
  if (column.letter == 'L') return std::make_unique<LogicalDecoder>(rows);
  const auto type =
      column.is_scaled() ? fits::number_form(column.letter).type : column.field->type();
  return with_number_type(*type, [&]<class T>(T) -> std::unique_ptr<Decoder> {
    if (column.is_scaled()) return std::make_unique<NumberDecoder<T, double, true>>(column, rows);
    return std::make_unique<NumberDecoder<T, T, false>>(column, rows);
  });
}

}  // namespace

Table read_fits(const InputFile& file, const std::string& part, const Execution& execution) {
  const fits::TableLayout layout = fits::read_layout(file, part);
  std::vector<std::unique_ptr<Decoder>> decoders;
  decoders.reserve(layout.columns.size());
  for (const StoredColumn& column : layout.columns)
    decoders.push_back(make_decoder(column, layout.rows));

  const Execution in_cache =
      execution.with_blocks_of(fits::rows_in_cache(layout.row_bytes, execution.block_rows));
  PerWorker<Buffer<char>> scratch(execution);
  parallel_for(in_cache, layout.rows, [&](const Block& block) {
    Buffer<char>& stored = scratch[block.worker];
    stored.make_room(block.size() * layout.row_bytes);
    file.read(layout.data_offset + block.begin * layout.row_bytes,
              {stored.data(), block.size() * layout.row_bytes});
    for (std::size_t i = 0; i < decoders.size(); ++i) {
      decoders[i]->decode(
          {.first = stored.data() + layout.columns[i].offset, .stride = layout.row_bytes}, block);
    }
  });

  arrow::FieldVector fields;
  std::vector<Column> columns;
  for (std::size_t i = 0; i < decoders.size(); ++i) {
    fields.push_back(layout.columns[i].field);
    columns.push_back(decoders[i]->finish(in_cache));
  }
  const auto declared =
      arrow::key_value_metadata({meta::frame, meta::equinox}, {layout.frame, layout.equinox});
  return arrow::RecordBatch::Make(arrow::schema(fields, declared),
                                  static_cast<std::int64_t>(layout.rows), columns);
}

}  // namespace skytune
