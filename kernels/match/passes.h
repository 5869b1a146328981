#pragma once

#include "kernels/match/crowding.h"
#include "kernels/match/resolve.h"

namespace skytune {

/// Pairs ordered by row1 and then row2, and which of them to keep. With no marks, all are kept.
struct Selection {
  Buffer<Pair> pairs;
  Marks keep;
  /// More pairs to keep, in the same order, where those above are marked and are not empty. None
  /// has the row1 of a kept pair above.
  Buffer<Pair> later;
};

/// The pairs that the problem's mode keeps. It may clear `wanted` for any row.
///
/// Where the radius holds many more pairs than there are rows, a mode that keeps few of them starts
/// at a smaller radius, and widens it for the rows that are still open. So its cost follows the
/// rows.
Selection select_pairs(const Pairing& pairing, const Crowding& crowding);

}  // namespace skytune
