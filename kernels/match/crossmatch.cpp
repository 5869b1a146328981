#include "kernels/match/crossmatch.h"

#include <algorithm>
#include <optional>

#include "core/stages.h"
#include "kernels/match/passes.h"
#include "kernels/select.h"

namespace skytune {
namespace {

Matches kept_pairs(const Selection& selection, const Pairing& pairing) {
  const Stage stage("resolve");
  const MatchTuning& tuning = pairing.tuning;
  const Buffer<Pair>& pairs = selection.pairs;
  const bool keeps_all = selection.keep.size() == 0;
  const auto later_before = [&](std::size_t place) {
    if (place == 0) return selection.later.begin();
    if (place == pairs.size()) return selection.later.end();
    return std::ranges::lower_bound(selection.later, pairs[place].row1, {}, &Pair::row1);
  };
  const std::vector<std::size_t> offsets =
      block_offsets(tuning, pairs.size(), [&](const Block& block) {
        if (keeps_all) return block.size();
        return count_marks({&selection.keep[block.begin], block.size()}) +
               static_cast<std::size_t>(later_before(block.end) - later_before(block.begin));
      });
  Matches matches{.rows1 = Buffer<Row>(offsets.back()),
                  .rows2 = Buffer<Row>(offsets.back()),
                  .separations = Buffer<double>(offsets.back())};
  parallel_for(tuning, pairs.size(), [&](const Block& block) {
    const std::size_t first = offsets[block.index];
    const std::size_t end = offsets[block.index + 1];
    std::size_t next = first;
    const auto write = [&](const Pair& pair, std::size_t kept) {
      matches.rows1[next] = pair.row1;
      matches.rows2[next] = pair.row2;
      matches.separations[next] = pair.score;
      next += kept;
    };
    std::size_t i = block.begin;
    for (const Pair& later : std::span(later_before(block.begin), later_before(block.end))) {
      for (; i < block.end && pairs[i].row1 < later.row1; ++i) write(pairs[i], selection.keep[i]);
      write(later, 1);
    }
    for (; i < block.end && next < end; ++i) write(pairs[i], keeps_all ? 1 : selection.keep[i]);
    const std::span separations(matches.separations.data() + first, end - first);
    tuning.distance->to_radians(separations);
    // Rounding must not report a pair on a rim as beyond it.
    const double inner = pairing.problem.min_radius * 3600;
    const double outer = pairing.problem.radius * 3600;
    for (double& value : separations)
      value = std::min(std::max(value * (3600 / radians_per_degree), inner), outer);
  });
  return matches;
}

}  // namespace

Matches crossmatch(const MatchTable& table1, const MatchTable& table2, const MatchProblem& problem,
                   const MatchTuning& tuning) {
  const PageReuse reuse;
  std::optional<Stage> stage(std::in_place, "plan");
  const CleanTable clean1(table1, tuning);
  const CleanTable clean2(table2, tuning);
  const Pairing pairing(clean1.side(), clean2.side(), problem, tuning);
  const Crowding crowding(pairing);
  stage.reset();

  Matches matches = kept_pairs(select_pairs(pairing, crowding), pairing);
  matches.invalid_rows1 = clean1.invalid_rows();
  matches.invalid_rows2 = clean2.invalid_rows();
  matches.chance_pairs = crowding.chance_pairs(
      static_cast<double>(std::min({matches.size(), pairing.side1.count, pairing.side2.count})));
  return matches;
}

}  // namespace skytune
