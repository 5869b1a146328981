#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace skytune {

/// The quantiles of kernels/quantile.h, for values that cannot be held. Each pass over them counts
/// one more digit of those that agree with an answer so far. NaN is passed over.
class QuantileSearch {
 public:
  /// `digit_bits` divides 64, and is at most 16.
  QuantileSearch(std::vector<double> fractions, int digit_bits);

  bool is_done() const { return known_bits_ == 64; }
  /// For the next pass. They start at 0, and those of several threads add up.
  std::size_t counters() const { return prefixes_.size() << digit_bits_; }
  /// Takes every `stride`th of `values`.
  void count(std::span<const double> values, std::size_t stride, std::uint64_t* counts) const;
  /// Ends a pass.
  void narrow(const std::uint64_t* counts);
  /// Once it is done, writes a result for each fraction.
  void write_results(double* results) const;

 private:
  /// A value's leading bits, in an order-keeping form, and its rank among those that have them.
  struct Target {
    std::uint64_t prefix;
    std::uint64_t rank;
  };

  std::vector<double> fractions_;
  int digit_bits_;
  int known_bits_ = 0;
  std::size_t total_ = 0;
  /// Two for each fraction.
  std::vector<Target> targets_;
  /// Their distinct prefixes, rising.
  std::vector<std::uint64_t> prefixes_{0};
};

}  // namespace skytune
