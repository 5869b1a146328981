#include "kernels/quantile_search.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "kernels/quantile.h"

namespace skytune {
namespace {

constexpr std::uint64_t sign = std::uint64_t{1} << 63;

std::uint64_t in_order(double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value);
  return bits ^ ((0 - (bits >> 63)) | sign);
}

double from_order(std::uint64_t bits) {
  return std::bit_cast<double>(bits >= sign ? bits ^ sign : ~bits);
}

}  // namespace

QuantileSearch::QuantileSearch(std::vector<double> fractions, int digit_bits)
    : fractions_(std::move(fractions)), digit_bits_(digit_bits) {}

void QuantileSearch::count(std::span<const double> values, std::size_t stride,
                           std::uint64_t* counts) const {
  const int digit_bits = digit_bits_;
  const int unread_bits = 64 - known_bits_ - digit_bits;
  const std::span prefixes = prefixes_;
  for (std::size_t i = 0; i < values.size() && !prefixes.empty(); i += stride) {
    const std::uint64_t lead = in_order(values[i]) >> unread_bits;
    const std::uint64_t prefix = lead >> digit_bits;
    std::size_t place = 0;
    for (std::size_t left = prefixes.size(); left > 1; left -= left / 2)
      place += prefixes[place + left / 2] <= prefix ? left / 2 : 0;
    if (prefixes[place] == prefix && !std::isnan(values[i]))
      ++counts[(place << digit_bits) + (lead - (prefix << digit_bits))];
  }
}

void QuantileSearch::narrow(const std::uint64_t* counts) {
  if (known_bits_ == 0) {
    total_ = std::reduce(counts, counts + counters());
    for (const double fraction : total_ == 0 ? std::span<double>() : fractions_) {
      const std::size_t rank = rank_below(total_, fraction);
      targets_.push_back({.rank = rank});
      targets_.push_back({.rank = std::min(rank + 1, total_ - 1)});
    }
  }
  std::vector<std::uint64_t> longer;
  for (Target& target : targets_) {
    const auto place = std::ranges::lower_bound(prefixes_, target.prefix) - prefixes_.begin();
    const std::uint64_t* const own = counts + (place << digit_bits_);
    std::size_t digit = 0;
    while (own[digit] <= target.rank) target.rank -= own[digit++];
    longer.push_back(target.prefix = target.prefix << digit_bits_ | digit);
  }
  std::ranges::sort(longer);
  longer.erase(std::ranges::unique(longer).begin(), longer.end());
  prefixes_ = std::move(longer);
  known_bits_ += digit_bits_;
}

void QuantileSearch::write_results(double* results) const {
  std::fill_n(results, fractions_.size(), NAN);
  for (std::size_t i = 0; i < targets_.size() / 2; ++i) {
    const std::array around{from_order(targets_[2 * i].prefix),
                            from_order(targets_[2 * i + 1].prefix)};
    results[i] = *at_fraction(around, rank_below(total_, fractions_[i]), total_, fractions_[i]);
  }
}

}  // namespace skytune
