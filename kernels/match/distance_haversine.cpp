#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "kernels/match/distance.h"

namespace skytune {
namespace {

double sin_degrees(double degrees) { return std::sin(degrees * radians_per_degree); }

double haversine(double degrees) {
  const double sine = sin_degrees(degrees / 2);
  return sine * sine;
}

double libm_asin_of_root(double h) { return std::asin(std::sqrt(h)); }

template <double (*asin_of_root)(double)>
void score_in_radians(Positions first, Positions second, double* scores) {
  for (std::size_t i = 0; i < first.size(); ++i) {
    const auto [west, east] = std::minmax(first.ra[i], second.ra[i]);
    const double ra_gap = east - west <= 180 ? east - west : (360 - east) + west;
    // As sines of the colatitude, these keep their precision at the poles.
    const double cosines =
        sin_degrees(90 - std::abs(first.dec[i])) * sin_degrees(90 - std::abs(second.dec[i]));
    const double h = haversine(first.dec[i] - second.dec[i]) + cosines * haversine(ra_gap);
    if (h <= 0.5) {
      scores[i] = 2 * asin_of_root(h);
    } else {
      const double from_antipode =
          haversine(first.dec[i] + second.dec[i]) + cosines * haversine(180 - ra_gap);
      scores[i] = std::numbers::pi - 2 * asin_of_root(from_antipode);
    }
  }
}

void already_radians(std::span<double> /*scores*/) {}

}  // namespace

double fast_asin_of_root(double h) {
  // (asin(x) / x - 1) / h at h = x^2, interpolated at 12 Chebyshev nodes. Highest power first.
  constexpr std::array coefficients{
      0.18262100219726562, -0.34705822790662444,  0.338972666611274,   -0.17033120948083993,
      0.07364798741279317, 4.530297549842238e-05, 0.01937158343654724, 0.022188852906457626,
      0.03039166978329179, 0.044642592698137605,  0.07500000279644589, 0.16666666666180377};
  double sum = 0;
  for (const double coefficient : coefficients) sum = sum * h + coefficient;
  return std::sqrt(h) * (1 + h * sum);
}

const Distance libm_distance{.score = score_in_radians<libm_asin_of_root>,
                             .to_radians = already_radians,
                             .relative_error = 1e-14};

const Distance fast_asin_distance{.score = score_in_radians<fast_asin_of_root>,
                                  .to_radians = already_radians,
                                  .relative_error = fast_asin_error};

}  // namespace skytune
