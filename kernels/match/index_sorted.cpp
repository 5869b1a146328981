#include <algorithm>
#include <bit>

#include "core/stages.h"
#include "kernels/match/grid.h"
#include "kernels/match/tag_table.h"

namespace skytune {
namespace {

/// Listings to a partition, to within a factor of two: its entries and table take about 600 kB.
constexpr std::size_t partition_rows = 16384;
/// With more, dealing rows out costs more than their smaller size saves.
constexpr std::size_t most_partitions = 4096;
/// An indexed table up to this long stays in the last-level cache without being partitioned.
constexpr std::size_t unpartitioned_rows = 65536;
/// A block's listings must be countable in 32 bits, and gain nothing from being longer.
constexpr std::size_t longest_block = std::size_t{1} << 24;

Partitioned<Entry> partition(const Search& search, const Grid& grid, const Side& side, ListIn cells,
                             std::size_t partitions) {
  Partitioned<Entry> entries(partitions, search.execution);
  const Execution execution = search.execution.with_blocks_of(
      std::clamp(search.execution.block_rows, entries.least_batch(), longest_block));
  PerWorker<Listings> scratch(execution);
  parallel_for(execution, side.size(), [&](const Block& block) {
    Listings& listings = scratch[block.worker];
    list_rows(grid, side, block, cells, static_cast<std::uint32_t>(partitions - 1), listings);
    entries.add(
        block.worker, listings.size,
        [spare_hashes = listings.spare_hashes.data()](std::size_t i) { return spare_hashes[i]; },
        [ra = side.positions.ra.data(), dec = side.positions.dec.data(),
         rows = listings.rows.data(), tags = listings.tags.data()](std::size_t i) {
          return Entry{.point = {ra[rows[i]], dec[rows[i]]}, .row = rows[i], .tag = tags[i]};
        });
  });
  return entries;
}

/// With one partition, the probing table streams past a table that all workers share.
void probe_unpartitioned(const Search& search, const Grid& grid, const Partitioned<Entry>& indexed,
                         PairCollector& collector) {
  const Stage stage("probe");
  TagTable table;
  table.fill(indexed.runs(0));
  // Beside a short table, most probing rows are in cells that hold nothing.
  std::vector<std::uint8_t> is_occupied(std::size_t{1} << 16);
  indexed.runs(0)([&](const Entry& entry) { is_occupied[entry.tag >> 16] = 1; });
  const Execution execution =
      search.execution.with_blocks_of(std::min(search.execution.block_rows, longest_block));
  PerWorker<Listings> all_listings(execution);
  PerWorker<Buffer<Entry>> all_entries(execution);
  parallel_for(execution, search.probing.size(), [&](const Block& block) {
    Listings& listings = all_listings[block.worker];
    Buffer<Entry>& entries = all_entries[block.worker];
    list_rows(grid, search.probing, block, ListIn::own_cell, 0, listings);
    Row* const rows = listings.rows.data();
    std::uint32_t* const tags = listings.tags.data();
    std::size_t count = 0;
    for (std::size_t i = 0, size = listings.size; i < size; ++i) {
      const std::uint32_t tag = tags[i];
      rows[count] = rows[i];
      tags[count] = tag;
      count += is_occupied[tag >> 16];
    }
    entries.make_room(count);
    for (std::size_t i = 0; i < count; ++i)
      entries[i] = {.point = search.probing.point(rows[i]), .row = rows[i], .tag = tags[i]};
    table.probe({entries.data(), count}, grid.tag_window(), collector.inlet(block.worker));
  });
}

void probe_partitions(const Search& search, const Grid& grid, const Partitioned<Entry>& indexed,
                      PairCollector& collector) {
  Partitioned<Entry> probing = [&] {
    const Stage stage("index");
    return partition(search, grid, search.probing, ListIn::own_cell, indexed.partitions());
  }();
  const Stage stage("probe");
  PerWorker<TagTable> tables(search.execution);
  parallel_for(search.execution.with_blocks_of(1), indexed.partitions(), [&](const Block& block) {
    TagTable& table = tables[block.worker];
    table.fill(indexed.runs(block.index));
    probing.runs(block.index).for_each_run([&](std::span<const Entry> run) {
      table.probe(run, grid.tag_window(), collector.inlet(block.worker));
    });
  });
}

}  // namespace

void sorted_index(const Search& search, PairCollector& collector) {
  const std::size_t rows = search.indexed.count;
  // Beside a longer table, smaller cells pay: its rows then find fewer to scan, or none.
  const auto as_if = static_cast<double>(
      std::clamp(search.probing.count, rows, std::max(2 * rows, unpartitioned_rows)));
  const Grid grid(search.reach, search.density * as_if / static_cast<double>(rows));
  const auto listings =
      static_cast<std::size_t>(static_cast<double>(rows) * grid.listings_per_row());
  const std::size_t partitions =
      rows <= unpartitioned_rows
          ? 1
          : std::min(
                std::bit_ceil(std::max(listings / partition_rows, 4 * search.execution.workers())),
                most_partitions);
  const Partitioned<Entry> indexed = [&] {
    const Stage stage("index");
    return partition(search, grid, search.indexed, ListIn::cells_in_reach, partitions);
  }();
  (partitions == 1 ? probe_unpartitioned : probe_partitions)(search, grid, indexed, collector);
}

}  // namespace skytune
