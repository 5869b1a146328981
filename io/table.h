#pragma once

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <arrow/result.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/buffer.h"
#include "core/error.h"

namespace skytune {

/// Columns in memory, each one contiguous array. Text is large_utf8.
using Table = std::shared_ptr<arrow::RecordBatch>;
using Field = std::shared_ptr<arrow::Field>;
using Column = std::shared_ptr<arrow::ArrayData>;

/// The keys of a field's metadata.
namespace meta {
inline constexpr const char* unit = "unit";
inline constexpr const char* ucd = "ucd";
inline constexpr const char* utype = "utype";
inline constexpr const char* description = "description";
/// A FITS TDISP format.
inline constexpr const char* display = "display";
/// The stored integer that stood for null in the file that the column came from.
inline constexpr const char* null_marker = "null_marker";
/// FITS RADESYS and EQUINOX, as declared for this column.
inline constexpr const char* frame = "frame";
inline constexpr const char* equinox = "equinox";
}  // namespace meta

using Metadata = std::map<std::string, std::string>;

/// Empty values are left out.
Field make_field(const std::string& name, std::shared_ptr<arrow::DataType> type,
                 const Metadata& metadata = {});
Metadata metadata_of(const arrow::Field& field);
/// Empty if the key is absent.
std::string metadata_of(const arrow::Field& field, const std::string& key);

/// The value, or an Error with Arrow's message.
template <class T>
T unwrap(arrow::Result<T> result) {
  if (!result.ok()) throw Error("{}", result.status().message());
  return std::move(result).ValueUnsafe();
}

/// Hands a Buffer to Arrow without a copy.
template <class T>
std::shared_ptr<arrow::Buffer> to_arrow(Buffer<T> buffer) {
  struct Owner : arrow::Buffer {
    explicit Owner(skytune::Buffer<T> owned)
        : arrow::Buffer(reinterpret_cast<const std::uint8_t*>(owned.data()),
                        static_cast<std::int64_t>(owned.size() * sizeof(T))),
          elements(std::move(owned)) {}
    skytune::Buffer<T> elements;
  };
  return std::make_shared<Owner>(std::move(buffer));
}

/// `validity` is a bit a row, set where the row is not null; with none, no row is null.
template <class T>
Column to_column(Buffer<T> values, std::shared_ptr<arrow::Buffer> validity = nullptr) {
  const auto rows = static_cast<std::int64_t>(values.size());
  return arrow::ArrayData::Make(arrow::CTypeTraits<T>::type_singleton(), rows,
                                {std::move(validity), to_arrow(std::move(values))});
}

/// Calls visit(T{}) with the C++ type of an integer or floating-point column.
template <class Visit>
decltype(auto) with_number_type(const arrow::DataType& type, const Visit& visit) {
  switch (type.id()) {
    case arrow::Type::INT8:
      return visit(std::int8_t{});
    case arrow::Type::UINT8:
      return visit(std::uint8_t{});
    case arrow::Type::INT16:
      return visit(std::int16_t{});
    case arrow::Type::UINT16:
      return visit(std::uint16_t{});
    case arrow::Type::INT32:
      return visit(std::int32_t{});
    case arrow::Type::UINT32:
      return visit(std::uint32_t{});
    case arrow::Type::INT64:
      return visit(std::int64_t{});
    case arrow::Type::UINT64:
      return visit(std::uint64_t{});
    case arrow::Type::FLOAT:
      return visit(float{});
    case arrow::Type::DOUBLE:
      return visit(double{});
    default:
      throw Error("a column of type {} does not hold numbers", type.ToString());
  }
}

}  // namespace skytune
