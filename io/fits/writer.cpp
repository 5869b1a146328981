#include "io/fits/writer.h"

#include <arrow/util/bit_util.h>

#include <algorithm>
#include <limits>

#include "io/fits/header.h"
#include "io/ordered_writer.h"

namespace skytune {
namespace {

using fits::StoredColumn;

/// Whether any row that is not null holds `value`.
template <class T>
bool occurs(const arrow::ArrayData& column, T value) {
  const std::span values(column.GetValues<T>(1), static_cast<std::size_t>(column.length));
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (values[row] == value && column.IsValid(static_cast<std::int64_t>(row))) return true;
  }
  return false;
}

/// The marker that the column came with if it is still free, or else the lowest free one.
template <class T>
std::int64_t free_null_marker(const TableView::Source& source) {
  const arrow::ArrayData& column = *source.values;
  if (const std::string former = metadata_of(*source.field, meta::null_marker); !former.empty()) {
    const std::optional<T> value = fits::value_of_marker<T>(std::stoll(former));
    if (value && !occurs(column, *value)) return std::stoll(former);
  }
  // With a null among n rows, one of the lowest n values is free unless the type has fewer.
  using Bits = fits::BitsOf<T>;
  const std::uint64_t candidates =
      std::min<std::uint64_t>(static_cast<std::uint64_t>(column.length) - 1,
                              std::numeric_limits<Bits>::max()) +
      1;
  std::vector<bool> taken(candidates);
  for (std::int64_t row = 0; row < column.length; ++row) {
    const auto above_lowest =
        static_cast<Bits>(std::bit_cast<Bits>(column.GetValues<T>(1)[row]) -
                          std::bit_cast<Bits>(std::numeric_limits<T>::lowest()));
    if (above_lowest < candidates && column.IsValid(row)) taken[above_lowest] = true;
  }
  const auto free = std::find(taken.begin(), taken.end(), false);
  if (free == taken.end()) {
    throw Error(
        "column '{}' has nulls and every value of its type, which FITS cannot hold; write CSV "
        "instead",
        source.field->name());
  }
  const std::int64_t lowest_stored =
      sizeof(T) == 1 ? 0 : std::numeric_limits<std::make_signed_t<Bits>>::lowest();
  return lowest_stored + (free - taken.begin());
}

std::size_t longest_string(const arrow::ArrayData& column) {
  const auto* const offsets = column.GetValues<std::int64_t>(1);
  std::int64_t longest = 1;
  for (std::int64_t row = 0; row < column.length; ++row) {
    longest = std::max(longest, offsets[row + 1] - offsets[row]);
  }
  return static_cast<std::size_t>(longest);
}

StoredColumn plan_column(const TableView::Source& source) {
  const arrow::DataType& type = *source.field->type();
  if (type.id() == arrow::Type::BOOL) return {.field = source.field, .letter = 'L', .width = 1};
  if (type.id() == arrow::Type::LARGE_STRING) {
    return {.field = source.field, .letter = 'A', .width = longest_string(*source.values)};
  }
  return with_number_type(type, [&]<class T>(T) {
    const auto holds_type = [&](const fits::NumberForm& form) {
      return form.type->Equals(type) || form.offset_type->Equals(type);
    };
    StoredColumn column{.field = source.field,
                        .letter = std::ranges::find_if(fits::number_forms(), holds_type)->letter,
                        .width = sizeof(T)};
    if constexpr (std::is_integral_v<T>) {
      if (source.values->GetNullCount() != 0) column.null_marker = free_null_marker<T>(source);
    }
    return column;
  });
}

fits::TableLayout plan_table(const TableView& table, const Execution& execution) {
  fits::TableLayout layout{.rows = table.rows};
  layout.columns.resize(table.columns.size());
  parallel_for(execution.with_blocks_of(1), table.columns.size(), [&](const Block& block) {
    layout.columns[block.index] = plan_column(table.columns[block.index]);
  });
  for (StoredColumn& column : layout.columns) {
    column.offset = layout.row_bytes;
    layout.row_bytes += column.width;
  }
  return layout;
}

/// Writes `values` to every `stride`-th byte from `cell`.
void encode_column(const StoredColumn& column, const arrow::ArrayData& values, char* cell,
                   std::size_t stride) {
  const std::int64_t rows = values.length;
  const std::uint8_t* const validity = values.MayHaveNulls() ? values.buffers[0]->data() : nullptr;
  const auto is_null = [validity, first = values.offset](std::int64_t row) {
    return validity != nullptr &&
           !arrow::bit_util::GetBit(validity, static_cast<std::uint64_t>(first + row));
  };
  if (column.letter == 'L') {
    for (std::int64_t row = 0; row < rows; ++row, cell += stride) {
      const bool value = arrow::bit_util::GetBit(values.buffers[1]->data(),
                                                 static_cast<std::uint64_t>(values.offset + row));
      *cell = value ? 'T' : 'F';
      if (is_null(row)) *cell = '\0';
    }
  } else if (column.letter == 'A') {
    const auto* const offsets = values.GetValues<std::int64_t>(1);
    const auto* const text = values.GetValues<char>(2, 0);
    for (std::int64_t row = 0; row < rows; ++row, cell += stride) {
      const std::int64_t length = is_null(row) ? 0 : offsets[row + 1] - offsets[row];
      std::fill(std::copy_n(text + offsets[row], length, cell), cell + column.width, '\0');
    }
  } else {
    with_number_type(*values.type, [&]<class T>(T) {
      const T* const numbers = values.GetValues<T>(1);
      const T null = fits::value_of_marker<T>(column.null_marker)
                         .value_or(std::numeric_limits<T>::quiet_NaN());
      // Copies that the compiler knows the stores cannot change.
      char* next = cell;
      const auto null_at = is_null;
      for (std::int64_t row = 0, end = rows, step = static_cast<std::int64_t>(stride); row < end;
           ++row, next += step) {
        fits::store_cell(null_at(row) ? null : numbers[row], next);
      }
    });
  }
}

}  // namespace

void write_fits(const TableView& table, OutputFile& file, const Execution& execution) {
  const auto [layout, headers] = at_place(file.path().string(), [&] {
    fits::TableLayout planned = plan_table(table, execution);
    return std::pair(planned, fits::encode_headers(planned));
  });
  const std::size_t data_bytes = layout.rows * layout.row_bytes;
  const std::string padding(
      (fits::record_bytes - data_bytes % fits::record_bytes) % fits::record_bytes, '\0');
  file.reserve(headers.size() + data_bytes + padding.size());
  file.write(headers);

  const std::size_t block_rows = fits::rows_in_cache(layout.row_bytes, execution.block_rows);
  write_in_order(file, execution.with_blocks_of(block_rows), table.rows,
                 [&](const Block& block, Buffer<char>& stored) {
                   stored.make_room(block.size() * layout.row_bytes);
                   for (std::size_t i = 0; i < layout.columns.size(); ++i) {
                     encode_column(layout.columns[i], *table.gather(i, block.begin, block.end),
                                   stored.data() + layout.columns[i].offset, layout.row_bytes);
                   }
                   return std::string_view(stored.data(), block.size() * layout.row_bytes);
                 });
  file.write(padding);
}

}  // namespace skytune
