#include "jobs/zones/zone_groups.h"

#include <algorithm>
#include <bit>

namespace skytune {

ZoneGroups::ZoneGroups(std::size_t rows) : charge_(rows / 16 * 3), is_root_(rows / 64 + 1) {}

ZoneGroups::Labels ZoneGroups::add(const Groups& found, std::span<const Row> rows,
                                   std::span<const Link> links,
                                   const std::function<bool(std::size_t item)>& is_foreign) {
  struct Own {
    Row root = UINT32_MAX;
    bool reaches_border = false;
    std::int64_t size = 0;
  };
  const MemoryCharge for_own(found.count * sizeof(Own));
  std::vector<Own> own(found.count + 1);
  const auto own_of = [&](std::size_t item) -> Own& {
    return own[static_cast<std::size_t>(found.ids[item])];
  };
  Labels labels{.roots = Buffer<Row>(rows.size()), .sizes = Buffer<std::int64_t>(rows.size())};
  for (std::size_t item = 0; item < rows.size(); ++item) {
    labels.roots[item] = rows[item];
    labels.sizes[item] = 1;
    if (found.ids[item] == 0) continue;
    Own& group = own_of(item);
    labels.roots[item] = group.root = std::min(group.root, rows[item]);
    group.size += is_foreign(item) ? 0 : 1;
  }

  charge_.add(2 * links.size() * sizeof(Edge));
  for (const Link& link : links) {
    const bool is_alone = found.ids[link.item] == 0;
    own_of(link.item).reaches_border = true;
    edges_.push_back(
        {.root = labels.roots[link.item],
         .other = Node{link.table} << 32 | link.row,
         .size = std::exchange(is_alone ? labels.sizes[link.item] : own_of(link.item).size, 0)});
  }
  for (std::size_t item = 0; item < rows.size(); ++item) {
    if (found.ids[item] != 0) labels.sizes[item] = own_of(item).size;
  }
  for (const Own& group : std::span(own).subspan(1)) {
    if (!group.reaches_border) mark_root(group.root);
  }
  return labels;
}

std::size_t ZoneGroups::place_of(Node node) const {
  return static_cast<std::size_t>(std::ranges::lower_bound(joined_, node, {}, &Joined::node) -
                                  joined_.begin());
}

void ZoneGroups::finish(Team& team) {
  team.combine(Team::Combine::bit_or, is_root_);
  const MemoryCharge for_all(team.sum(edges_.size()) * 2 * (sizeof(Edge) + sizeof(Joined)));
  const std::vector<Edge> edges = team.gathered(std::exchange(edges_, {}));
  joined_.reserve(2 * edges.size());
  for (const Edge& edge : edges)
    joined_.insert(joined_.end(), {{.node = edge.root}, {.node = edge.other}});
  std::ranges::sort(joined_, {}, &Joined::node);
  joined_.erase(std::ranges::unique(joined_, {}, &Joined::node).begin(), joined_.end());
  for (std::size_t place = 0; place < joined_.size(); ++place) joined_[place].parent = place;

  const auto root_of = [&](Node node) {
    std::size_t place = place_of(node);
    while (joined_[place].parent != place)
      place = joined_[place].parent = joined_[joined_[place].parent].parent;
    return place;
  };
  for (const Edge& edge : edges) {
    const auto [low, high] = std::minmax({root_of(edge.root), root_of(edge.other)});
    joined_[high].parent = low;
    joined_[low].size += edge.size + (low == high ? 0 : std::exchange(joined_[high].size, 0));
  }
  // A parent comes before its children.
  for (Joined& each : joined_) {
    each.parent = joined_[each.parent].parent;
    if (each.size > 1) mark_root(each.node);
  }
  roots_before_ = {0};
  roots_before_.reserve(is_root_.size() + 1);
  for (const std::uint64_t word : is_root_)
    roots_before_.push_back(roots_before_.back() + static_cast<std::uint32_t>(std::popcount(word)));
}

ZoneGroups::Group ZoneGroups::look_up(Row root, std::int64_t size) const {
  if (size == 0) {
    const Joined& whole = joined_[joined_[place_of(root)].parent];
    root = static_cast<Row>(whole.node);
    size = whole.size;
  }
  if (size == 1) return {.root = root};
  const std::uint64_t up_to_root = is_root_[root / 64] << (63 - root % 64);
  return {.root = root,
          .id = static_cast<std::int32_t>(roots_before_[root / 64]) + std::popcount(up_to_root),
          .size = size};
}

}  // namespace skytune
