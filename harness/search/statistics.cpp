#include "harness/search/statistics.h"

#include <algorithm>
#include <cmath>

namespace skytune {

double median(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return NAN;
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double student_t(double z, double degrees_of_freedom) {
  // The Cornish-Fisher expansion: Abramowitz and Stegun, formula 26.7.5.
  const double x = z * z;
  const double first = (x + 1) / 4;
  const double second = ((5 * x + 16) * x + 3) / 96;
  const double third = (((3 * x + 19) * x + 17) * x - 15) / 384;
  const double n = degrees_of_freedom;
  return z * (1 + (first + (second + third / n) / n) / n);
}

}  // namespace skytune
