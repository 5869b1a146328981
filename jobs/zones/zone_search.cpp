#include "jobs/zones/zone_search.h"

#include <deque>

#include "core/memory_cap.h"
#include "core/stages.h"
#include "core/units.h"
#include "jobs/zones/bins.h"
#include "kernels/select.h"

namespace skytune {
namespace {

/// What bounds the reach of a table's rows: degrees, degrees a year, and years.
struct Extremes {
  double error = 0;
  double rate = 0;
  double first_epoch = HUGE_VAL;
  double last_epoch = -HUGE_VAL;

  /// NaN is passed over.
  void include(const Extremes& other) {
    *this = {.error = std::max(error, other.error),
             .rate = std::max(rate, other.rate),
             .first_epoch = std::min(first_epoch, other.first_epoch),
             .last_epoch = std::max(last_epoch, other.last_epoch)};
  }
  void include_epoch(double epoch) { include({.first_epoch = epoch, .last_epoch = epoch}); }

  void include(const MatchRows& rows) {
    for (const double each : rows.values(MatchRows::error)) error = std::max(error, each);
    include_epoch(rows.fixed_epoch);
    for (const double epoch : rows.values(MatchRows::epoch)) include_epoch(epoch);
    const std::span north = rows.values(MatchRows::north);
    for (std::size_t row = 0; const double east : rows.values(MatchRows::east)) {
      const double most = std::abs(east) + std::abs(north[row++]);
      if (std::isfinite(most)) rate = std::max(rate, most);
    }
  }
};

/// A row's strip, or Strips::count if it cannot match.
auto strip_finder(const MatchRows& rows, Strips strips) {
  return [strips, where = rows.positions(),
          excluded = rows.excluded.size() == 0 ? nullptr : rows.excluded.data()](std::size_t row) {
    const bool can_match = is_valid_position(where.ra[row], where.dec[row]) &&
                           (excluded == nullptr || excluded[row] == 0);
    return can_match ? strips.of(where.ra[row], where.dec[row]) : Strips::count;
  };
}

/// One table: how its rows lie on the sky, and then those rows by zone.
class ZonedTable {
 public:
  ZonedTable(const MatchInput& input, CommonGround ground, LongRun& run)
      : input_(input),
        ground_(ground),
        run_(run),
        none_(input.prepare(input.read(input.needed(), 0, 0), ground, one_thread)),
        read_bytes_(input.row_bytes(input.needed())) {
    if (input.shares().back() > most_rows_in_longer_table)
      throw Error("{}: has over {} rows", input.name(), with_commas(most_rows_in_longer_table));
  }

  /// Of a row in a zone.
  double row_bytes() const {
    return 4 + 8 * static_cast<double>(std::ranges::count_if(
                       none_.traits, [](const Column& trait) { return trait != nullptr; }));
  }
  const Extremes& extremes() const { return extremes_; }
  const Gaps& gaps() const { return gaps_; }

  /// Adds the rows in each strip to `counts`.
  void survey(Strips strips, std::span<std::uint64_t> counts) {
    struct Found {
      std::vector<std::uint32_t> counts = std::vector<std::uint32_t>(Strips::count + 1);
      Extremes extremes;
      Gaps gaps;
    };
    PerWorker<Found> found(run_.execution());
    // Small enough to stay in cache.
    for_each_block(1e6, [&](const MatchRows& rows, std::size_t, std::size_t worker) {
      Found& own = found[worker];
      const auto strip_of = strip_finder(rows, strips);
      for (std::size_t row = 0, size = rows.size(); row < size; ++row) ++own.counts[strip_of(row)];
      own.extremes.include(rows);
      for (std::size_t kind = 0; kind < Gaps::kinds; ++kind)
        own.gaps.rows[kind] += rows.gaps.rows[kind];
      const Positions where = rows.positions();
      for (std::size_t row = 0, size = is_clean(where) ? 0 : rows.size(); row < size; ++row)
        own.gaps.rows[Gaps::position] += is_valid_position(where.ra[row], where.dec[row]) ? 0 : 1;
    });
    gaps_ = {};
    for (std::size_t worker = 0; worker < found.size(); ++worker) {
      for (std::size_t strip = 0; strip < Strips::count; ++strip)
        counts[strip] += found[worker].counts[strip];
      for (std::size_t kind = 0; kind < Gaps::kinds; ++kind)
        gaps_.rows[kind] += found[worker].gaps.rows[kind];
      extremes_.include(found[worker].extremes);
    }
    run_.team().combine(Team::Combine::sum, gaps_.rows);
    for (const Extremes& each : run_.team().gathered(std::vector{extremes_}))
      extremes_.include(each);
  }

