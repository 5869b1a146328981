#include <simdutf.h>

#include <algorithm>
#include <cmath>

#include "core/units.h"
#include "io/binary/codec.h"
#include "io/binary/swap.h"
#include "io/source.h"

namespace skytune::binary {
namespace {

/// Descriptors may overlap, so the file's size is no bound on what they add up to.
constexpr std::size_t most_batch_bytes = std::size_t{1} << 30;

/// FITS has T, F and NUL. VOTable adds t, f, 1, 0, a space and '?'.
Column decode_logicals(const char* cells, std::size_t stride, std::size_t count) {
  const auto is_true = [&](std::size_t i) {
    return (cells[i * stride] | ' ') == 't' || cells[i * stride] == '1';
  };
  const auto is_null = [&](std::size_t i) {
    return !is_true(i) && (cells[i * stride] | ' ') != 'f' && cells[i * stride] != '0';
  };
  Column column = make_column(arrow::boolean(), count, {make_bitmap(count, is_true)});
  mark_nulls(*column, is_null);
  return column;
}

/// A NUL ends the text. In a cell of fixed size, trailing spaces are padding.
void add_text(TextBuilder& texts, Element element, const char* cell, std::size_t characters,
              bool is_padded) {
  char* const text = texts.next();
  std::size_t length = 0;
  if (element == Element::text) {
    length = characters == 0 ? 0 : strnlen(cell, characters);
    std::copy_n(cell, length, text);
  } else {
    std::u16string units(characters, 0);
    std::copy_n(cell, 2 * characters, reinterpret_cast<char*>(units.data()));
    units.resize(std::min(units.find(u'\0'), characters));
    simdutf::to_well_formed_utf16be(units.data(), units.size(), units.data());
    length = simdutf::convert_valid_utf16be_to_utf8(units.data(), units.size(), text);
  }
  while (is_padded && length > 0 && text[length - 1] == ' ') --length;
  texts.added(length);
}

std::size_t most_utf8_bytes(Element element, std::size_t characters) {
  return element == Element::text ? characters : 3 * characters;
}

/// Finds the stored bytes of each cell, in the row or in the heap.
class CellFinder {
 public:
  CellFinder(const StoredColumn& column, const StoredRows& rows) : column_(column), rows_(rows) {
    total_ = rows.count * column.repeat;
    if (!column.is_variable()) return;
    total_ = 0;
    for (std::size_t row = 0; row < rows.count; ++row) {
      const auto [count, offset] = descriptor(row);
      const bool is_inside = count / 8 <= rows.heap_bytes && offset <= rows.heap_bytes &&
                             column.bytes_of(elements(row)) <= rows.heap_bytes - offset;
      if (count != 0 && !is_inside) {
        throw RowError(row, column.field->name(),
                       "an array of {} elements at byte {} does not fit in a heap of {} bytes",
                       count, offset, rows.heap_bytes);
      }
      total_ += elements(row);
      if (column.bytes_of(total_) > most_batch_bytes) {
        throw RowError(row, column.field->name(),
                       "the arrays of one batch may take at most {}; set a lower block_rows",
                       format_bytes(most_batch_bytes));
      }
    }
  }

  std::size_t total_elements() const { return total_; }
  std::size_t elements(std::size_t row) const {
    return column_.is_variable() ? descriptor(row).count * column_.per_count : column_.repeat;
  }
  const char* bytes(std::size_t row) const {
    if (!column_.is_variable() || elements(row) == 0) return cell(row);
    return rows_.heap(descriptor(row).offset, column_.bytes_of(elements(row)));
  }

 private:
  const char* cell(std::size_t row) const {
    return rows_.first + row * rows_.stride + column_.offset;
  }
  ArrayDescriptor descriptor(std::size_t row) const {
    return load_descriptor(cell(row), column_.descriptor_bytes);
  }

