#include "io/fits/writer.h"

#include <atomic>

#include "core/progress.h"
#include "io/binary/codec.h"
#include "io/fits/escapes.h"
#include "io/fits/header.h"
#include "io/input.h"

namespace skytune {
namespace {

using binary::Element;
using binary::StoredColumn;

/// Readers differ on bits in the heap, so arrays of variable length are written as logicals.
bool holds_bits(const arrow::Field& field) {
  return field.type()->id() == arrow::Type::FIXED_SIZE_LIST &&
         element_type(field.type())->id() == arrow::Type::BOOL &&
         metadata_of(field, meta::element) == "bit";
}

StoredColumn plan_column(const Field& field, const ColumnFacts& facts, bool has_huge_arrays) {
  StoredColumn column = binary::column_for(field->WithType(facts.type), facts.longest_text);
  if (facts.type->id() == arrow::Type::LARGE_LIST)
    column.descriptor_bytes = has_huge_arrays ? 16 : 8;
  if (holds_bits(*field) && !facts.has_null) column.element = Element::bit;
  if (column.element == Element::number && arrow::is_integer(column.number_type->id())) {
    column.null_marker = facts.marker;
    // FITS has unsigned bytes, and wider integers that are signed.
    column.flips_sign =
        arrow::is_signed_integer(column.number_type->id()) == (column.bytes_of(1) == 1);
  }
  return column;
}

class FitsEncoder : public Encoder {
 public:
  explicit FitsEncoder(const TableFacts& facts) {
    for (std::size_t i = 0; i < facts.columns.size(); ++i) {
      StoredColumn column =
          plan_column(facts.schema->fields()[i], facts.columns[i], facts.has_huge_arrays());
      column.offset = table_.row_bytes;
      table_.row_bytes += column.width();
      if (column.is_variable() && !heap_) heap_.emplace();
      if (!facts.columns[i].is_ascii) escaped_.push_back(column.field->name());
      table_.columns.push_back(std::move(column));
    }
  }

  std::string header(const TableFacts& facts) const override {
    fits::TableHeader table = table_;
    table.heap_bytes = heap_bytes(facts);
    return fits::encode_headers(table, facts);
  }

  std::size_t bytes_of(std::size_t rows) const override { return rows * table_.row_bytes; }

  std::string_view encode(const Table& table, const Batch& batch, EncodingRoom& room) override {
    const std::size_t bytes = bytes_of(rows_of(table));
    room.bytes.make_room(bytes);
    room.heap.clear();
    for (std::size_t i = 0; i < table_.columns.size(); ++i) {
      binary::encode_column(table_.columns[i], *table->column_data()[i], room.bytes.data(),
                            table_.row_bytes, room.heap);
    }
    if (heap_) move_to_heap(batch, {room.bytes.data(), bytes}, room.heap);
    data_bytes_ += bytes + room.heap.size();
    return {room.bytes.data(), bytes};
  }

  void finish(Sink& sink) override {
    for (const std::string& name : escaped_) {
      notice(
          fmt::format("{}: FITS text is ASCII, so column '{}' has other characters as \\uXXXX, "
                      "which only skytune reads back",
                      sink.name(), name));
    }
    if (heap_) {
      const InputFile heap = heap_->reopen("a temporary file");
      constexpr std::size_t step = std::size_t{1} << 20;
      for (std::size_t offset = 0; offset < heap.size(); offset += step)
        sink.write(heap.text(offset, step));
    }
    const std::size_t into_record = data_bytes_ % fits::record_bytes;
    sink.write(std::string(into_record == 0 ? 0 : fits::record_bytes - into_record, '\0'));
  }

  bool can_resume() const override { return !heap_; }
  Resumption::State state() const override { return {data_bytes_}; }
  void restore(std::span<const std::uint64_t> state) override { data_bytes_ = state.front(); }

 private:
  std::size_t heap_bytes(const TableFacts& facts) const {
    std::size_t bytes = 0;
    for (std::size_t i = 0; i < table_.columns.size(); ++i) {
      const StoredColumn& column = table_.columns[i];
      if (column.is_variable()) bytes += column.bytes_of(facts.columns[i].array_elements);
    }
    return bytes;
  }

  /// The heap follows the last row, so until then it waits in a file of its own.
  void move_to_heap(const Batch& batch, std::span<char> rows, std::string_view arrays) {
    std::size_t start = 0;
    batch.in_turn(0, [&] {
      start = heap_->size();
      heap_->append(arrays);
    });
    for (const StoredColumn& column : table_.columns) {
      if (!column.is_variable()) continue;
      for (std::size_t at = column.offset; at < rows.size(); at += table_.row_bytes) {
        binary::ArrayDescriptor array = binary::load_descriptor(&rows[at], column.descriptor_bytes);
        array.offset = array.count == 0 ? 0 : array.offset + start;
        binary::store_descriptor(array, &rows[at], column.descriptor_bytes);
      }
    }
  }

  fits::TableHeader table_;
  std::vector<std::string> escaped_;
  std::optional<AppendFile> heap_;
  std::atomic<std::size_t> data_bytes_ = 0;
};

}  // namespace

RowFormat fits_format() {
  return {.title = "FITS",
          .type_for =
              [](const arrow::Field& field) {
                const bool varies = field.type()->id() == arrow::Type::LARGE_LIST;
                return varies && is_text(*element_type(field.type())) ? nullptr : field.type();
              },
          .needs =
              [](const arrow::Field& field) {
                const arrow::DataType& element = *element_type(field.type());
                return Needs{.text_width = is_text(element),
                             .null_marker = arrow::is_integer(element.id()),
                             .nulls = holds_bits(field),
                             .array_lengths = field.type()->id() == arrow::Type::LARGE_LIST};
              },
          .escape = fits::with_escapes,
          .header_has_totals = true,
          .make_encoder = [](const TableFacts& facts,
                             const IoTuning&) { return std::make_unique<FitsEncoder>(facts); }};
}

}  // namespace skytune