  void deal(Strips strips, const Zones& zones) {
    arrow::FieldVector fields{arrow::field("", arrow::uint32())};
    for (const Column& trait : none_.traits) {
      if (trait) fields.push_back(arrow::field("", trait->type));
    }
    Shelf& shelf = shelf_.emplace(run_.cache(), arrow::schema(fields));
    const auto deal_block = [&](const MatchRows& rows, std::size_t first_row, std::size_t) {
      const Dealt dealt(rows.size(), zones.count(),
                        [&zones, strip_of = strip_finder(rows, strips)](std::size_t row) {
                          const std::size_t strip = strip_of(row);
                          if (strip == Strips::count) return Dealt::Bins();
                          const Zones::Range holders = zones.holders(strip);
                          return Dealt::Bins{.first = static_cast<std::uint32_t>(holders.first),
                                             .end = static_cast<std::uint32_t>(holders.last + 1)};
                        });
      std::vector<Column> columns{to_column(tabulate(one_thread, rows.size(), [=](std::size_t row) {
        return static_cast<Row>(first_row + row);
      }))};
      std::ranges::copy_if(rows.traits, std::back_inserter(columns),
                           [](const Column& trait) { return trait != nullptr; });
      put_in_bins(shelf, dealt, {{.columns = columns, .picks = dealt.picks}}, first_row);
    };
    const double most = run_.block_bytes(static_cast<double>(input_.shares().back()) * weight());
    for_each_block(std::clamp(2e5 * static_cast<double>(zones.count()), std::min(2e6, most), most),
                   deal_block);
    send_bins(shelf, run_.team(), run_.work_bytes(),
              [&](std::size_t zone) { return zones.member_for(zone); });
  }

  ZoneRows load(std::size_t zone, Strips strips, const Zones& zones) {
    ZoneRows held;
    held.rows.fixed_epoch = none_.fixed_epoch;
    held.rows.table = read_batches(*shelf_, shelf_->entries_at(zone), run_.execution());
    const std::vector<Column>& columns = held.rows.table->column_data();
    held.numbers = {columns[0]->GetValues<Row>(1), rows_of(held.rows.table)};
    for (std::size_t trait = 0, next = 1; trait < MatchRows::trait_count; ++trait) {
      if (none_.traits[trait]) held.rows.traits[trait] = columns[next++];
    }
    held.places = tabulate(
        run_.execution(), held.numbers.size(),
        [&zones, zone, strips, where = held.rows.positions()](std::size_t row) -> std::uint8_t {
          const std::size_t strip = strips.of(where.ra[row], where.dec[row]);
          const Zones::Range holders = zones.holders(strip);
          if (holders.first == holders.last) return ZoneRows::inner;
          return zones.owner(strip) == zone ? ZoneRows::shared : ZoneRows::foreign;
        });
    return held;
  }

 private:
  double weight() const { return std::max(read_bytes_, row_bytes()); }

  void for_each_block(double bytes,
                      const std::function<void(const MatchRows&, std::size_t first_row,
                                               std::size_t worker)>& visit) {
    const RowRanges blocks(input_.shares(), bytes, run_.most_partition_rows(), weight());
    blocks.for_each_own(run_.execution(), [&](std::size_t block, std::size_t worker) {
      const Excerpt excerpt = input_.read(input_.needed(), blocks.begin(block), blocks.end(block));
      visit(input_.prepare(excerpt, ground_, one_thread), excerpt.first_row, worker);
    });
  }

  const MatchInput& input_;
  CommonGround ground_;
  LongRun& run_;
  /// No rows, but it shows which traits there are.
  MatchRows none_;
  double read_bytes_;
  Extremes extremes_;
  Gaps gaps_;
  std::optional<Shelf> shelf_;
};

class ZoneSearch {
 public:
  ZoneSearch(std::span<const MatchInput* const> inputs, CommonGround ground,
             const MatchTuning& tuning, LongRun& run)
      : run_(run) {
    // What the kernel and its results take for each row, measured on a uniform sky.
    constexpr double kernel_bytes = 80;
    double row_bytes = 0;
    for (const MatchInput* input : inputs)
      row_bytes = std::max(row_bytes, tables_.emplace_back(*input, ground, run).row_bytes() +
                                          (input->has_motion() ? 24 : 0));
    row_bytes += kernel_bytes + static_cast<double>(uncounted_index_bytes(tuning, 1));
    most_rows_ = static_cast<std::size_t>(static_cast<double>(run.work_bytes()) / row_bytes);
    survey(false);
  }

  void set_reach(const MatchProblem& problem, std::optional<double> epoch, bool has_errors) {
    const Extremes& first = tables_.front().extremes();
    const Extremes& second = tables_.back().extremes();
    Extremes both = first;
    both.include(second);
    both.include_epoch(epoch.value_or(NAN));
    reach_ = std::min(problem.radius, has_errors ? first.error + second.error : 180) +
             (first.rate + second.rate) * std::max(both.last_epoch - both.first_epoch, 0.0);
  }

