#include "jobs/match/zoned_pairs.h"

#include <bit>

#include "core/stages.h"
#include "jobs/zones/parts.h"
#include "kernels/mix.h"

namespace skytune {
namespace {

constexpr int dropped_bits = 13;

/// To a part in 2,000.
double median_in(std::span<const std::uint64_t> counts, std::size_t total) {
  const auto at_rank = [&](std::size_t rank) -> double {
    std::uint32_t bin = 0;
    for (std::size_t below = counts[0]; below <= rank;) below += counts[++bin];
    return bin == 0 ? 0 : std::bit_cast<float>((2 * bin + 1) << (dropped_bits - 1));
  };
  return total == 0 ? NAN : (at_rank((total - 1) / 2) + at_rank(total / 2)) / 2;
}

/// Leaves the pairs whose row of that table the zone owns.
Matches owned_pairs(const Matches& found, const Zone& zone, std::size_t table,
                    const Execution& execution) {
  const Buffer<std::uint8_t> is_own =
      tabulate(execution, found.size(),
               [rows = (table == 0 ? found.rows1 : found.rows2).data(),
                places = zone.tables[table].places.data()](std::size_t pair) {
                 return static_cast<std::uint8_t>(places[rows[pair]] != ZoneRows::foreign);
               });
  const auto own = [&](const auto& all) {
    return select_marked(execution, is_own,
                         [values = all.data()](std::size_t i) { return values[i]; });
  };
  Matches kept;
  kept.rows1 = own(found.rows1);
  kept.rows2 = own(found.rows2);
  kept.separations = own(found.separations);
  return kept;
}

}  // namespace

ZonedPairs::ZonedPairs(const MatchPlan& plan, std::size_t table, const MatchTuning& tuning,
                       LongRun& run)
    : ranges(output_ranges(plan.inputs[table], run)),
      plan_(plan),
      table_(table),
      problem_(plan.request.problem),
      tuning_(tuning),
      run_(run) {
  problem_.pair_limit = run.work_bytes() / 64;
  Team& team = run.team();
  ZoneWork work{.restart = [this] { restart(); },
                .search = [this](const Zone& zone) { search(zone); }};
  // A row's partner must in turn see all of its own.
  if (problem_.find == Find::mutual) work.margin = 2;
  if (problem_.find == Find::best) {
    work.margin = 3;
    work.zones_agree = [&] { return team.sum(disagreement_) == 0; };
  }
  const std::array inputs{&plan.inputs.front(), &plan.inputs[table]};
  std::ranges::copy(search_in_zones(inputs, common_ground(plan.inputs), problem_,
                                    plan.request.epoch, tuning, run, work),
                    tally.gaps.begin());

  const Stage stage("deal");
  tally.rows = {inputs[0]->shares().back(), inputs[1]->shares().back()};
  team.combine(Team::Combine::sum, in_granules);
  team.combine(Team::Combine::sum, separations_);
  tally.pairs = std::reduce(in_granules.begin(), in_granules.end());
  tally.median_separation = median_in(std::exchange(separations_, {}), tally.pairs);
  const std::vector<double> chances = team.gathered(std::vector{tally.chance_pairs});
  tally.chance_pairs = std::reduce(chances.begin(), chances.end());
  if (groups) {
    const MemoryCap cap(run.work_bytes());
    groups->finish(team);
  }
  send_bins(*shelf, team, run.work_bytes(),
            [&](std::size_t bin) { return ranges.member_for(bin); });
}

void ZonedPairs::restart() {
  const std::size_t rows = plan_.inputs.front().shares().back();
  std::vector<Type> types{arrow::uint32(), arrow::uint32(), arrow::float64()};
  if (plan_.has_groups(table_)) {
    groups.emplace(rows);
    types.insert(types.end(), {arrow::uint32(), arrow::int64()});
  }
  arrow::FieldVector fields;
  for (const Type& type : types) fields.push_back(arrow::field("", type));
  shelf.emplace(run_.cache(), arrow::schema(fields));
  in_granules.assign((rows >> RowRanges::granule_shift(rows)) + 1, 0);
  separations_.assign(std::size_t{1} << (31 - dropped_bits), 0);
  tally.chance_pairs = 0;
  disagreement_ = 0;
}

void ZonedPairs::search(const Zone& zone) {
  const ZoneRows& first = zone.tables.front();
  const ZoneRows& second = zone.tables.back();
  if (first.numbers.empty() || second.numbers.empty()) return;
  Matches found = match_rows(first.rows, second.rows, plan_.request.epoch, problem_, tuning_);

  const Stage stage("deal");
  const auto foreign = static_cast<double>(std::ranges::count(first.places, ZoneRows::foreign));
  tally.chance_pairs +=
      found.chance_pairs * (1 - foreign / static_cast<double>(first.numbers.size()));
  if (problem_.find == Find::best) check_borders(zone, found);
  found = owned_pairs(found, zone, problem_.find == Find::best2 ? 1 : 0, tuning_);
  const auto numbers_of = [&](const Buffer<Row>& rows, const ZoneRows& table) {
    return to_column(tabulate(tuning_, rows.size(),
                              [places = rows.data(), numbers = table.numbers.data()](
                                  std::size_t i) { return numbers[places[i]]; }));
  };
  std::vector<Column> pairs{numbers_of(found.rows1, first), numbers_of(found.rows2, second),
                            nullptr};
  if (groups) {
    std::ranges::move(label_groups(zone, found, {pairs[row1]->GetValues<Row>(1), found.size()}),
                      std::back_inserter(pairs));
  }
  pairs[separation] = to_column(std::move(found.separations));
  keep(pairs);
}

/// The one-to-one result is the only one in which no two rows would both rather have each other.
/// So if every zone within reach of a row gives it the partner that its owner does, the owners'
/// pairs are that result. Owners subtract what the others add, and two different sets of pairs
/// cancel with a chance of about 1e-19.
void ZonedPairs::check_borders(const Zone& zone, const Matches& found) {
  PerWorker<std::uint64_t> sums(tuning_);
  parallel_for(tuning_, found.size(), [&](const Block& block) {
    for (std::size_t pair = block.begin; pair < block.end; ++pair) {
      const std::array rows{found.rows1[pair], found.rows2[pair]};
      // Margins are over two reaches, so the partner of an inner row is in reach of no border.
      if (zone.tables[0].places[rows[0]] == ZoneRows::inner) continue;
      const std::uint64_t both =
          std::uint64_t{zone.tables[0].numbers[rows[0]]} << 32 | zone.tables[1].numbers[rows[1]];
      for (std::size_t table = 0; table < 2; ++table) {
        const Zones::Range near = zone.in_reach(table, rows[table]);
        if (zone.number < near.first || zone.number > near.last) continue;
        const bool is_own = zone.tables[table].places[rows[table]] != ZoneRows::foreign;
        sums[block.worker] +=
            mixed(mixed(both) + table + 1) * (is_own ? near.first - near.last : 1);
      }
    }
  });
  for (std::size_t worker = 0; worker < sums.size(); ++worker) disagreement_ += sums[worker];
}

std::vector<Column> ZonedPairs::label_groups(const Zone& zone, const Matches& kept,
                                             std::span<const Row> rows1) {
  std::vector<ZoneGroups::Link> links;
  for (std::size_t table = 0; table < 2; ++table) {
    const ZoneRows& own = zone.tables[table];
    std::vector<bool> is_linked(own.numbers.size());
    for (std::size_t pair = 0; const Row row : table == 0 ? kept.rows1 : kept.rows2) {
      if (own.places[row] != ZoneRows::inner && !is_linked[row]) {
        links.push_back({.item = pair, .table = table, .row = own.numbers[row]});
        is_linked[row] = true;
      }
      ++pair;
    }
  }
  ZoneGroups::Labels labels = groups->add(
      group_pairs(kept, zone.tables[0].numbers.size(), zone.tables[1].numbers.size(), tuning_),
      rows1, links, [](std::size_t) { return false; });
  return {to_column(std::move(labels.roots)), to_column(std::move(labels.sizes))};
}

void ZonedPairs::keep(const std::vector<Column>& pairs) {
  const std::size_t count = rows_of(*pairs[row1]);
  const int shift = RowRanges::granule_shift(plan_.inputs.front().shares().back());
  parallel_for(tuning_.with_blocks_of(1), 2, [&](const Block& block) {
    if (block.index == 0) {
      for (const Row row : std::span(pairs[row1]->GetValues<Row>(1), count))
        ++in_granules[row >> shift];
    } else {
      for (const double value : std::span(pairs[separation]->GetValues<double>(1), count))
        ++separations_[std::bit_cast<std::uint32_t>(std::abs(static_cast<float>(value))) >>
                       dropped_bits];
    }
  });
  // A chunk is then no larger than a range of rows, however its pairs fall.
  const std::size_t most =
      std::max<std::size_t>(run_.work_bytes() / 32 / 32 / tuning_.workers(), 1);
  const std::size_t each = std::min(count / tuning_.workers() + 1, most);
  parallel_for(tuning_.with_blocks_of(each), count, [&](const Block& block) {
    std::vector<Column> own = pairs;
    for (Column& column : own)
      column = column->Slice(static_cast<std::int64_t>(block.begin),
                             static_cast<std::int64_t>(block.size()));
    const Dealt dealt(block.size(), ranges.count(),
                      [this, rows = own[row2]->GetValues<Row>(1)](std::size_t i) {
                        return ranges.bin_of(rows[i]);
                      });
    put_in_bins(*shelf, dealt, {{.columns = own, .picks = dealt.picks}}, 0);
  });
}

}  // namespace skytune
