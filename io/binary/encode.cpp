#include <simdutf.h>

#include <algorithm>
#include <limits>

#include "io/binary/codec.h"
#include "io/source.h"

namespace skytune::binary {
namespace {

/// What is stored for a null number, before the sign is flipped.
template <class T>
BitsOf<T> null_bits(const StoredColumn& column) {
  if constexpr (std::is_floating_point_v<T>)
    return std::bit_cast<BitsOf<T>>(std::numeric_limits<T>::quiet_NaN());
  return static_cast<BitsOf<T>>(column.null_marker.value_or(0));
}

template <class Word>
void scatter_numbers(const arrow::ArrayData& values, Word null, bool flips_sign, char* cell,
                     std::size_t stride) {
  const Word flip = flips_sign ? top_bit<Word> : 0;
  const Bits valid = Bits::validity(values);
  const char* const numbers = values.GetValues<char>(1, values.offset * std::int64_t{sizeof(Word)});
  const auto number = [numbers](std::size_t row) {
    Word bits = 0;
    std::memcpy(&bits, numbers + row * sizeof bits, sizeof bits);
    return bits;
  };
  const std::size_t rows = rows_of(values);
  if (valid.all_set()) {
#pragma GCC unroll 4
    for (std::size_t row = 0; row < rows; ++row)
      store<Word>(number(row) ^ flip, cell + row * stride);
    return;
  }
  for (std::size_t row = 0; row < rows; ++row) {
    // Without a branch, since nulls fall at random.
    const auto keep = static_cast<Word>(Word{0} - Word{valid[row]});
    store<Word>(((number(row) & keep) | (null & ~keep)) ^ flip, cell + row * stride);
  }
}

/// Returns the characters written, at most one for each byte of `text`, which must be UTF-8.
std::size_t put_text(Element element, std::string_view text, char* cell) {
  if (element == Element::text) return text.copy(cell, text.size());
  std::u16string units(text.size(), 0);
  const std::size_t count =
      simdutf::convert_utf8_to_utf16be(text.data(), text.size(), units.data());
  std::copy_n(reinterpret_cast<const char*>(units.data()), 2 * count, cell);
  return count;
}

/// Writes each of `values` as an element of fixed size, `stride` bytes after the last.
void scatter(const StoredColumn& column, const arrow::ArrayData& values, std::size_t characters,
             char* cell, std::size_t stride) {
  if (column.element == Element::number) {
    with_number_type(*column.number_type, [&]<class T>(T) {
      scatter_numbers(values, null_bits<T>(column), column.flips_sign, cell, stride);
    });
  } else if (is_text(*values.type)) {
    const TextCells texts(values);
    const std::size_t width = column.bytes_of(characters);
    for (std::size_t row = 0; row < rows_of(values); ++row, cell += stride)
      std::fill(cell + column.bytes_of(put_text(column.element, texts[row], cell)), cell + width,
                0);
  } else {
    const Bits valid = Bits::validity(values);
    const Bits truth = Bits::booleans(values);
    for (std::size_t row = 0; row < rows_of(values); ++row) {
      const char letter = truth[row] ? 'T' : 'F';
      cell[row * stride] = valid[row] ? letter : '\0';
    }
  }
}

void encode_variable_texts(const StoredColumn& column, const arrow::ArrayData& values, char* cell,
                           std::size_t stride, std::string& heap) {
  const TextCells texts(values);
  std::size_t used = heap.size();
  heap.resize(used + column.bytes_of(texts.all().size()));
  for (std::size_t row = 0; row < rows_of(values); ++row, cell += stride) {
    const std::size_t count = put_text(column.element, texts[row], &heap[used]);
    store_descriptor({.count = count, .offset = used}, cell, column.descriptor_bytes);
    used += column.bytes_of(count);
  }
  heap.resize(used);
}

/// One stored element that means null.
std::string null_element(const StoredColumn& column, std::size_t width) {
  std::string element(width, '\0');
  if (column.element != Element::number) return element;
  with_number_type(*column.number_type, [&]<class T>(T) {
    store<BitsOf<T>>(null_bits<T>(column) ^ (column.flips_sign ? top_bit<BitsOf<T>> : 0),
                     element.data());
  });
  return element;
}

void encode_arrays(const StoredColumn& column, const arrow::ArrayData& values, char* cell,
                   std::size_t stride, std::string& heap) {
  const ArrayCells arrays(values);
  const std::size_t per_item = std::max<std::size_t>(column.text_width, 1);
  const std::size_t width = column.bytes_of(per_item);
  Buffer<char> packed(rows_of(*arrays.elements()) * width);
  scatter(column, *arrays.elements(), column.text_width, packed.data(), width);
  const std::string null = null_element(column, width);

  for (std::size_t row = 0; row < rows_of(values); ++row, cell += stride) {
    const char* const elements = packed.data() + arrays.start(row) * width;
    const std::size_t size = arrays.size(row);
    const std::size_t bytes = column.bytes_of(size * per_item);
    if (column.is_variable()) {
      if (size % column.per_count != 0)
        throw RowError(row, column.field->name(), "a complex number lacks its second part");
      store_descriptor({.count = size * per_item / column.per_count, .offset = heap.size()}, cell,
                       column.descriptor_bytes);
      heap.append(elements, bytes);
    } else if (arrays.is_null(row)) {
      for (std::size_t at = 0; at < column.width(); at += width) null.copy(cell + at, width);
    } else if (column.element != Element::bit) {
      std::copy_n(elements, bytes, cell);
    } else {
      std::fill_n(cell, bytes, 0);
      for (std::size_t bit = 0; bit < size; ++bit)
        cell[bit / 8] =
            static_cast<char>(cell[bit / 8] | (elements[bit] == 'T' ? 0x80 >> bit % 8 : 0));
    }
  }
}

}  // namespace

StoredColumn column_for(const Field& field, std::size_t text_width) {
  const Type element = element_type(field->type());
  const Shape shape = shape_of(*field);
  StoredColumn column{.field = field, .element = Element::logical, .repeat = fixed_elements(shape)};
  if (is_text(*element)) {
    column.element = Element::text;
    column.repeat *= text_width;
    column.text_width = shape.empty() ? 0 : text_width;
  } else if (is_number(*element)) {
    column.element = Element::number;
    column.number_type = element;
    if (arrow::is_floating(element->id()) && !shape.empty() && shape.back() == 2 &&
        metadata_of(*field, meta::element) == "complex")
      column.per_count = 2;
  }
  return column;
}

void encode_column(const StoredColumn& column, const arrow::ArrayData& values, char* rows,
                   std::size_t stride, std::string& heap) {
  char* const cell = rows + column.offset;
  if (is_array(*values.type)) {
    encode_arrays(column, values, cell, stride, heap);
  } else if (column.is_variable()) {
    encode_variable_texts(column, values, cell, stride, heap);
  } else {
    scatter(column, values, column.repeat, cell, stride);
  }
}

}  // namespace skytune::binary