  const StoredColumn& column_;
  const StoredRows& rows_;
  std::size_t total_ = 0;
};

Column decode_texts(const StoredColumn& column, const StoredRows& rows) {
  const CellFinder cells(column, rows);
  TextBuilder texts(rows.count, most_utf8_bytes(column.element, cells.total_elements()));
  for (std::size_t row = 0; row < rows.count; ++row)
    add_text(texts, column.element, cells.bytes(row), cells.elements(row), !column.is_variable());
  return texts.finish();
}

Column decode_arrays(const StoredColumn& column, const StoredRows& rows, ByteSwap method) {
  const CellFinder cells(column, rows);
  const bool holds_text = column.text_width != 0;
  const SharedBytes offset_bytes = allocate_bytes((rows.count + 1) * sizeof(std::size_t));
  auto* const starts = writable<std::size_t>(offset_bytes);
  starts[0] = 0;
  for (std::size_t row = 0; row < rows.count; ++row)
    starts[row + 1] = starts[row] + cells.elements(row) / (holds_text ? column.text_width : 1);
  const std::size_t count = starts[rows.count];

  // The cells end to end, with a letter for each bit.
  const bool holds_bits = column.element == Element::bit;
  const std::size_t width = holds_text ? column.bytes_of(column.text_width) : column.bytes_of(1);
  const SharedBytes packed_bytes = allocate_bytes(count * width);
  char* const packed = writable<char>(packed_bytes);
  for (std::size_t row = 0; row < rows.count; ++row) {
    const char* const cell = cells.bytes(row);
    const std::size_t size = starts[row + 1] - starts[row];
    if (!holds_bits) std::copy_n(cell, size * width, packed + starts[row] * width);
    for (std::size_t bit = 0; holds_bits && bit < size; ++bit)
      packed[starts[row] + bit] = (cell[bit / 8] & (0x80 >> (bit % 8))) != 0 ? 'T' : 'F';
  }

  Column elements;
  if (column.element == Element::number) {
    elements = finish_numbers(column, count, packed_bytes,
                              gather_swapped(method, packed, width, width, count, packed));
  } else if (holds_text) {
    TextBuilder texts(count, most_utf8_bytes(column.element, count * column.text_width));
    for (std::size_t i = 0; i < count; ++i)
      add_text(texts, column.element, packed + i * width, column.text_width, true);
    elements = texts.finish();
  } else {
    elements = decode_logicals(packed, 1, count);
  }
  return make_array_column(column.field->type(), rows.count, offset_bytes, std::move(elements));
}

template <class T>
Column finish_as(const StoredColumn& column, std::size_t count, const SharedBytes& bytes,
                 bool may_have_nan) {
  const std::span values(writable<T>(bytes), count);
  Column result = make_column(column.number_type, count, {bytes});
  const auto mark = [&](const auto& is_null) {
    // Counting has no branch, so it is vectorised.
    BitsOf<T> found = 0;
    for (const T value : values) found |= is_null(value) ? 1 : 0;
    if (found != 0) mark_nulls(*result, [&](std::size_t i) { return is_null(values[i]); });
  };
  if constexpr (std::is_floating_point_v<T>) {
    if (may_have_nan) mark([](T value) { return std::isnan(value); });
  } else if (column.flips_sign) {
    for (T& value : values) value = static_cast<T>(value ^ static_cast<T>(top_bit<BitsOf<T>>));
  }
  if (column.null_marker) {
    const auto marker = std::bit_cast<T>(static_cast<BitsOf<T>>(*column.null_marker));
    mark([marker](T value) { return value == marker; });
  }
  if (column.is_scaled()) {
    result->type = arrow::float64();
    result->buffers[1] = allocate_bytes(count * sizeof(double));
    std::ranges::transform(values, writable<double>(result->buffers[1]), [&](T value) {
      return column.zero + column.scale * static_cast<double>(value);
    });
  }
  return result;
}

}  // namespace

Column finish_numbers(const StoredColumn& column, std::size_t count, const SharedBytes& values,
                      bool may_have_nan) {
  return with_number_type(*column.number_type, [&]<class T>(T) {
    return finish_as<T>(column, count, values, may_have_nan);
  });
}

NumberDecoder::NumberDecoder(const StoredColumn& column, std::size_t count, ByteSwap method,
                             char* home)
    : column_(&column),
      method_(method),
      width_(column.bytes_of(1)),
      values_(home == nullptr || column.is_scaled()
                  ? allocate_bytes(count * width_)
                  : arrow::MutableBuffer::Wrap(home, count * width_)) {}

void NumberDecoder::add(const char* rows, std::size_t stride, std::size_t count) {
  has_nan_ |= gather_swapped(method_, rows + column_->offset, stride, width_, count,
                             writable<char>(values_) + count_ * width_);
  count_ += count;
}

Column NumberDecoder::finish() const { return finish_numbers(*column_, count_, values_, has_nan_); }

Column decode_column(const StoredColumn& column, const StoredRows& rows, ByteSwap method) {
  if (is_array(*column.field->type())) return decode_arrays(column, rows, method);
  const char* const cells = rows.first + column.offset;
  switch (column.element) {
    case Element::number: {
      NumberDecoder numbers(column, rows.count, method);
      numbers.add(rows.first, rows.stride, rows.count);
      return numbers.finish();
    }
    case Element::logical:
      return decode_logicals(cells, rows.stride, rows.count);
    case Element::bit:
      // The top bit by the standards, but astropy sets another in VOTables. The rest are zero.
      return make_column(arrow::boolean(), rows.count,
                         {make_bitmap(rows.count, [&](std::size_t row) {
                           return cells[row * rows.stride] != 0;
                         })});
    default:
      return decode_texts(column, rows);
  }
}

}  // namespace skytune::binary
