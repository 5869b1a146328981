#pragma once

#include <vector>

namespace skytune {

/// NaN if there are no values. NaNs among them are ignored.
double median(std::vector<double> values);

/// The quantile of Student's t that has the tail of the normal quantile `z`.
/// Within 2% for z up to 2.6 and 4 or more degrees of freedom.
double student_t(double z, double degrees_of_freedom);

/// The normal quantile of a two-sided 95% interval.
inline constexpr double z95 = 1.959964;

}  // namespace skytune
