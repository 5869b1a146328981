#pragma once

// The two ways in which a VOTable holds its rows. Each takes batches from a reader that stands at
// the first row, and leaves it at the closing tag.

#include <functional>
#include <memory>
#include <optional>

#include "io/source.h"
#include "io/votable/document.h"

namespace skytune::votable {

struct Selection {
  const TableDescription* table;
  Columns columns;
  Schema wanted;
  IoTuning tuning;
};

Cursor tabledata_cursor(std::shared_ptr<ByteReader> bytes, Selection selection);
Cursor stream_cursor(std::shared_ptr<ByteReader> bytes, Selection selection);

}  // namespace skytune::votable
