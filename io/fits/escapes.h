#pragma once

// FITS text is printable ASCII. Other characters are written as \u03b2 or \U0001f52d, and bytes
// that are not UTF-8 as \xe9. TESCn = T marks such a column, so that reading gives the text back.

#include "io/table.h"

namespace skytune::fits {

/// For a column of text or of arrays of text. Null if no cell needs a change.
Column with_escapes(const Column& cells);
Column without_escapes(const Column& cells);

}  // namespace skytune::fits
