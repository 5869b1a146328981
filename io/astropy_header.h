#pragma once

// The YAML in which astropy describes a table: at the top of ECSV (APE 6), in the COMMENT cards of
// FITS, and in the metadata of Parquet.

#include <string>
#include <vector>

#include "io/table.h"

namespace skytune {

struct AstropyHeader {
  Schema schema;
  char delimiter = ' ';
  /// Whether astropy wrote it, or we did. Archives write the word null for a missing text.
  bool names_its_schema = false;
};

AstropyHeader parse_astropy_header(const std::string& yaml);

/// `schema`, with what the YAML says of its table and columns wherever it says nothing itself.
/// YAML that cannot be read gets a notice that begins with `name`.
Schema annotated(const Schema& schema, const std::string& yaml, const std::string& name);

/// Lines of ASCII. Columns of types that astropy lacks are described as strings.
std::vector<std::string> astropy_header_lines(const arrow::Schema& schema, bool with_keywords);

}  // namespace skytune
