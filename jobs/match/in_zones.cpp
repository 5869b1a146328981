// The join of a match in zones. Pairs meet the other table's columns in ranges of its rows, and are
// then dealt by ranges of the first table's, each of which makes one part of the output.

#include "jobs/match/in_zones.h"

#include <atomic>
#include <bit>

#include "core/stages.h"
#include "jobs/match/zoned_pairs.h"
#include "jobs/zones/parts.h"

namespace skytune {
namespace {

std::span<const Row> rows_in(const Table& pairs, ZonedPairs::PairColumn column) {
  return {pairs->column_data()[column]->GetValues<Row>(1), rows_of(pairs)};
}

Column numbers_from(std::size_t first, std::size_t count) {
  return to_column(tabulate(one_thread, count,
                            [=](std::size_t i) { return static_cast<std::int64_t>(first + i); }));
}

/// The pairs of the first table with one other, and then the same with the other's columns.
class Partner {
 public:
  Partner(const MatchPlan& plan, std::size_t table, const MatchTuning& tuning, LongRun& run)
      : pairs(plan, table, tuning, run),
        plan_(plan),
        input_(plan.inputs[table]),
        run_(run),
        pair_columns_(pairs.shelf->schema()->fields().size()),
        row_bytes_(input_.row_bytes(input_.wanted()) + 8 * static_cast<double>(pair_columns_)) {}

  /// Of a pair with its columns.
  double row_bytes() const { return row_bytes_; }

  void add_columns(const RowRanges& parts) {
    arrow::FieldVector fields = pairs.shelf->schema()->fields();
    for (const int column : input_.wanted()) fields.push_back(input_.field(column));
    joined_.emplace(run_.cache(), arrow::schema(fields));
    is_matched_.resize(pairs.ranges.count());
    matched1_.resize(plan_.can_repeat(0) ? pairs.tally.rows[0] / 64 + 1 : 0);
    const double most_rows =
        run_.block_bytes(row_bytes_ * static_cast<double>(pairs.tally.rows[1])) / row_bytes_;
    pairs.ranges.for_each_own(run_.execution(), [&](std::size_t range, std::size_t) {
      is_matched_[range].resize(pairs.ranges.end(range) - pairs.ranges.begin(range));
      std::span entries = pairs.shelf->entries_at(range);
      if (entries.empty()) return;
      const Excerpt own =
          input_.read(input_.wanted(), pairs.ranges.begin(range), pairs.ranges.end(range));
      while (!entries.empty()) {
        std::size_t count = 0;
        for (double rows = 0; count < entries.size() && rows < most_rows; ++count)
          rows += static_cast<double>(entries[count].rows);
        add_columns(read_batches(*pairs.shelf, entries.first(count), one_thread), own,
                    is_matched_[range], parts);
        entries = entries.subspan(count);
      }
    });
    pairs.shelf.reset();
    send_bins(*joined_, run_.team(), run_.work_bytes(),
              [&](std::size_t part) { return parts.member_for(part); });
    count_matched();
  }

  /// Its pairs in a part that has `rows` rows from `first_row`, with row numbers in that part and
  /// in `table`, which it fills in.
  Matches pairs_in(std::size_t part, std::size_t first_row, std::size_t rows, JoinedTable& table) {
    const Table all = read_batches(*joined_, joined_->entries_at(part), one_thread);
    table.excerpt.table = all;
    table.excerpt.columns.assign(pair_columns_, -1);
    std::ranges::copy(input_.wanted(), std::back_inserter(table.excerpt.columns));
    if (plan_.has_row_numbers())
      table.row_numbers = cast(all->column_data()[ZonedPairs::row2], arrow::int64());
    table.separations = all->column_data()[ZonedPairs::separation];
    if (pairs.groups) table.groups.emplace(groups_of(all), one_thread);
    return in_order(all, first_row, rows);
  }

  /// The same for the rows of one of its own ranges, of which it gives those that have a partner.
  Matches matched_in(std::optional<std::size_t> range, JoinedTable& table) {
    Matches matches = pairs_in(SIZE_MAX, 0, 0, table);
    if (!range) return matches;
    const std::vector<bool>& is_matched = is_matched_[*range];
    table.excerpt =
        input_.read(input_.wanted(), pairs.ranges.begin(*range), pairs.ranges.end(*range));
    if (plan_.has_row_numbers())
      table.row_numbers = numbers_from(table.excerpt.first_row, is_matched.size());
    matches.rows2 = select_marked(
        one_thread,
        tabulate(one_thread, is_matched.size(),
                 [&](std::size_t row) { return static_cast<std::uint8_t>(is_matched[row]); }),
        [](std::size_t row) { return static_cast<Row>(row); });
    return matches;
  }

