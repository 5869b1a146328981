#include "kernels/match/groups.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "tests/support/match_variants.h"

namespace skytune::test {
namespace {

template <class T>
std::vector<T> listed(const Buffer<T>& buffer) {
  return {buffer.begin(), buffer.end()};
}

TEST(PairGroups, FollowChainsOfSharedRows) {
  const Points first{{0, 50, 2, 80, 90}, {0, 0, 0, 0, 0}};
  const Points second{{1, 50, 3, 80, 80.1, 90}, {0, 0, 0, 0, 0, 0}};
  const Matches matches =
      crossmatch(first.positions(), second.positions(), {.radius = 1.1, .find = Find::all});
  const Groups groups = group_pairs(matches, first.size(), second.size(), {.block_rows = 2});
  EXPECT_EQ(listed(groups.ids), (std::vector{1, 0, 1, 1, 2, 2, 0}));
  EXPECT_EQ(listed(groups.sizes), (std::vector<std::int64_t>{3, 0, 3, 3, 2, 2, 0}));
}

/// Spreads the lowest row number along the pairs until nothing changes.
std::vector<std::int32_t> expected_ids(const Points& points, double radius) {
  std::vector<Row> lowest(points.size());
  std::iota(lowest.begin(), lowest.end(), 0);
  const std::vector<ExpectedPair> pairs = brute_force(points, points, radius);
  for (std::vector<Row> before; before != lowest;) {
    before = lowest;
    for (const ExpectedPair& pair : pairs)
      lowest[pair.row1] = std::min(lowest[pair.row1], lowest[pair.row2]);
  }
  std::map<Row, std::int32_t> numbers;
  std::vector<std::int32_t> ids;
  ids.reserve(lowest.size());
  for (const Row row : lowest)
    ids.push_back(std::ranges::count(lowest, row) == 1
                      ? 0
                      : numbers.emplace(row, numbers.size() + 1).first->second);
  return ids;
}

TEST(Friends, EqualBruteForceInEveryVariant) {
  Random random(1);
  for (const Point centre : {Point{0, 90}, Point{0, -20}}) {
    Points points = scatter(random, centre, 1, 300);
    points.add({NAN, 0});
    for (int i = 0; i < 150; ++i) points.add(points.at(i % 2 == 0 ? 5 : random() % 300));
    const std::vector<std::int32_t> expected = expected_ids(points, 0.07);
    for (const KnobValues& variant : variants()) {
      const Friends friends =
          find_friends(points.positions(), {.radius = 0.07},
                       match_knobs().tuning(with_random_execution(variant, random)));
      ASSERT_EQ(listed(friends.groups.ids), expected) << label_of(variant);
      ASSERT_EQ(friends.groups.sizes[5], std::ranges::count(expected, expected[5]));
      ASSERT_EQ(std::ranges::count(friends.leads, 1),
                std::ranges::count(expected, 0) + std::ranges::max(expected));
    }
  }
}

TEST(Friends, APileOfMoreRowsThanCouldBePairedIsOneGroup) {
  constexpr std::int64_t rows = 400'000;
  Points points{std::vector(rows, 1.0), std::vector(rows, 2.0)};
  points.add({1, 2 + arcsec / 2});
  points.add({1, 3});
  const Groups groups = find_friends(points.positions(), {.radius = arcsec}).groups;
  EXPECT_EQ(std::ranges::count(groups.sizes, rows + 1), rows + 1);
  EXPECT_EQ(groups.count, 1);
}

}  // namespace
}  // namespace skytune::test
