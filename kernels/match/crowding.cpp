#include "kernels/match/crowding.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <vector>

namespace skytune {
namespace {

constexpr double square_degrees = 41252.96;

/// Of the sphere.
double area_of_disc(double radius) {
  return std::pow(std::sin(std::min(radius, 180.0) * radians_per_degree / 2), 2);
}

double area_of_level(std::size_t level) {
  return level == 0 ? 1 : std::ldexp(1.0 / 3, -2 * static_cast<int>(level));
}

/// The key, above the cell at order 29 and a bit for the side.
using Drawn = hwy::uint128_t;

struct Sample {
  std::vector<Drawn> rows;
  /// The first two moments of the errors, each capped at the problem's radius.
  double mean_error = 0;
  double mean_square_error = 0;
};

/// One row at random from each of equal stretches, so that a sorted table is sampled evenly.
Sample draw(const Pairing& pairing, const Side& side, std::uint64_t number, double wanted) {
  const auto size = static_cast<double>(side.size());
  const auto draws =
      static_cast<std::size_t>(std::min(size, wanted * size / static_cast<double>(side.count)));
  const Execution execution = pairing.tuning.with_blocks_of(4096);
  std::vector<Sample> parts(block_count(execution, draws));
  parallel_for(execution, draws, [&](const Block& block) {
    std::vector<std::size_t> rows;
    for (std::size_t i = block.begin; i < block.end; ++i) {
      const std::size_t begin = i * side.size() / draws;
      std::uint64_t random = (2 * i + number + 1) * 0x9e3779b97f4a7c15;
      random = ((random ^ (random >> 32)) * 0xd6e8feb86659fd93) >> 32;
      const std::size_t row = begin + ((random * ((i + 1) * side.size() / draws - begin)) >> 32);
      if (side.wanted[row] != 0) rows.push_back(row);
    }
    std::vector<double> ra(rows.size());
    std::vector<double> dec(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      ra[i] = side.positions.ra[rows[i]];
      dec[i] = side.positions.dec[rows[i]];
    }
    std::vector<healpix::Cell> cells(rows.size());
    healpix::pixelize_simd({.ra = ra, .dec = dec}, healpix::deepest_order, cells.data());
    Sample& part = parts[block.index];
    for (std::size_t i = 0; i < rows.size(); ++i) {
      part.rows.push_back({.lo = 2 * cells[i] + number, .hi = side.traits.key(rows[i])});
      const double error = std::min(side.traits.error(rows[i]), pairing.problem.radius);
      part.mean_error += error;
      part.mean_square_error += error * error;
    }
  });
  Sample whole;
  for (const Sample& part : parts) {
    whole.rows.insert(whole.rows.end(), part.rows.begin(), part.rows.end());
    whole.mean_error += part.mean_error;
    whole.mean_square_error += part.mean_square_error;
  }
  whole.mean_error /= std::max(static_cast<double>(whole.rows.size()), 1.0);
  whole.mean_square_error /= std::max(static_cast<double>(whole.rows.size()), 1.0);
  return whole;
}

/// How many levels two rows share: none if their keys differ, 1 for the sphere alone.
std::size_t levels_shared(const Drawn& first, const Drawn& second) {
  if (first.hi != second.hi) return 0;
  const auto differing_orders =
      (static_cast<std::size_t>(std::bit_width((first.lo ^ second.lo) >> 1)) + 1) / 2;
  return 31 - std::min<std::size_t>(differing_orders, 30);
}

}  // namespace

Crowding::Crowding(const Pairing& pairing)
    : all_pairs_(static_cast<double>(pairing.side1.count) *
                 static_cast<double>(pairing.side2.count)),
      least_radius_(pairing.problem.min_radius) {
  if (all_pairs_ == 0) return;
  // So that the sample has 128 pairs where the sides have as many pairs as rows.
  const double product =
      128 * all_pairs_ / static_cast<double>(pairing.side1.count + pairing.side2.count);
  const auto wanted_beside = [&](const Side& other) {
    return std::max({2048.0, std::sqrt(product), product / static_cast<double>(other.count)});
  };
  Sample first = draw(pairing, pairing.side1, 0, wanted_beside(pairing.side2));
  const Sample second = draw(pairing, pairing.side2, 1, wanted_beside(pairing.side1));
  sampled_pairs_ = std::max(static_cast<double>(first.rows.size() * second.rows.size()), 1.0);
  const double cross =
      pairing.problem.error_sum == ErrorSum::linear ? 2 * first.mean_error * second.mean_error : 0;
  usual_radius_ =
      pairing.limit_for(std::sqrt(first.mean_square_error + second.mean_square_error + cross), 0);

  std::vector<Drawn>& rows = first.rows;
  rows.insert(rows.end(), second.rows.begin(), second.rows.end());
  hwy::VQSort(rows.data(), rows.size(), hwy::SortAscending());
  // The cells that hold the latest row and an earlier one, outermost first. When one closes, it has
  // been the same set of rows at every level down from its parent's.
  struct Cell {
    std::size_t levels = 0;
    std::array<double, 2> counts{};
  };
  std::vector<Cell> open(1);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::size_t shared = i + 1 < rows.size() ? levels_shared(rows[i], rows[i + 1]) : 0;
    std::array<double, 2> counts{};
    counts[rows[i].lo & 1] = 1;
    while (open.back().levels > shared) {
      const Cell cell = open.back();
      open.pop_back();
      counts = {counts[0] + cell.counts[0], counts[1] + cell.counts[1]};
      for (std::size_t level = std::max(open.back().levels, shared); level < cell.levels; ++level)
        shares_[level] += counts[0] * counts[1];
    }
    if (open.back().levels < shared) open.push_back({.levels = shared});
    open.back().counts = {counts[0] + open.back().counts[0], counts[1] + open.back().counts[1]};
  }
  for (double& share : shares_) share /= sampled_pairs_;
}

double Crowding::share_within(double radius) const {
  const double area = area_of_disc(radius);
  for (std::size_t level = 1; level < levels; ++level) {
    const double smaller = area_of_level(level);
    if (area >= smaller)
      return std::lerp(shares_[level], shares_[level - 1],
                       (area - smaller) / (area_of_level(level - 1) - smaller));
  }
  return shares_.back();
}

double Crowding::radius_for(double pairs) const {
  double radius = 180;
  while (radius > 1e-8 && pairs_within(radius) > pairs) radius *= 0.9;
  return radius;
}

double Crowding::density(double rows, double radius) const {
  // Wide enough that a row's own counterpart is a small part of its neighbours.
  const double around = 16 * radius;
  return std::max(rows, 1.0) / square_degrees *
         std::max(share_within(around) / area_of_disc(around + 1e-7), 1.0);
}

double Crowding::chance_pairs(double related) const {
  if (all_pairs_ == 0) return 0;
  const double area = std::max(area_of_disc(usual_radius_) - area_of_disc(least_radius_), 0.0);
  // The smallest cells that are well wider than the disc, and hold enough pairs to count on.
  const double enough = std::min(400 / sampled_pairs_, 0.05 * shares_[0]);
  for (std::size_t level = levels - 1; level > 0; --level) {
    const double unrelated = shares_[level] - related / all_pairs_;
    if (area_of_level(level) >= 16 * area && unrelated >= enough)
      return all_pairs_ * unrelated * area / area_of_level(level);
  }
  return all_pairs_ * shares_[0] * area;
}

}  // namespace skytune
