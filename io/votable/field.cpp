#include "io/votable/field.h"

#include <algorithm>

#include "core/text.h"
#include "io/cells.h"
#include "io/text/parse.h"

namespace skytune::votable {
namespace {

using binary::Element;
using binary::StoredColumn;

struct Datatype {
  Element element;
  Type type;
  std::size_t per_count = 1;

  bool operator==(const Datatype&) const = default;
};

/// The last two are not in the standard, but astropy takes them.
const Choices<Datatype>& datatypes() {
  static const Choices<Datatype> all{{"boolean", {Element::logical, arrow::boolean()}},
                                     {"bit", {Element::bit, arrow::boolean()}},
                                     {"unsignedByte", {Element::number, arrow::uint8()}},
                                     {"short", {Element::number, arrow::int16()}},
                                     {"int", {Element::number, arrow::int32()}},
                                     {"long", {Element::number, arrow::int64()}},
                                     {"float", {Element::number, arrow::float32()}},
                                     {"double", {Element::number, arrow::float64()}},
                                     {"floatComplex", {Element::number, arrow::float32(), 2}},
                                     {"doubleComplex", {Element::number, arrow::float64(), 2}},
                                     {"char", {Element::text, arrow::large_utf8()}},
                                     {"unicodeChar", {Element::utf16, arrow::large_utf8()}},
                                     {"string", {Element::text, arrow::large_utf8()}},
                                     {"unicodeString", {Element::utf16, arrow::large_utf8()}}};
  return all;
}

/// The bits of the value, if the type can hold it.
std::optional<std::uint64_t> marker_bits(const Type& type, std::string_view value) {
  try {
    const Column marker = text::parse_cells(*make_field("", type), {&value, 1}, {});
    if (marker->GetNullCount() != 0) return std::nullopt;
    return with_number_type(*type, [&]<class T>(T) -> std::uint64_t {
      return std::bit_cast<binary::BitsOf<T>>(marker->GetValues<T>(1)[0]);
    });
  } catch (const RowError&) {
    return std::nullopt;
  }
}

}  // namespace

StoredColumn column_of(const FieldElement& field) {
  const Datatype datatype = choose("datatype", field.datatype, datatypes());
  Shape shape = parse_shape(field.arraysize, 'x');
  std::ranges::reverse(shape);
  if (shape.size() > 1 && std::ranges::count(shape.begin() + 1, shape.end(), any_length) != 0)
    throw Error("in arraysize '{}', only the last dimension may vary", field.arraysize);
  // Older documents give a scalar the size 1.
  if (shape == Shape{1}) shape.clear();
  if (datatype.per_count == 2) shape.push_back(2);

  StoredColumn column{.element = datatype.element,
                      .repeat = fixed_elements(shape),
                      .descriptor_bytes = !shape.empty() && shape.front() == any_length ? 8U : 0U,
                      .per_count = datatype.per_count};
  Metadata metadata = field.metadata;
  if (datatype.per_count == 2) metadata[meta::element] = "complex";
  if (datatype.element == Element::bit) metadata[meta::element] = "bit";
  if (is_text(*datatype.type) && !shape.empty()) {
    if (shape.size() > 1 && shape.back() == 0) throw Error("its strings have no room");
    if (shape.size() > 1) column.text_width = shape.back();
    shape.pop_back();
  }
  if (datatype.element == Element::number) {
    column.number_type = datatype.type;
    column.null_marker = marker_bits(datatype.type, field.null_value);
    if (column.null_marker && arrow::is_integer(datatype.type->id()))
      metadata[meta::null_marker] = field.null_value;
  }
  column.field =
      make_field(field.name.empty() ? field.id : field.name, datatype.type, shape, metadata);
  return column;
}

std::pair<std::string, std::string> declaration_of(const StoredColumn& column, bool is_binary) {
  const Type type = element_type(column.field->type());
  const auto is_its_own = [&](const auto& choice) {
    const Datatype& datatype = choice.second;
    return datatype.element == column.element && datatype.type->Equals(type) &&
           datatype.per_count == column.per_count;
  };
  Shape shape = shape_of(*column.field);
  if (column.per_count == 2) shape.pop_back();
  // In a binary stream, astropy counts the slices of such an array and STILTS counts its elements.
  // They agree on a flat one.
  if (column.is_variable() && !shape.empty() && (is_binary || shape.front() != any_length))
    shape = {any_length};
  if (is_text(*type)) shape.push_back(column.text_width == 0 ? any_length : column.text_width);
  if (shape == Shape{1}) shape.push_back(1);
  std::ranges::reverse(shape);
  return {std::ranges::find_if(datatypes(), is_its_own)->first, shape_text(shape, "x")};
}

}  // namespace skytune::votable