  ZonedPairs pairs;

 private:
  void add_columns(const Table& some, const Excerpt& own, std::vector<bool>& is_matched,
                   const RowRanges& parts) {
    const std::span rows1 = rows_in(some, ZonedPairs::row1);
    const std::span rows2 = rows_in(some, ZonedPairs::row2);
    const Dealt dealt(rows1.size(), parts.count(),
                      [&](std::size_t i) { return parts.bin_of(rows1[i]); });
    Buffer<Row> own_rows =
        tabulate(one_thread, rows2.size(),
                 [rows2, first = own.first_row, picks = dealt.picks->GetValues<Row>(1)](
                     std::size_t i) { return static_cast<Row>(rows2[picks[i]] - first); });
    for (const Row row : own_rows) is_matched[row] = true;
    for (const Row row : matched1_.empty() ? std::span<const Row>() : rows1)
      std::atomic_ref(matched1_[row / 64])
          .fetch_or(std::uint64_t{1} << (row % 64), std::memory_order_relaxed);
    std::vector<Picked> columns{{.columns = some->column_data(), .picks = dealt.picks}};
    if (own.table)
      columns.push_back(
          {.columns = own.table->column_data(), .picks = to_column(std::move(own_rows))});
    put_in_bins(*joined_, dealt, columns, 0);
  }

  void count_matched() {
    MatchTally& tally = pairs.tally;
    tally.matched = {tally.pairs, tally.pairs};
    if (plan_.can_repeat(0)) {
      run_.team().combine(Team::Combine::bit_or, matched1_);
      tally.matched[0] = 0;
      for (const std::uint64_t word : std::exchange(matched1_, {}))
        tally.matched[0] += static_cast<std::size_t>(std::popcount(word));
    }
    if (plan_.can_repeat(1)) {
      std::size_t own = 0;
      for (const std::vector<bool>& range : is_matched_)
        own += static_cast<std::size_t>(std::ranges::count(range, true));
      tally.matched[1] = run_.team().sum(own);
    }
  }

  Groups groups_of(const Table& all) const {
    const std::span roots = rows_in(all, ZonedPairs::root);
    const auto* const sizes =
        all->column_data()[ZonedPairs::group_size]->GetValues<std::int64_t>(1);
    Groups groups{.ids = Buffer<std::int32_t>(roots.size()),
                  .sizes = Buffer<std::int64_t>(roots.size())};
    for (std::size_t i = 0; i < roots.size(); ++i) {
      const ZoneGroups::Group group = pairs.groups->look_up(roots[i], sizes[i]);
      groups.ids[i] = group.id;
      groups.sizes[i] = group.size;
    }
    return groups;
  }

  static Matches in_order(const Table& all, std::size_t first_row, std::size_t rows) {
    const std::span rows1 = rows_in(all, ZonedPairs::row1);
    const std::span rows2 = rows_in(all, ZonedPairs::row2);
    std::vector<Row> ends(rows + 2);
    for (const Row row : rows1) ++ends[row - first_row + 1];
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    Matches matches;
    matches.rows1 = Buffer<Row>(rows1.size());
    matches.rows2 = Buffer<Row>(rows1.size());
    for (std::size_t i = 0; i < rows1.size(); ++i)
      matches.rows2[ends[rows1[i] - first_row]++] = static_cast<Row>(i);
    for (std::size_t i = 0; i < rows1.size(); ++i)
      matches.rows1[i] = static_cast<Row>(rows1[matches.rows2[i]] - first_row);
    for (std::size_t row = 0, begin = 0; row < rows; begin = ends[row++]) {
      if (ends[row] - begin > 1)
        std::ranges::sort(std::span(&matches.rows2[begin], ends[row] - begin), {},
                          [&](Row i) { return rows2[i]; });
    }
    return matches;
  }

  const MatchPlan& plan_;
  const MatchInput& input_;
  LongRun& run_;
  std::size_t pair_columns_;
  double row_bytes_;
  /// A bin for each part of the output.
  std::optional<Shelf> joined_;
  /// For each of this member's ranges.
  std::vector<std::vector<bool>> is_matched_;
  /// A bit for each row of the first table, if one can be in two pairs.
  std::vector<std::uint64_t> matched1_;
};

class ZonedJoin {
 public:
  ZonedJoin(const MatchPlan& plan, const MatchTuning& tuning, LongRun& run)
      : plan_(plan), run_(run) {
    for (std::size_t table = 1; table < plan.inputs.size(); ++table)
      partners_.emplace_back(plan, table, tuning, run);
    plan.report_gaps(tallies());
    const Stage stage("join");
    plan_parts();
    for (Partner& partner : partners_) partner.add_columns(*parts_);
    LongRun::end_stage();
  }

