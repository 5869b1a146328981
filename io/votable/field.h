#pragma once

#include <string>

#include "io/binary/layout.h"

namespace skytune::votable {

/// A FIELD as the document gives it.
struct FieldElement {
  std::string id;
  std::string name;
  std::string datatype;
  std::string arraysize;
  /// The ID of its COOSYS, or of something else.
  std::string reference;
  std::string null_value;
  Metadata metadata;
};

/// Its type and its form in a binary stream, where a cell of variable size gets a descriptor.
binary::StoredColumn column_of(const FieldElement& field);

/// The attributes `datatype` and `arraysize` for a column.
std::pair<std::string, std::string> declaration_of(const binary::StoredColumn& column,
                                                   bool is_binary);

}  // namespace skytune::votable
