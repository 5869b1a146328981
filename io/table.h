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
#include <string_view>
#include <vector>

#include "core/buffer.h"
#include "core/error.h"

namespace skytune {

/// Columns in memory, each one contiguous array: a whole table, or one batch of its rows.
/// Text is large_utf8. An array in a cell is a fixed_size_list or a large_list of its elements,
/// flat whatever its dimensions. Parquet and Arrow files may bring other types too.
using Table = std::shared_ptr<arrow::RecordBatch>;
using Schema = std::shared_ptr<arrow::Schema>;
using Field = std::shared_ptr<arrow::Field>;
using Type = std::shared_ptr<arrow::DataType>;
using Column = std::shared_ptr<arrow::ArrayData>;

/// The keys of a field's metadata, and of a schema's.
namespace meta {
inline constexpr const char* unit = "unit";
inline constexpr const char* ucd = "ucd";
inline constexpr const char* utype = "utype";
inline constexpr const char* xtype = "xtype";
inline constexpr const char* description = "description";
/// A FITS TDISP format.
inline constexpr const char* display = "display";
/// The integer that stood for null in the file that the column came from.
inline constexpr const char* null_marker = "null_marker";
/// As FITS RADESYS names it ("ICRS", "FK5", "FK4"), or "GALACTIC", "ECLIPTIC" and so on.
inline constexpr const char* frame = "frame";
inline constexpr const char* equinox = "equinox";
inline constexpr const char* epoch = "epoch";
/// The dimensions of an array that has several, slowest first: "4,2". One may be "*".
inline constexpr const char* shape = "shape";
/// "complex" for pairs of floats, which are the last dimension, or "bit" for packed booleans.
inline constexpr const char* element = "element";
/// Of a schema only: the table's name, and the start of the key of each of its other keywords.
inline constexpr const char* name = "name";
inline constexpr std::string_view keyword_prefix = "keyword.";
}  // namespace meta

using Metadata = std::map<std::string, std::string>;

/// Empty values are left out.
Field make_field(const std::string& name, Type type, const Metadata& metadata = {});
/// A name that is empty becomes "colN", and one that repeats gets "_2", "_3" and so on.
Schema make_schema(arrow::FieldVector fields, const Metadata& metadata = {});
/// `schema`, with the metadata that it lacks taken from `notes` and its columns of the same names.
Schema with_missing_metadata(const arrow::Schema& schema, const arrow::Schema& notes);
Table make_table(Schema schema, std::size_t rows, std::vector<Column> columns);

Metadata metadata_of(const arrow::Field& field);
Metadata metadata_of(const arrow::Schema& schema);
/// Empty if the key is absent.
std::string metadata_of(const arrow::Field& field, const std::string& key);

inline std::size_t rows_of(const Table& table) {
  return static_cast<std::size_t>(table->num_rows());
}
inline std::size_t rows_of(const arrow::ArrayData& column) {
  return static_cast<std::size_t>(column.length);
}

/// What its cells take in memory. A slice counts only for its own.
std::size_t bytes_in(const arrow::ArrayData& column);

inline bool is_text(const arrow::DataType& type) { return type.id() == arrow::Type::LARGE_STRING; }
inline bool is_number(const arrow::DataType& type) {
  return arrow::is_numeric(type.id()) && type.id() != arrow::Type::HALF_FLOAT;
}
inline bool is_array(const arrow::DataType& type) {
  return type.id() == arrow::Type::FIXED_SIZE_LIST || type.id() == arrow::Type::LARGE_LIST;
}
/// The type of an array's elements, or else `type` itself.
inline Type element_type(const Type& type) {
  return is_array(*type) ? type->field(0)->type() : type;
}
/// `type`, or an array like it, with elements of another type.
Type with_element_type(const Type& type, const Type& element);

/// A cell's dimensions, slowest first; none for a scalar.
using Shape = std::vector<std::size_t>;
/// Stands for the one dimension whose length differs from row to row.
inline constexpr std::size_t any_length = static_cast<std::size_t>(-1);
/// The most elements that a cell of fixed size may hold.
inline constexpr std::size_t most_elements = std::size_t{1} << 28;

/// From "4,2" or "4x2", in the order written.
Shape parse_shape(std::string_view text, char separator);
std::string shape_text(const Shape& shape, std::string_view separator, std::string_view any = "*");
/// The product of the fixed dimensions. An Error above most_elements.
std::size_t fixed_elements(const Shape& shape);
Shape shape_of(const arrow::Field& field);
/// A field whose cells are `element`s in the given shape.
Field make_field(const std::string& name, const Type& element, const Shape& shape,
                 Metadata metadata);

/// An Error for values that would change.
Column cast(const Column& column, const Type& type);

/// An Error with Arrow's message, unless all is well.
inline void require(const arrow::Status& status) {
  if (!status.ok()) throw Error("{}", status.message().substr(0, status.message().find('\n')));
}

/// The value, or an Error with Arrow's message.
template <class T>
T unwrap(arrow::Result<T> result) {
  require(result.status());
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
