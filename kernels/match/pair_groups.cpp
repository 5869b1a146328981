#include "kernels/match/pair_groups.h"

#include <algorithm>
#include <ranges>
#include <vector>

#include "kernels/match/row_set.h"

namespace skytune {
namespace {

/// Union-find in which each set's root is its lowest member.
class Forest {
 public:
  Row size() const { return static_cast<Row>(parents_.size()); }
  void grow() { parents_.push_back(size()); }
  Row root(Row node) {
    while (parents_[node] != node) node = parents_[node] = parents_[parents_[node]];
    return node;
  }
  void unite(Row first, Row second) {
    const auto [low, high] = std::minmax({root(first), root(second)});
    parents_[high] = low;
  }

 private:
  std::vector<Row> parents_;
};

}  // namespace

PairGroups group_pairs(const Matches& matches, std::size_t table2_rows,
                       const Execution& execution) {
  const std::size_t count = matches.size();
  const RowSet shared2 = RowSet::repeated(table2_rows, count, execution,
                                          [&](std::size_t i) { return matches.rows2[i]; });
  const auto continues_row1 = [&](std::size_t i) {
    return i > 0 && i < count && matches.rows1[i] == matches.rows1[i - 1];
  };
  PairGroups groups{.ids = Buffer<std::int32_t>(count), .sizes = Buffer<std::int64_t>(count)};
  std::vector<std::vector<std::size_t>> linked(block_count(execution, count));
  parallel_for(execution, count, [&](const Block& block) {
    for (std::size_t i = block.begin; i < block.end; ++i) {
      groups.ids[i] = 0;
      groups.sizes[i] = 0;
      if (continues_row1(i) || continues_row1(i + 1) || shared2.has(matches.rows2[i])) {
        linked[block.index].push_back(i);
      }
    }
  });

  // A node for each row of table 1 with a linked pair. Until the end, `sizes` holds a pair's node.
  Forest forest;
  RowSet seen2(table2_rows);
  Buffer<Row> first_node_of_row2(table2_rows);
  for (const std::size_t i : linked | std::views::join) {
    if (!continues_row1(i)) forest.grow();
    const Row node = forest.size() - 1;
    const Row row2 = matches.rows2[i];
    groups.sizes[i] = node;
    if (!seen2.has(row2)) first_node_of_row2[row2] = node;
    seen2.add(row2);
    forest.unite(node, first_node_of_row2[row2]);
  }

  std::vector<std::int32_t> id_of_node(forest.size());
  std::int32_t last_id = 0;
  for (Row node = 0; node < forest.size(); ++node) {
    const Row root = forest.root(node);
    id_of_node[node] = root == node ? ++last_id : id_of_node[root];
  }
  std::vector<std::int64_t> size_of_id(static_cast<std::size_t>(last_id) + 1);
  for (const std::size_t i : linked | std::views::join) {
    groups.ids[i] = id_of_node[static_cast<std::size_t>(groups.sizes[i])];
    ++size_of_id[static_cast<std::size_t>(groups.ids[i])];
  }
  for (const std::size_t i : linked | std::views::join) {
    groups.sizes[i] = size_of_id[static_cast<std::size_t>(groups.ids[i])];
  }
  return groups;
}

}  // namespace skytune
