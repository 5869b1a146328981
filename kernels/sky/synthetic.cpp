#include "kernels/sky/synthetic.h"

#include <bit>
#include <cmath>

#include "kernels/mix.h"
#include "kernels/sky/positions.h"

namespace skytune {
namespace {

enum class Purpose : std::uint64_t { source = 1, offset, clump, first_order, second_order };

std::uint64_t key_for(std::uint64_t seed, Purpose purpose) {
  return mixed(mixed(seed) + static_cast<std::uint64_t>(purpose));
}

/// The place of `index` in a random order of [0, count): a Feistel network, applied again until
/// it lands in range.
std::uint64_t shuffled(std::uint64_t index, std::uint64_t count, std::uint64_t key) {
  const int half_bits = (static_cast<int>(std::bit_width(count)) + 1) / 2;
  const std::uint64_t half_mask = (std::uint64_t{1} << half_bits) - 1;
  do {
    for (std::uint64_t round = 0; round < 4; ++round) {
      const std::uint64_t low = index & half_mask;
      const std::uint64_t high = (index >> half_bits) ^ mixed(key + (low << 2) + round);
      index = (low << half_bits) | (high & half_mask);
    }
  } while (index >= count);
  return index;
}

}  // namespace

/// Our own draws, since the standard library's distributions differ between its implementations.
class SyntheticSky::Random {
 public:
  Random(std::uint64_t seed, Purpose purpose, std::uint64_t item)
      : state_(mixed(key_for(seed, purpose) ^ item)) {}

  /// In (0, 1).
  double uniform() {
    return (static_cast<double>(mixed(state_ += 0x9e3779b97f4a7c15) >> 12) + 0.5) * 0x1p-52;
  }
  double exponential() { return -std::log(uniform()); }
  /// Symmetric about 0, with exponential tails of unit scale.
  double laplace() {
    const double size = exponential();
    return uniform() < 0.5 ? size : -size;
  }
  Point anywhere() {
    return {.ra = 360 * uniform(), .dec = std::asin(2 * uniform() - 1) / radians_per_degree};
  }
  /// Even over the disc of `radius` degrees.
  Point within(Point centre, double radius) {
    const double half_chord = std::sqrt(uniform()) * std::sin(radius * radians_per_degree / 2);
    return move_on_sphere(centre, 2 * std::asin(half_chord) / radians_per_degree, 360 * uniform());
  }
  /// Gaussian, with `sigma` degrees on each axis.
  Point around(Point centre, double sigma) {
    const double distance = sigma * std::sqrt(2 * exponential());
    return move_on_sphere(centre, distance, 360 * uniform());
  }

 private:
  std::uint64_t state_;
};

SyntheticSky::SyntheticSky(const SyntheticProblem& problem) : problem_(problem) {
  for (std::uint64_t clump = 0; clump < 200; ++clump) {
    clump_centres_.push_back(Random(problem.seed, Purpose::clump, clump).anywhere());
  }
}

/// Shares and sizes are chosen to look like Gaia's source counts; they are not a fit.
Point SyntheticSky::draw_from_galaxy(Random& random) const {
  const double part = random.uniform();
  if (part < 0.015) return random.around({.ra = 80.89, .dec = -69.76}, 1.8);          // Large Cloud
  if (part < 0.020) return random.around({.ra = 13.19, .dec = -72.83}, 0.9);          // Small Cloud
  if (part < 0.120) return random.anywhere();                                         // Halo
  if (part < 0.320) return from_galactic_(random.around({.ra = 0, .dec = 0}, 7));     // Bulge
  return from_galactic_({.ra = 60 * random.laplace(), .dec = 7 * random.laplace()});  // Disc
}

Point SyntheticSky::draw_position(Random& random) const {
  switch (problem_.sky) {
    case SkyKind::galaxy:
      return draw_from_galaxy(random);
    case SkyKind::clumps: {
      if (random.uniform() < 0.1) return random.anywhere();
      const double clump = random.uniform() * static_cast<double>(clump_centres_.size());
      return random.around(clump_centres_[static_cast<std::size_t>(clump)], 0.05);
    }
    case SkyKind::field:
      return random.within({.ra = 150, .dec = 2}, 1);
    case SkyKind::uniform:
      break;
  }
  return random.anywhere();
}

Source SyntheticSky::source(std::uint64_t row) const {
  Random random(problem_.seed, Purpose::source, row);
  const Point position = draw_position(random);
  const double above_limit = 1.5 * random.exponential();  // Magnitudes.
  return {.id = static_cast<std::int64_t>(row + 1),
          .position = position,
          .magnitude = static_cast<float>(21 - above_limit),
          .error_arcsec = static_cast<float>(0.01 + 0.2 * std::exp(-above_limit))};
}

std::uint64_t SyntheticSky::counterparts() const {
  return static_cast<std::uint64_t>(
      std::round(problem_.matched_fraction * static_cast<double>(problem_.rows)));
}

Source SyntheticSky::partner(std::uint64_t row) const {
  const std::uint64_t rows = problem_.rows;
  const std::uint64_t rank = shuffled(row, rows, key_for(problem_.seed, Purpose::first_order));
  if (rank >= counterparts()) return source(rows + rank - counterparts());

  Source seen = source(shuffled(rank, rows, key_for(problem_.seed, Purpose::second_order)));
  Random random(problem_.seed, Purpose::offset, row);
  seen.position = random.within(seen.position, problem_.largest_offset);
  seen.magnitude += static_cast<float>(0.1 * random.laplace());
  return seen;
}

}  // namespace skytune
