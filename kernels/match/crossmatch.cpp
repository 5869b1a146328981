#include "kernels/match/crossmatch.h"

#include <algorithm>
#include <optional>

#include "core/error.h"
#include "core/stages.h"
#include "core/text.h"
#include "kernels/match/pair_collector.h"
#include "kernels/match/resolve.h"

namespace skytune {
namespace {

void check_limits(std::size_t rows1, std::size_t rows2, double radius) {
  if (!(radius >= 0)) throw Error("the radius must not be negative");
  if (std::min(rows1, rows2) > most_rows_in_shorter_table ||
      std::max(rows1, rows2) > most_rows_in_longer_table) {
    throw Error("the tables are too long: the limits are {} rows in one and {} in the other",
                with_commas(most_rows_in_shorter_table), with_commas(most_rows_in_longer_table));
  }
}

Matches keep_marked(std::span<const Pair> pairs, const Buffer<std::uint8_t>& keep, double radius,
                    const MatchTuning& tuning) {
  const std::vector<std::size_t> offsets =
      block_offsets(tuning, pairs.size(), [&](const Block& block) {
        return static_cast<std::size_t>(
            std::count(keep.data() + block.begin, keep.data() + block.end, 1));
      });
  Matches matches{.rows1 = Buffer<Row>(offsets.back()),
                  .rows2 = Buffer<Row>(offsets.back()),
                  .separations = Buffer<double>(offsets.back())};
  parallel_for(tuning, pairs.size(), [&](const Block& block) {
    const std::size_t first = offsets[block.index];
    const std::size_t end = offsets[block.index + 1];
    for (std::size_t i = block.begin, next = first; next < end; next += keep[i++]) {
      matches.rows1[next] = pairs[i].row1;
      matches.rows2[next] = pairs[i].row2;
      matches.separations[next] = pairs[i].score;
    }
    const std::span separations(matches.separations.data() + first, end - first);
    tuning.distance->to_radians(separations);
    // Rounding must not report a pair on the rim as outside it.
    const double rim = radius * 3600;
    for (double& value : separations) value = std::min(value * (3600 / radians_per_degree), rim);
  });
  return matches;
}

}  // namespace

Matches crossmatch(Positions table1, Positions table2, const MatchProblem& problem,
                   const MatchTuning& tuning) {
  check_limits(table1.size(), table2.size(), problem.radius);
  const double radius = std::min(problem.radius, 180.0);

  std::optional<Stage> stage(std::in_place, "coverage");
  CleanPositions clean1(table1, tuning);
  CleanPositions clean2(table2, tuning);
  const Side side1{.positions = clean1.positions, .wanted = clean1.wanted};
  const Side side2{.positions = clean2.positions, .wanted = clean2.wanted};
  const bool table1_is_indexed = side1.size() < side2.size();
  const Search search{.indexed = table1_is_indexed ? side1 : side2,
                      .probing = table1_is_indexed ? side2 : side1,
                      .reach = radius * (1 + 1e-9) + 1e-11,
                      .pixelize = tuning.pixelizer,
                      .execution = tuning};
  tuning.coverage(search);
  stage.reset();

  PairCollector collector({.distance = *tuning.distance,
                           .radius = radius,
                           .table1_is_indexed = table1_is_indexed,
                           .table1_rows = side1.size(),
                           .pair_limit = problem.pair_limit,
                           .execution = tuning});
  tuning.index(search, collector);

  stage.emplace("order");
  const Buffer<Pair> pairs = collector.ordered_pairs();
  stage.emplace("resolve");
  Matches matches =
      keep_marked(pairs, resolve(pairs, problem.find, side1, side2, tuning), radius, tuning);
  matches.invalid_rows1 = clean1.invalid_rows;
  matches.invalid_rows2 = clean2.invalid_rows;
  return matches;
}

}  // namespace skytune
