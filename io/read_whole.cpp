#include <arrow/array/array_base.h>
#include <arrow/array/concatenate.h>
#include <arrow/array/util.h>
#include <arrow/util/bitmap_ops.h>

#include <mutex>

#include "core/memory_cap.h"
#include "io/cells.h"
#include "io/source.h"

namespace skytune {
namespace {

/// Puts the parts end to end in `home`, where a source may have decoded them already.
Column join_numbers(const Type& type, const std::vector<Column>& parts, std::size_t rows,
                    Buffer<char> home) {
  const auto width = static_cast<std::size_t>(type->byte_width());
  if (home.size() != rows * width || rows == 0) home = Buffer<char>(rows * width);
  SharedBytes validity;
  std::size_t row = 0;
  for (const Column& part : parts) {
    const char* const values = part->GetValues<char>(1, part->offset * type->byte_width());
    if (values != &home[row * width])
      std::copy_n(values, rows_of(*part) * width, &home[row * width]);
    if (part->GetNullCount() != 0) {
      if (!validity) {
        validity = allocate_bytes((rows + 7) / 8);
        std::fill_n(validity->mutable_data(), validity->size(), 0xff);
      }
      arrow::internal::CopyBitmap(part->buffers[0]->data(), part->offset, part->length,
                                  validity->mutable_data(), static_cast<std::int64_t>(row));
    }
    row += rows_of(*part);
  }
  return arrow::ArrayData::Make(type, static_cast<std::int64_t>(rows),
                                {validity, to_arrow(std::move(home))});
}

Column join_others(const Type& type, const std::vector<Column>& parts) {
  if (parts.empty()) return unwrap(arrow::MakeEmptyArray(type))->data();
  if (parts.size() == 1) return parts.front();
  arrow::ArrayVector arrays;
  for (const Column& part : parts) arrays.push_back(arrow::MakeArray(part));
  return unwrap(arrow::Concatenate(arrays))->data();
}

/// Has the column count as a Buffer would, for as long as it lives.
Column counted_under_caps(const Column& column) {
  struct Counted {
    explicit Counted(const Column& kept) : column(kept), charge(bytes_in(*kept)) {}
    Column column;
    MemoryCharge charge;
  };
  return {std::make_shared<Counted>(column), column.get()};
}

Table read_once(TableSource& source, const Columns& columns, const IoTuning& tuning) {
  const Schema schema = select_fields(source.schema(), columns);
  const std::optional<std::size_t> expected_rows = source.rows();
  std::vector<Buffer<char>> homes(columns.size());
  std::vector<char*> places;
  for (std::size_t i = 0; expected_rows && i < columns.size(); ++i) {
    const arrow::DataType& type = *schema->fields()[i]->type();
    if (is_number(type))
      homes[i] = Buffer<char>(*expected_rows * static_cast<std::size_t>(type.byte_width()));
    places.push_back(homes[i].data());
  }

  std::mutex mutex;
  std::vector<std::vector<Column>> parts(columns.size());
  std::size_t rows = 0;
  MemoryCharge for_parts;
  const auto keep = [&](const Batch& batch) {
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const arrow::ArrayData& part = *batch.table->column_data()[i];
      if (homes[i].size() == 0 || part.GetValues<char>(1, 0) < homes[i].begin() ||
          part.GetValues<char>(1, 0) >= homes[i].end())
        for_parts.add(bytes_in(part));
    }
    const std::scoped_lock lock(mutex);
    rows += rows_of(batch.table);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      parts[i].resize(std::max(parts[i].size(), batch.index + 1));
      parts[i][batch.index] = batch.table->column_data()[i];
    }
  };
  scan(source, columns, tuning, keep, places);

  std::vector<Column> whole(columns.size());
  parallel_for(tuning.with_blocks_of(1), columns.size(), [&](const Block& block) {
    const std::size_t i = block.index;
    const Type& type = schema->fields()[i]->type();
    const std::vector<Column> own = std::move(parts[i]);
    whole[i] = is_number(*type) ? join_numbers(type, own, rows, std::move(homes[i]))
                                : counted_under_caps(join_others(type, own));
  });
  return make_table(schema, rows, std::move(whole));
}

}  // namespace

Table read_whole(TableSource& source, const Columns& columns, const IoTuning& tuning) {
  if (Table held = source.in_memory(columns)) return held;
  return with_final_types(source, columns, tuning,
                          [&] { return read_once(source, columns, tuning); });
}

}  // namespace skytune
