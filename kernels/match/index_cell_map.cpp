#include <map>
#include <unordered_map>
#include <vector>

#include "core/stages.h"
#include "kernels/match/pair_collector.h"
#include "kernels/match/search.h"

namespace skytune {
namespace {

using healpix::Cell;

/// Cells 8 to 16 radii across: a disc touches 1.6 of them on average.
constexpr int cell_slack = 3;

/// Rows of different keys seldom share the result, and cells of one key never do.
Cell keyed(Cell cell, const Side& side, Row row) {
  return cell + side.traits.key(row) * 0x9e3779b97f4a7c15;
}

template <class Map>
void search_cell_map(Map rows_in_cell, const Search& search, PairCollector& collector) {
  const healpix::DiscCover cover(search.reach, cell_slack);
  const Side& indexed = search.indexed;
  {
    const Stage stage("index");
    Buffer<Cell> cells(indexed.size());
    for_each_cell(search, indexed, cover.centre_order(),
                  [&](Row row, Cell centre, std::size_t) { cells[row] = cover.cell_of(centre); });
    for (Row row = 0; row < indexed.size(); ++row) {
      if (indexed.wanted[row] != 0) rows_in_cell[keyed(cells[row], indexed, row)].push_back(row);
    }
  }
  {
    const Stage stage("probe");
    const auto probe = [&](Row row, Cell centre, std::size_t worker) {
      for (const Cell cell : cover.cells_near(centre)) {
        const auto found = rows_in_cell.find(keyed(cell, search.probing, row));
        if (found == rows_in_cell.end()) continue;
        for (const Row other : found->second) {
          collector.inlet(worker).offer(other, indexed.point(other), row,
                                        search.probing.point(row));
        }
      }
    };
    for_each_cell(search, search.probing, cover.centre_order(), probe);
  }
  const Stage freeing_counts_too("index");
  rows_in_cell.clear();
}

}  // namespace

void tree_index(const Search& search, PairCollector& collector) {
  search_cell_map(std::map<Cell, std::vector<Row>>(), search, collector);
}

void hash_index(const Search& search, PairCollector& collector) {
  search_cell_map(std::unordered_map<Cell, std::vector<Row>>(search.indexed.size()), search,
                  collector);
}

}  // namespace skytune
