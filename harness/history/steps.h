#pragma once

#include <cstddef>
#include <vector>

namespace skytune {

/// The places at which a positive series moves to a new level: each is the index of the first value
/// there. A level lasts two values or more, so a lone outlier is none, and differs from the last by
/// `least_change` or more (0.025 for 2.5%).
std::vector<std::size_t> find_steps(const std::vector<double>& values, double least_change);

}  // namespace skytune
