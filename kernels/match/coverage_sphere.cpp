#include <atomic>
#include <vector>

#include "kernels/match/search.h"

namespace skytune {
namespace {

using healpix::Cell;

/// 49,152 cells, each 55 arcminutes across: the mask stays in the first-level cache.
constexpr int mask_order = 6;

/// A byte a cell, which any thread may set.
class Mask {
 public:
  explicit Mask(int order) : marks_(healpix::cell_count(order)) {}

  std::size_t size() const { return marks_.size(); }
  bool has(Cell cell) const { return marks_[cell].load(std::memory_order_relaxed); }
  void add(Cell cell) {
    // Reading first keeps the cache line shared between cores.
    if (!has(cell)) marks_[cell].store(true, std::memory_order_relaxed);
  }

 private:
  std::vector<std::atomic<bool>> marks_;
};

Mask widened(const Mask& mask, const healpix::DiscCover& cover, const Execution& execution) {
  Mask wide(cover.order());
  parallel_for(execution, mask.size(), [&](const Block& block) {
    for (Cell cell = block.begin; cell < block.end; ++cell) {
      if (!mask.has(cell)) continue;
      for (const Cell near : cover.cells_near(cell)) wide.add(near);
    }
  });
  return wide;
}

}  // namespace

void sphere_coverage(const Search& search) {
  const healpix::DiscCover cover(search.reach, 0, mask_order);
  const int order = cover.order();

  Mask indexed_cells(order);
  for_each_cell(search, search.indexed, order,
                [&](Row, Cell cell, std::size_t) { indexed_cells.add(cell); });

  const Mask near_indexed = widened(indexed_cells, cover, search.execution);
  Mask probing_cells(order);
  for_each_cell(search, search.probing, order, [&](Row row, Cell cell, std::size_t) {
    if (near_indexed.has(cell)) {
      probing_cells.add(cell);
    } else {
      search.probing.wanted[row] = 0;
    }
  });

  const Mask near_probing = widened(probing_cells, cover, search.execution);
  for_each_cell(search, search.indexed, order, [&](Row row, Cell cell, std::size_t) {
    if (!near_probing.has(cell)) search.indexed.wanted[row] = 0;
  });
}

}  // namespace skytune
