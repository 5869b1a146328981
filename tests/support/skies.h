#pragma once

// Seeded point sets that stress a crossmatch, and the brute-force answer for them.

#include <random>
#include <string>
#include <vector>

#include "kernels/match/crossmatch.h"
#include "kernels/sky/rotation.h"

namespace skytune::test {

struct Points {
  std::vector<double> ra;
  std::vector<double> dec;

  void add(Point point) {
    ra.push_back(point.ra);
    dec.push_back(point.dec);
  }
  Point at(std::size_t row) const { return {.ra = ra[row], .dec = dec[row]}; }
  std::size_t size() const { return ra.size(); }
  Positions positions() const { return {.ra = ra, .dec = dec}; }
};

using Random = std::mt19937_64;

double uniform(Random& random, double low, double high);
Point anywhere(Random& random);
/// Both poles, the RA seam, every corner of the HEALPix faces, and points on their edges.
const std::vector<Point>& awkward_places();
/// Points up to `spread` degrees from `centre`.
Points scatter(Random& random, Point centre, double spread, std::size_t count);

/// Degrees, by Vincenty's formula in long double: nothing in common with the kernels.
long double true_separation(Point first, Point second);

struct ExpectedPair {
  Row row1;
  Row row2;
  long double degrees;
};

/// Every pair within the radius. Separations must not be within rounding of it or of each other,
/// unless they are equal by symmetry.
std::vector<ExpectedPair> brute_force(const Points& table1, const Points& table2, double radius);
/// The definitions of the modes, followed to the letter.
std::vector<ExpectedPair> select(std::vector<ExpectedPair> pairs, Find find,
                                 std::size_t nearest = 1);

}  // namespace skytune::test
