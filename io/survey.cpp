#include <simdutf.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <limits>

#include "io/cells.h"
#include "io/encoder.h"

namespace skytune {
namespace {

/// The value least likely to be data: the lowest of a signed type and the highest of an unsigned.
template <class T>
constexpr T far_end =
    std::is_signed_v<T> ? std::numeric_limits<T>::lowest() : std::numeric_limits<T>::max();

/// Calls visit(T{}) if the type's elements are integers.
template <class Visit>
void if_integer(const Type& type, const Visit& visit) {
  if (!arrow::is_integer(element_type(type)->id())) return;
  with_number_type(*element_type(type), [&]<class T>(T zero) {
    if constexpr (std::is_integral_v<T>) visit(zero);
  });
}

template <class T>
bool occurs(const arrow::ArrayData& column, T value) {
  const std::span values(column.GetValues<T>(1), rows_of(column));
  if (std::ranges::count(values, value) == 0) return false;
  const Bits valid = Bits::validity(column);
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (values[row] == value && valid[row]) return true;
  }
  return false;
}

}  // namespace

bool TableFacts::has_huge_arrays() const {
  std::size_t elements = 0;
  for (const ColumnFacts& column : columns) elements += column.array_elements;
  return elements * sizeof(double) > INT32_MAX;
}

TableFacts initial_facts(const Schema& schema) {
  TableFacts facts{.schema = schema};
  for (const Field& field : schema->fields()) {
    ColumnFacts column{.type = field->type()};
    if_integer(field->type(), [&]<class T>(T) {
      // The marker that the column came with is the one that its users know.
      const std::string former = metadata_of(*field, meta::null_marker);
      T marker = far_end<T>;
      std::from_chars(former.data(), former.data() + former.size(), marker);
      column.marker = static_cast<std::make_unsigned_t<T>>(marker);
    });
    facts.columns.push_back(std::move(column));
  }
  return facts;
}

void survey(const arrow::ArrayData& cells, const Needs& needs, std::size_t index,
            TableFacts& facts) {
  ColumnFacts& column = facts.columns[index];
  Column elements;
  if (is_array(*cells.type)) {
    const ArrayCells arrays(cells);
    elements = arrays.elements();
    if (cells.type->id() == arrow::Type::FIXED_SIZE_LIST) {
      column.has_null |= cells.GetNullCount() != 0;
    } else if (needs.array_lengths) {
      for (std::size_t row = 0; row < rows_of(cells); ++row) {
        column.longest_array = std::max(column.longest_array, arrays.size(row));
        column.array_elements += arrays.size(row);
      }
    }
  }
  const arrow::ArrayData& values = elements ? *elements : cells;
  column.has_null |= values.GetNullCount() != 0;
  if (needs.null_marker) {
    if_integer(values.type, [&]<class T>(T) {
      column.marker_is_taken |= occurs(values, static_cast<T>(column.marker));
    });
  }
  if (!is_text(*values.type)) return;
  const TextCells texts(values);
  if (needs.ascii) column.is_ascii &= simdutf::validate_ascii(texts.all());
  for (std::size_t row = 0; needs.text_width && row < rows_of(values); ++row)
    column.longest_text = std::max(column.longest_text, texts[row].size());
}

void merge(const TableFacts& part, TableFacts& whole) {
  whole.rows += part.rows;
  for (std::size_t i = 0; i < whole.columns.size(); ++i) {
    const ColumnFacts& from = part.columns[i];
    ColumnFacts& to = whole.columns[i];
    to.longest_text = std::max(to.longest_text, from.longest_text);
    to.longest_array = std::max(to.longest_array, from.longest_array);
    to.array_elements += from.array_elements;
    to.is_ascii &= from.is_ascii;
    to.has_null |= from.has_null;
    to.marker_is_taken |= from.marker_is_taken;
  }
}

void find_free_marker(TableSource& source, int column, const IoTuning& tuning, ColumnFacts& facts) {
  const Type type = facts.type;
  if_integer(type, [&]<class T>(T) {
    // The candidates are the 65,536 values nearest the far end, which is all of a narrow type's.
    using Unsigned = std::make_unsigned_t<T>;
    constexpr auto end = static_cast<Unsigned>(far_end<T>);
    std::vector<std::atomic<bool>> taken(sizeof(T) == 1 ? 256 : 65536);
    scan(source, {column}, tuning, [&](const Batch& batch) {
      Column values = cast(batch.table->column_data(0), type);
      if (is_array(*type)) values = ArrayCells(*values).elements();
      const Bits valid = Bits::validity(*values);
      for (std::size_t row = 0; row < rows_of(*values); ++row) {
        const auto distance = static_cast<Unsigned>(values->GetValues<Unsigned>(1)[row] ^ end);
        if (distance < taken.size() && valid[row])
          taken[distance].store(true, std::memory_order_relaxed);
      }
    });
    facts.marker_is_taken = false;
    const auto free = std::ranges::find_if(taken, [](const auto& flag) { return !flag; });
    if (free != taken.end()) {
      facts.marker = static_cast<Unsigned>(static_cast<Unsigned>(free - taken.begin()) ^ end);
    } else if constexpr (sizeof(T) < 8) {
      using Wider =
          std::conditional_t<sizeof(T) == 1, std::int16_t,
                             std::conditional_t<sizeof(T) == 2, std::int32_t, std::int64_t>>;
      facts.type = with_element_type(type, arrow::CTypeTraits<Wider>::type_singleton());
      facts.marker = static_cast<std::make_unsigned_t<Wider>>(far_end<Wider>);
    } else {
      const std::string name = source.schema()->field(column)->name();
      throw Error("column '{}' has nulls, and no value is free to stand for them; {}", name,
                  how_to_leave_out(name));
    }
  });
}

}  // namespace skytune
