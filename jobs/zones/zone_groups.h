#pragma once

#include <functional>
#include <vector>

#include "core/memory_cap.h"
#include "core/team.h"
#include "kernels/match/groups.h"

namespace skytune {

/// Joins the groups that zones have found, across their borders, and numbers them as a search of
/// the whole sky would. A group's root is its lowest row of table 1.
class ZoneGroups {
 public:
  /// It takes a bit and a half for each of table 1's `rows`.
  explicit ZoneGroups(std::size_t rows);

  /// An item has a row that another zone holds too.
  struct Link {
    std::size_t item;
    std::size_t table;
    Row row;
  };
  /// What to keep with each item until look_up().
  struct Labels {
    Buffer<Row> roots;
    /// 0 if its group reaches a border.
    Buffer<std::int64_t> sizes;
  };
  /// `rows` has each item's row of table 1. An item counts unless `is_foreign`.
  Labels add(const Groups& found, std::span<const Row> rows, std::span<const Link> links,
             const std::function<bool(std::size_t item)>& is_foreign);

  /// The whole team calls it, after its last zone.
  void finish(Team& team);
  std::size_t count() const { return roots_before_.back(); }

  /// Of one item. Both numbers are 0 if it is alone.
  struct Group {
    Row root;
    std::int32_t id;
    std::int64_t size;
  };
  Group look_up(Row root, std::int64_t size) const;

 private:
  /// A row of table 1, or 2^32 more than one of table 2.
  using Node = std::uint64_t;
  struct Edge {
    Node root;
    Node other;
    /// Items to add to the group.
    std::int64_t size;
  };
  struct Joined {
    Node node;
    /// Its place among the nodes.
    std::size_t parent;
    std::int64_t size;
  };

  void mark_root(Node row) { is_root_[row / 64] |= std::uint64_t{1} << (row % 64); }
  std::size_t place_of(Node node) const;

  MemoryCharge charge_;
  std::vector<std::uint64_t> is_root_;
  /// For each word of `is_root_`, and then in all.
  std::vector<std::uint32_t> roots_before_;
  std::vector<Edge> edges_;
  /// In the order of their nodes.
  std::vector<Joined> joined_;
};

}  // namespace skytune