  std::vector<MatchTally> tallies() const {
    std::vector<MatchTally> all;
    all.reserve(partners_.size());
    for (const Partner& partner : partners_) all.push_back(partner.pairs.tally);
    return all;
  }

  void write(TableOutput* output) {
    // A table's number and one of its ranges.
    std::vector<std::pair<std::size_t, std::size_t>> order;
    TableInParts table;
    table.none = lonely_part(0, 0);
    for (std::size_t number = 0; number < (plan_.request.join.only2 ? plan_.inputs.size() : 1);
         ++number) {
      const RowRanges& ranges = number == 0 ? *parts_ : partners_[number - 1].pairs.ranges;
      for (std::size_t range = 0; range < ranges.count(); ++range)
        order.emplace_back(number, range);
      table.add(ranges);
    }
    table.make = [&](std::size_t part) {
      return order[part].first == 0 ? part_of_first(order[part].second)
                                    : lonely_part(order[part].first, order[part].second);
    };
    write_parts(table, output, run_);
  }

 private:
  void plan_parts() {
    const MatchInput& first = plan_.inputs.front();
    const std::size_t rows = first.shares().back();
    // With its row numbers.
    const double row_bytes = first.row_bytes(first.wanted()) + 16;
    double nulls_bytes = 0;
    for (const Partner& partner : partners_)
      nulls_bytes += plan_.request.join.only1 ? partner.row_bytes() : 0;
    const auto weight_of = [&](std::size_t granule) {
      double weight = std::ldexp(row_bytes + nulls_bytes, RowRanges::granule_shift(rows));
      for (const Partner& partner : partners_)
        weight += static_cast<double>(partner.pairs.in_granules[granule]) *
                  (partner.row_bytes() + (plan_.can_repeat(0) ? row_bytes : 0));
      return weight;
    };
    double total = 0;
    for (std::size_t granule = 0; granule < partners_.front().pairs.in_granules.size(); ++granule)
      total += weight_of(granule);
    parts_.emplace(first.shares(), run_.block_bytes(total), run_.most_partition_rows(), weight_of);
  }

  std::vector<JoinedTable> tables_with_first(std::size_t begin, std::size_t end) const {
    std::vector<JoinedTable> tables(plan_.inputs.size());
    const MatchInput& first = plan_.inputs.front();
    tables[0].excerpt = first.read(first.wanted(), begin, end);
    if (plan_.has_row_numbers()) tables[0].row_numbers = numbers_from(begin, end - begin);
    return tables;
  }

  TableView part_of_first(std::size_t part) {
    const std::size_t begin = parts_->begin(part);
    std::vector<JoinedTable> tables = tables_with_first(begin, parts_->end(part));
    std::vector<std::size_t> sizes(tables.size());
    sizes[0] = parts_->end(part) - begin;
    std::vector<Matches> matches;
    matches.reserve(partners_.size());
    for (Partner& partner : partners_)
      matches.push_back(partner.pairs_in(part, begin, sizes[0], tables[matches.size() + 1]));
    Join join = plan_.request.join;
    join.only2 = false;
    JoinedRows rows = join_rows(matches, sizes, join, one_thread);
    // A pair's own columns lie beside those of its table.
    std::copy(rows.in_table.begin() + 1, rows.in_table.end(), rows.in_matches.begin());
    return plan_.view(rows, std::move(tables));
  }

  /// The rows in a range of that table that have no partner. For table 0, no rows.
  TableView lonely_part(std::size_t table, std::size_t range) {
    std::vector<JoinedTable> tables = tables_with_first(0, 0);
    std::vector<std::size_t> sizes{0};
    std::vector<Matches> matches;
    for (Partner& partner : partners_) {
      const bool is_own = sizes.size() == table;
      matches.push_back(
          partner.matched_in(is_own ? std::optional(range) : std::nullopt, tables[sizes.size()]));
      sizes.push_back(is_own ? partner.pairs.ranges.end(range) - partner.pairs.ranges.begin(range)
                             : 0);
    }
    return plan_.view(join_rows(matches, sizes, {.pairs = false, .only2 = true}, one_thread),
                      std::move(tables));
  }

  const MatchPlan& plan_;
  LongRun& run_;
  std::deque<Partner> partners_;
  /// Of the first table.
  std::optional<RowRanges> parts_;
};

}  // namespace

std::vector<MatchTally> match_in_zones(MatchPlan& plan, const MatchTuning& tuning,
                                       TableOutput* output, LongRun& run) {
  {
    const Stage stage("read");
    for (MatchInput& input : plan.inputs) input.store(run);
  }
  ZonedJoin join(plan, tuning, run);
  join.write(output);
  return join.tallies();
}

}  // namespace skytune