  void run(const ZoneWork& work) {
    double margin = work.zones_agree ? widest_cheap_margin(work.margin) : work.margin;
    while (true) {
      const Zones zones = plan(margin);
      work.restart();
      if (const double shortfall = search(zones, work); shortfall > 0) {
        most_rows_ = static_cast<std::size_t>(static_cast<double>(zones.largest()) / shortfall);
      } else if (work.zones_agree && !work.zones_agree()) {
        margin *= 2;
      } else {
        return;
      }
    }
  }

  std::vector<Gaps> gaps() const {
    std::vector<Gaps> all;
    std::ranges::transform(tables_, std::back_inserter(all), &ZonedTable::gaps);
    return all;
  }

 private:
  void survey(bool is_tilted) {
    const Stage stage("survey");
    is_tilted_ = is_tilted;
    counts_.assign(Strips::count, 0);
    for (ZonedTable& table : tables_) table.survey(strips(), counts_);
    run_.team().combine(Team::Combine::sum, counts_);
  }

  Strips strips() const { return Strips(is_tilted_); }

  std::optional<Zones> cut(double margin) const {
    // Larger zones are no faster, and their memory is slow to touch for the first time.
    constexpr std::size_t ample_rows = 4'000'000;
    const std::size_t asked = run_.most_partition_rows();
    // A whole number of reaches, since agreement is judged in those.
    return Zones::cut(
        counts_,
        {.margin = static_cast<std::size_t>(margin) * strips().across(reach_),
         .usual_rows = std::min(most_rows_ / 8 * 7, asked == SIZE_MAX ? ample_rows : asked),
         .most_rows = most_rows_,
         .members = run_.team().size()});
  }

  double widest_cheap_margin(double least) const {
    const auto rows = static_cast<double>(std::reduce(counts_.begin(), counts_.end()));
    for (const double margin : {16, 8, 4}) {
      const std::optional<Zones> zones = cut(margin);
      if (zones && static_cast<double>(zones->held_rows()) < 1.05 * rows) return margin;
    }
    return least;
  }

  Zones plan(double margin) {
    std::optional<Zones> zones = cut(margin);
    if (!zones && !is_tilted_) {
      survey(true);
      zones = cut(margin);
    }
    if (zones) return std::move(*zones);
    throw Error(
        "the rows are too crowded for {} of memory, since each part of the sky needs those within "
        "{:.3g} arcsec of it; raise --memory-limit, or use a smaller --radius",
        format_bytes(static_cast<double>(run_.work_bytes())), 3600 * margin * reach_);
  }

  /// Returns 0, or how many times smaller the zones must be.
  double search(const Zones& zones, const ZoneWork& work) {
    {
      const Stage stage("deal");
      for (ZonedTable& table : tables_) table.deal(strips(), zones);
      LongRun::end_stage();
    }
    std::uint64_t shortfall = 0;
    try {
      const PageReuse reuse;
      const MemoryCap cap(run_.work_bytes());
      for (std::size_t number = 0; number < zones.count(); ++number) {
        if (zones.member_for(number) == run_.team().member()) work.search(load(number, zones));
      }
    } catch (const MemoryOutgrown& outgrown) {
      const std::size_t own_zones = zones.count() / run_.team().size();
      LongRun::require_disk_for(outgrown.error,
                                outgrown.wanted_bytes * static_cast<double>(own_zones));
      shortfall = 2 + 2 * static_cast<std::uint64_t>(outgrown.wanted_bytes) / run_.work_bytes();
    }
    LongRun::end_stage();
    return static_cast<double>(run_.team().combined(Team::Combine::max, shortfall));
  }

  Zone load(std::size_t number, const Zones& zones) {
    const Stage stage("load");
    Zone zone{.number = number};
    std::vector<Positions> where;
    where.reserve(tables_.size());
    for (ZonedTable& table : tables_)
      where.push_back(
          zone.tables.emplace_back(table.load(number, strips(), zones)).rows.positions());
    zone.in_reach = [&zones, where, strips = strips(), reach = strips().across(reach_)](
                        std::size_t table, Row row) {
      return zones.near(strips.of(where[table].ra[row], where[table].dec[row]), reach);
    };
    return zone;
  }

  LongRun& run_;
  std::deque<ZonedTable> tables_;
  bool is_tilted_ = false;
  std::vector<std::uint64_t> counts_;
  /// Degrees: the farthest apart that the two rows of a pair can be listed.
  double reach_ = 0;
  std::size_t most_rows_ = 0;
};

}  // namespace

std::vector<Gaps> search_in_zones(std::span<const MatchInput* const> inputs, CommonGround ground,
                                  const MatchProblem& problem, std::optional<double> epoch,
                                  const MatchTuning& tuning, LongRun& run, const ZoneWork& work) {
  ZoneSearch search(inputs, ground, tuning, run);
  search.set_reach(problem, epoch, std::ranges::any_of(inputs, &MatchInput::has_errors));
  search.run(work);
  return search.gaps();
}

}  // namespace skytune
