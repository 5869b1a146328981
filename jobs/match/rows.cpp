#include "jobs/match/rows.h"

#include <numeric>

#include "core/memory_cap.h"
#include "core/stages.h"
#include "kernels/select.h"
#include "kernels/sky/motion.h"

namespace skytune {
namespace {

struct Mover {
  explicit Mover(const MatchRows& all)
      : positions(all.positions()),
        epochs(all.epochs()),
        east_rates(all.values(MatchRows::east)),
        north_rates(all.values(MatchRows::north)) {}

  void move(std::span<const Row> rows, const double* to_epochs, double* ra, double* dec) const {
    std::vector<double> east(rows.size());
    std::vector<double> north(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const double years = to_epochs[i] - epochs.at(rows[i]);
      east[i] = years * east_rates[rows[i]];
      north[i] = years * north_rates[rows[i]];
      ra[i] = positions.ra[rows[i]];
      dec[i] = positions.dec[rows[i]];
      if (std::isfinite(ra[i])) ra[i] = wrap_ra(ra[i]);
    }
    apply_motion(rows.size(), east.data(), north.data(), ra, dec);
  }

  Positions positions;
  Epochs epochs;
  std::span<const double> east_rates;
  std::span<const double> north_rates;
};

}  // namespace

PlacedTable MatchRows::placed_at(const Epochs& target, const Execution& execution) const {
  PlacedTable placed{.table = positions()};
  placed.table.traits.errors = values(error);
  placed.table.traits.keys = values<std::uint64_t>(key);
  placed.table.excluded = excluded;
  if (!traits[east]) return placed;

  // Rows are searched for where they were in the middle of the target's span of time.
  double first = HUGE_VAL;
  double last = -HUGE_VAL;
  bool has_gaps = false;
  for (const double year : target.of_rows) {
    first = std::min(first, year);
    last = std::max(last, year);
    has_gaps = has_gaps || std::isnan(year);
  }
  const double middle = target.of_rows.empty() ? target.fixed : (first + last) / 2;
  const Mover mover(*this);
  placed.ra = Buffer<double>(size());
  placed.dec = Buffer<double>(size());
  parallel_for(execution.with_blocks_of(4096), size(), [&](const Block& block) {
    std::vector<Row> numbers(block.size());
    std::iota(numbers.begin(), numbers.end(), static_cast<Row>(block.begin));
    mover.move(numbers, std::vector(block.size(), middle).data(), &placed.ra[block.begin],
               &placed.dec[block.begin]);
  });
  placed.table.positions = {.ra = placed.ra, .dec = placed.dec};
  if (target.of_rows.empty()) return placed;

  placed.drifts = tabulate(execution, size(), [&](std::size_t row) {
    const double years =
        std::max((last - first) / 2, has_gaps ? std::abs(mover.epochs.at(row) - middle) : 0);
    const double drift = years * std::sqrt(mover.east_rates[row] * mover.east_rates[row] +
                                           mover.north_rates[row] * mover.north_rates[row]);
    return drift >= 0 ? std::min(drift + 1e-11, 180.0) : 0;
  });
  placed.table.traits.drifts = placed.drifts;
  placed.table.traits.place = [mover, target](std::span<const Row> rows,
                                              std::span<const Row> partners, double* to_ra,
                                              double* to_dec) {
    std::vector<double> years(partners.size());
    std::ranges::transform(partners, years.begin(),
                           [&](Row partner) { return target.at(partner); });
    mover.move(rows, years.data(), to_ra, to_dec);
  };
  return placed;
}

Matches match_rows(const MatchRows& first, const MatchRows& second, std::optional<double> epoch,
                   const MatchProblem& problem, const MatchTuning& tuning) {
  const Epochs common{.fixed = epoch.value_or(NAN)};
  std::optional<Stage> stage(std::in_place, "plan");
  const PlacedTable placed1 = first.placed_at(epoch ? common : second.epochs(), tuning);
  const PlacedTable placed2 = second.placed_at(epoch ? common : first.epochs(), tuning);
  stage.reset();
  const MemoryCharge index(uncounted_index_bytes(tuning, std::min(first.size(), second.size())));
  return crossmatch(placed1.table, placed2.table, problem, tuning);
}

Friends friends_among(const MatchRows& rows, const MatchProblem& problem,
                      const MatchTuning& tuning) {
  const MemoryCharge index(uncounted_index_bytes(tuning, rows.size()));
  return find_friends(rows.placed_at({}, tuning).table, problem, tuning);
}

std::size_t uncounted_index_bytes(const MatchTuning& tuning, std::size_t rows) {
  // A node of a map and a vector for each cell, and a row is listed in several cells.
  return tuning.index == sorted_index ? 0 : 200 * rows;
}

}  // namespace skytune
