#pragma once

#include <functional>
#include <span>
#include <tuple>

#include "kernels/match/crossmatch.h"

namespace skytune {

struct Pair {
  Row row1;
  Row row2;
  /// From the Distance in use.
  double score;
};

/// Takes batches of pairs, from any worker.
using PairSink = std::function<void(std::size_t worker, std::span<const Pair> pairs)>;

/// A MatchTable made safe for the kernels, with a mask of its own.
class CleanTable {
 public:
  CleanTable(const MatchTable& table, const Execution& execution);

  std::size_t invalid_rows() const { return clean_.invalid_rows; }
  const Side& side() const { return side_; }

 private:
  CleanPositions clean_;
  Side side_;
};

/// Two sides, and the rule for a pair of their rows.
struct Pairing {
  /// Throws if the problem is past the limits.
  Pairing(Side first, Side second, const MatchProblem& rule, const MatchTuning& how);

  Side side1;
  Side side2;
  MatchProblem problem;
  MatchTuning tuning;

  Pairing swapped() const { return {side2, side1, problem, tuning}; }
  bool has_errors() const { return !side1.traits.errors.empty() || !side2.traits.errors.empty(); }
  bool has_motion() const { return side1.traits.place || side2.traits.place; }
  /// Degrees: the largest separation that rows with these errors may have.
  double limit_for(double error1, double error2) const;

  /// Whether `first` is nearer than `second`, by the shared routine if their scores leave a doubt.
  /// Ties go to the lower row1, then row2.
  bool is_nearer(const Pair& first, const Pair& second) const {
    if (std::abs(first.score - second.score) > tuning.distance->doubt(first.score)) [[likely]]
      return first.score < second.score;
    return std::tuple(exact_score(first), first.row1, first.row2) <
           std::tuple(exact_score(second), second.row1, second.row2);
  }
  double exact_score(const Pair& pair) const;
};

/// `side`, with a copy of its mask that it can change freely.
struct OwnedSide : Side {
  OwnedSide(const Side& side, const Execution& execution);
  Buffer<std::uint8_t> mask;
};

}  // namespace skytune
