#include "kernels/match/pairing.h"

#include <algorithm>

#include "core/memory_cap.h"
#include "core/text.h"
#include "kernels/select.h"

namespace skytune {

CleanTable::CleanTable(const MatchTable& table, const Execution& execution)
    : clean_(table.positions, execution) {
  std::size_t count = table.positions.size() - clean_.invalid_rows;
  if (!table.excluded.empty()) {
    clean_.wanted = tabulate(execution, clean_.wanted.size(), [&](std::size_t row) -> std::uint8_t {
      return table.excluded[row] == 0 ? clean_.wanted[row] : 0;
    });
    count = mark_offsets(execution, clean_.wanted).back();
  }
  side_.positions = clean_.positions;
  side_.wanted = clean_.wanted;
  side_.count = count;
  side_.traits = table.traits;
}

Pairing::Pairing(Side first, Side second, const MatchProblem& rule, const MatchTuning& how)
    : side1(std::move(first)), side2(std::move(second)), problem(rule), tuning(how) {
  if (!(problem.radius >= 0) || !(problem.min_radius >= 0))
    throw Error("the radius must not be negative");
  if (problem.nearest == 0) throw Error("the number of nearest partners must be at least 1");
  if (std::min(side1.size(), side2.size()) > most_rows_in_shorter_table ||
      std::max(side1.size(), side2.size()) > most_rows_in_longer_table) {
    throw MemoryOutgrown(
        Error("the tables are too long: the limits are {} rows in one and {} in the other",
              with_commas(most_rows_in_shorter_table), with_commas(most_rows_in_longer_table)),
        0);
  }
  problem.radius = std::min(problem.radius, 180.0);
  if (side1.traits.keys.empty() || side2.traits.keys.empty())
    side1.traits.keys = side2.traits.keys = {};
}

double Pairing::limit_for(double error1, double error2) const {
  if (!has_errors()) return problem.radius;
  return std::min(problem.radius, problem.error_sum == ErrorSum::linear
                                      ? error1 + error2
                                      : std::sqrt(error1 * error1 + error2 * error2));
}

double Pairing::exact_score(const Pair& pair) const {
  if (tuning.distance->relative_error == 0) return pair.score;
  const auto placed = [](const Side& side, Row row, Row partner) {
    Point point = side.point(row);
    if (side.traits.place) side.traits.place({&row, 1}, {&partner, 1}, &point.ra, &point.dec);
    return point;
  };
  return chord_distance.score_of(placed(side1, pair.row1, pair.row2),
                                 placed(side2, pair.row2, pair.row1));
}

OwnedSide::OwnedSide(const Side& side, const Execution& execution)
    : Side(side), mask(tabulate(execution, side.size(), [from = side.wanted](std::size_t row) {
        return from[row];
      })) {
  wanted = mask;
}

}  // namespace skytune
