#include "io/table.h"

#include <arrow/array/array_base.h>
#include <arrow/compute/cast.h>
#include <arrow/util/byte_size.h>
#include <arrow/util/key_value_metadata.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "core/text.h"

namespace skytune {
namespace {

std::shared_ptr<arrow::KeyValueMetadata> to_pairs(const Metadata& metadata) {
  auto pairs = std::make_shared<arrow::KeyValueMetadata>();
  for (const auto& [key, value] : metadata) {
    if (!value.empty()) pairs->Append(key, value);
  }
  return pairs;
}

Metadata from_pairs(const std::shared_ptr<const arrow::KeyValueMetadata>& pairs) {
  Metadata metadata;
  for (std::int64_t i = 0; pairs && i < pairs->size(); ++i)
    metadata[pairs->key(i)] = pairs->value(i);
  return metadata;
}

}  // namespace

Field make_field(const std::string& name, Type type, const Metadata& metadata) {
  return arrow::field(name, std::move(type), true, to_pairs(metadata));
}

Schema make_schema(arrow::FieldVector fields, const Metadata& metadata) {
  std::set<std::string> taken;
  for (const Field& field : fields) taken.insert(field->name());
  std::map<std::string, int> uses;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const std::string given = fields[i]->name();
    int& count = ++uses[given];
    if (!given.empty() && count == 1) continue;
    const std::string stem = given.empty() ? fmt::format("col{}", i + 1) : given;
    std::string name = given.empty() ? stem : fmt::format("{}_{}", stem, count);
    while (!taken.insert(name).second) name = fmt::format("{}_{}", stem, ++count);
    fields[i] = fields[i]->WithName(name);
  }
  return arrow::schema(std::move(fields), to_pairs(metadata));
}

Schema with_missing_metadata(const arrow::Schema& schema, const arrow::Schema& notes) {
  const auto merged = [](const auto& own, const auto& noted) {
    Metadata metadata = metadata_of(own);
    metadata.merge(metadata_of(noted));
    return metadata;
  };
  arrow::FieldVector fields = schema.fields();
  for (Field& field : fields) {
    if (const Field noted = notes.GetFieldByName(field->name()))
      field = make_field(field->name(), field->type(), merged(*field, *noted));
  }
  return make_schema(fields, merged(schema, notes));
}

Table make_table(Schema schema, std::size_t rows, std::vector<Column> columns) {
  return arrow::RecordBatch::Make(std::move(schema), static_cast<std::int64_t>(rows),
                                  std::move(columns));
}

Metadata metadata_of(const arrow::Field& field) { return from_pairs(field.metadata()); }

Metadata metadata_of(const arrow::Schema& schema) { return from_pairs(schema.metadata()); }

std::string metadata_of(const arrow::Field& field, const std::string& key) {
  const int index = field.metadata() ? field.metadata()->FindKey(key) : -1;
  return index < 0 ? "" : field.metadata()->value(index);
}

Type with_element_type(const Type& type, const Type& element) {
  if (type->id() == arrow::Type::LARGE_LIST) return arrow::large_list(element);
  if (type->id() != arrow::Type::FIXED_SIZE_LIST) return element;
  return arrow::fixed_size_list(element,
                                static_cast<const arrow::FixedSizeListType&>(*type).list_size());
}

Shape parse_shape(std::string_view text, char separator) {
  Shape shape;
  if (trim(text).empty()) return shape;
  constexpr std::size_t most_dimensions = 64;
  for (const std::string& part : split(text, separator)) {
    std::size_t length = any_length;
    const char* const end = part.data() + part.size();
    const bool varies = part.ends_with('*') || part == "null";
    const auto [stop, failure] = std::from_chars(part.data(), end, length);
    const bool is_good = varies ? std::ranges::count(shape, any_length) == 0
                                : stop == end && failure == std::errc{} && length <= most_elements;
    if (!is_good || shape.size() == most_dimensions)
      throw Error("{:?} is not the size of an array of at most {} elements", text, most_elements);
    shape.push_back(varies ? any_length : length);
  }
  return shape;
}

std::string shape_text(const Shape& shape, std::string_view separator, std::string_view any) {
  std::vector<std::string> parts;
  parts.reserve(shape.size());
  for (const std::size_t length : shape)
    parts.push_back(length == any_length ? std::string(any) : std::to_string(length));
  return join(parts, separator);
}

std::size_t fixed_elements(const Shape& shape) {
  std::size_t product = 1;
  for (const std::size_t length : shape) {
    if (length == any_length) continue;
    product *= length;
    if (length > most_elements || product > most_elements)
      throw Error("a cell may hold at most {} elements", with_commas(most_elements));
  }
  return product;
}

Shape shape_of(const arrow::Field& field) {
  if (!is_array(*field.type())) return {};
  const Shape declared = parse_shape(metadata_of(field, meta::shape), ',');
  const bool varies = std::ranges::count(declared, any_length) != 0;
  if (field.type()->id() == arrow::Type::LARGE_LIST) return varies ? declared : Shape{any_length};
  const auto size = static_cast<std::size_t>(
      static_cast<const arrow::FixedSizeListType&>(*field.type()).list_size());
  return !declared.empty() && !varies && fixed_elements(declared) == size ? declared : Shape{size};
}

Field make_field(const std::string& name, const Type& element, const Shape& shape,
                 Metadata metadata) {
  metadata[meta::shape] = shape.size() > 1 ? shape_text(shape, ",") : "";
  if (shape.empty()) return make_field(name, element, metadata);
  const auto size = static_cast<std::int32_t>(fixed_elements(shape));
  const bool varies = std::ranges::count(shape, any_length) != 0;
  return make_field(
      name, varies ? arrow::large_list(element) : arrow::fixed_size_list(element, size), metadata);
}

std::size_t bytes_in(const arrow::ArrayData& column) {
  return static_cast<std::size_t>(
      arrow::util::ReferencedBufferSize(column).ValueOr(arrow::util::TotalBufferSize(column)));
}

Column cast(const Column& column, const Type& type) {
  if (column->type == type || column->type->Equals(*type)) return column;
  // Arrow cannot look values up among views, which is how polars keeps its categories.
  if (column->dictionary && arrow::is_binary_view_like(column->dictionary->type->id())) {
    const Column plain = column->Copy();
    plain->dictionary = cast(column->dictionary, type);
    plain->type = arrow::dictionary(
        static_cast<const arrow::DictionaryType&>(*column->type).index_type(), type);
    return unwrap(arrow::compute::Cast(plain, type)).array();
  }
  return unwrap(arrow::compute::Cast(column, type)).array();
}

}  // namespace skytune
