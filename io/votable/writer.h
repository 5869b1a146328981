#pragma once

#include "io/encoder.h"
#include "io/votable/document.h"

namespace skytune {

/// VOTable 1.4, with one table.
RowFormat votable_format(votable::Serialization serialization);

}  // namespace skytune
