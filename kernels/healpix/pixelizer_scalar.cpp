#include <cmath>

#include "kernels/healpix/pixelizer.h"

namespace skytune::healpix {

void pixelize_scalar(Positions positions, int order, Cell* cells) {
  const double n = std::ldexp(1.0, order);
  // The two pixelizers' coordinates are below 6n, and each is within a few units in the last place.
  const double doubt = 1e-14 * n;
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const double dec = positions.dec[i];
    const double t = positions.ra[i] / 90;
    double down = 0;
    double up = 0;
    if (std::abs(dec) <= cap_latitude) {
      const double z = std::sin(dec * radians_per_degree);
      down = n * (t + 0.5 - 0.75 * z);
      up = n * (t + 0.5 + 0.75 * z);
    } else {
      const double q = std::floor(t);
      const double s = std::sqrt(6.0) * std::sin((90 - std::abs(dec)) / 2 * radians_per_degree);
      const double from_west = n * (q + s * (t - q));
      const double from_east = n * (q + 2 - s * (q + 1 - t));
      down = dec > 0 ? from_west : from_east;
      up = dec > 0 ? from_east : from_west;
    }
    const auto whole_down = static_cast<std::int64_t>(down + doubt);
    const auto whole_up = static_cast<std::int64_t>(up + doubt);
    if (down - static_cast<double>(whole_down) < doubt ||
        up - static_cast<double>(whole_up) < doubt) {
      pixelize_simd(positions.slice(i, 1), order, &cells[i]);
    } else {
      cells[i] = cell_at(order, whole_down, whole_up);
    }
  }
}

}  // namespace skytune::healpix
