#include "jobs/zones/bins.h"

#include <bit>

#include "io/cache/stored_table.h"
#include "io/picked_columns.h"

namespace skytune {

void put_in_bins(Shelf& shelf, const Dealt& dealt, const std::vector<Picked>& parts,
                 std::size_t order) {
  std::vector<PickedColumns> pickers;
  std::vector<std::vector<std::size_t>> everything;
  for (const Picked& part : parts) {
    pickers.emplace_back(part.columns, part.picks);
    everything.emplace_back(part.columns.size());
    std::iota(everything.back().begin(), everything.back().end(), 0);
  }
  for (std::size_t bin = 0; bin + 1 < dealt.starts.size(); ++bin) {
    const std::size_t begin = dealt.starts[bin];
    const std::size_t end = dealt.starts[bin + 1];
    if (begin == end) continue;
    std::vector<Column> cells;
    for (std::size_t i = 0; i < parts.size(); ++i)
      std::ranges::move(pickers[i].gather(everything[i], begin, end), std::back_inserter(cells));
    shelf.put(bin, order, make_table(shelf.schema(), end - begin, std::move(cells)));
  }
}

void send_bins(Shelf& shelf, Team& team, std::size_t work_bytes,
               const std::function<std::size_t(std::size_t bin)>& member_for) {
  shelf.redistribute(team, work_bytes, [&](const Shelf::Label& label) {
    const std::size_t member = member_for(label.first);
    return Shelf::Members{.first = member, .end = member + 1};
  });
}

Table read_batches(Shelf& shelf, std::span<const Shelf::Entry> entries,
                   const Execution& execution) {
  const std::unique_ptr<TableSource> source = table_on(shelf, entries);
  return read_whole(*source, all_columns(*source), {execution});
}

int RowRanges::granule_shift(std::size_t rows) {
  return static_cast<int>(std::bit_width(rows >> 17));
}

RowRanges::RowRanges(std::span<const std::size_t> shares, double most_weight, std::size_t most_rows,
                     const std::function<double(std::size_t granule)>& weight_of)
    : shift_(granule_shift(shares.back())) {
  for (std::size_t member = 0, row = 0; member + 1 < shares.size(); ++member) {
    while (row < shares[member + 1]) {
      double weight = weight_of(row >> shift_);
      do {
        if (row >> shift_ == first_ranges_.size())
          first_ranges_.push_back(static_cast<std::uint32_t>(count()));
        row = std::min(((row >> shift_) + 1) << shift_, shares[member + 1]);
      } while (row < shares[member + 1] && row - starts_.back() < most_rows &&
               (weight += weight_of(row >> shift_)) <= most_weight);
      starts_.push_back(row);
      members_.push_back(member);
    }
  }
}

RowRanges::RowRanges(std::span<const std::size_t> shares, double most_weight, std::size_t most_rows,
                     double row_weight)
    : RowRanges(shares, most_weight, most_rows,
                [weight = std::ldexp(row_weight, granule_shift(shares.back()))](std::size_t) {
                  return weight;
                }) {}

void RowRanges::for_each_own(const Execution& execution,
                             const std::function<void(std::size_t, std::size_t)>& visit) const {
  const auto own = std::ranges::equal_range(members_, Team::current().member());
  const auto first = static_cast<std::size_t>(own.begin() - members_.begin());
  parallel_for(execution.with_blocks_of(1), own.size(),
               [&](const Block& block) { visit(first + block.index, block.worker); });
}

}  // namespace skytune
