#pragma once

// The XML around a VOTable's rows (IVOA VOTable 1.5).

#include <string>
#include <vector>

#include "io/binary/layout.h"
#include "io/input.h"

namespace skytune::votable {

enum class Serialization { none, tabledata, binary, binary2 };

struct TableDescription {
  Schema schema;
  /// Without their offsets.
  std::vector<binary::StoredColumn> columns;
  /// Each column's VALUES null.
  std::vector<std::string> null_values;
  Serialization serialization = Serialization::none;
  /// Whether the document has been read to its end, and found whole.
  bool is_checked = false;
  /// Of the byte after the start tag of TABLEDATA or STREAM.
  std::size_t data_offset = 0;
  /// The elements that are open there, outermost first, as they are spelt.
  std::vector<std::string> open_elements;
  /// The document's character encoding.
  std::string encoding = "UTF-8";
};

/// Reads up to the rows of the table that `part` picks: by number from 1, ID or name. With no
/// `part`, the first. If it has no rows to read, the whole document is read and checked.
TableDescription describe_table(ByteReader& bytes, const std::string& part,
                                const std::string& name);

/// Reads from the end of a table's rows to the end of the document, which must be whole and report
/// no error. `name` is for notices.
void check_ending(ByteReader& bytes, const TableDescription& table, bool mentions_other_tables,
                  const std::string& name);

/// The first table of a document in memory.
Schema schema_in(std::string_view document);

}  // namespace skytune::votable
