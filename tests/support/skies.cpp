#include "tests/support/skies.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace skytune::test {

double uniform(Random& random, double low, double high) {
  return std::uniform_real_distribution(low, high)(random);
}

Point anywhere(Random& random) {
  return {.ra = uniform(random, 0, 360),
          .dec = std::asin(uniform(random, -1, 1)) / radians_per_degree};
}

const std::vector<Point>& awkward_places() {
  static const std::vector<Point> places = [] {
    std::vector<Point> all{{0, 90}, {0, -90}};
    for (int ra = 0; ra < 360; ra += 45) {
      for (const double dec : {0.0, healpix::cap_latitude, -healpix::cap_latitude, 70.0, -89.9})
        all.push_back({1.0 * ra, dec});
    }
    return all;
  }();
  return places;
}

Points scatter(Random& random, Point centre, double spread, std::size_t count) {
  Points points;
  while (points.size() < count) {
    const double distance = std::min(spread, 180.0) * std::sqrt(uniform(random, 0, 1));
    points.add(move_on_sphere(centre, distance, uniform(random, 0, 360)));
  }
  return points;
}

long double true_separation(Point first, Point second) {
  constexpr long double to_radians = std::numbers::pi_v<long double> / 180;
  const long double gap =
      std::remainder(static_cast<long double>(first.ra) - second.ra, 360.0L) * to_radians;
  const long double sin1 = std::sin(first.dec * to_radians);
  const long double sin2 = std::sin(second.dec * to_radians);
  const long double cos1 = std::sin((90.0L - std::abs(first.dec)) * to_radians);
  const long double cos2 = std::sin((90.0L - std::abs(second.dec)) * to_radians);
  const long double across =
      std::hypot(cos2 * std::sin(gap), cos1 * sin2 - sin1 * cos2 * std::cos(gap));
  return std::atan2(across, sin1 * sin2 + cos1 * cos2 * std::cos(gap)) / to_radians;
}

std::vector<ExpectedPair> brute_force(const Points& table1, const Points& table2, double radius) {
  const auto is_valid = [](Point point) {
    return std::isfinite(point.ra) && point.dec >= -90 && point.dec <= 90;
  };
  std::vector<ExpectedPair> pairs;
  for (Row row1 = 0; row1 < table1.size(); ++row1) {
    for (Row row2 = 0; row2 < table2.size(); ++row2) {
      if (std::abs(table1.dec[row1] - table2.dec[row2]) > 1.001 * radius) continue;
      if (!is_valid(table1.at(row1)) || !is_valid(table2.at(row2))) continue;
      const long double degrees = true_separation(table1.at(row1), table2.at(row2));
      if (degrees <= radius) pairs.push_back({row1, row2, degrees});
    }
  }
  return pairs;
}

std::vector<ExpectedPair> select(std::vector<ExpectedPair> pairs, Find find, std::size_t nearest) {
  std::ranges::stable_sort(pairs, {}, &ExpectedPair::degrees);
  std::map<Row, std::size_t> nearer_to_1;
  std::map<Row, std::size_t> nearer_to_2;
  std::set<Row> used1;
  std::set<Row> used2;
  std::vector<ExpectedPair> kept;
  for (const ExpectedPair& pair : pairs) {
    const bool best1 = nearer_to_1[pair.row1]++ < nearest;
    const bool best2 = nearer_to_2[pair.row2]++ < nearest;
    const bool unused = !used1.contains(pair.row1) && !used2.contains(pair.row2);
    if (find == Find::all || (find == Find::best1 && best1) || (find == Find::best2 && best2) ||
        (find == Find::mutual && best1 && best2) || (find == Find::best && unused)) {
      kept.push_back(pair);
      used1.insert(pair.row1);
      used2.insert(pair.row2);
    }
  }
  std::ranges::sort(kept, {},
                    [](const ExpectedPair& pair) { return std::pair(pair.row1, pair.row2); });
  return kept;
}

}  // namespace skytune::test
