// Vector trigonometry in degrees, compiled once per Highway target. It uses no fused multiply-add
// and no libm, so with -ffp-contract=off every CPU gives the same bits.

#if defined(SKYTUNE_KERNELS_MATH_TRIG_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SKYTUNE_KERNELS_MATH_TRIG_INL_H_
#undef SKYTUNE_KERNELS_MATH_TRIG_INL_H_
#else
#define SKYTUNE_KERNELS_MATH_TRIG_INL_H_
#endif

#include <hwy/highway.h>

#include <array>
#include <cstddef>

#include "kernels/sky/positions.h"

HWY_BEFORE_NAMESPACE();
namespace skytune::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using DoubleTag = hn::ScalableTag<double>;
using Doubles = hn::Vec<DoubleTag>;

HWY_INLINE Doubles splat(double value) { return hn::Set(DoubleTag(), value); }

/// The sum over k of (-square)^k / (2k + first_power)!, for k below 9.
/// Up to 45 degrees the terms left out are below 1e-17 of the result.
template <int first_power>
HWY_INLINE Doubles alternating_series(Doubles square) {
  constexpr std::size_t terms = 9;
  constexpr auto coefficients = [] {
    std::array<double, terms> values{1};
    for (std::size_t k = 1; k < terms; ++k) {
      const auto power = static_cast<double>(2 * k + first_power);
      values[k] = -values[k - 1] / (power * (power - 1));
    }
    return values;
  }();
  Doubles sum = splat(coefficients.back());
  HWY_UNROLL(8)
  for (std::size_t k = terms - 1; k > 0; --k) {
    sum = hn::Add(hn::Mul(sum, square), splat(coefficients[k - 1]));
  }
  return sum;
}

/// For 0 to 45 degrees. Relative error under 5e-16.
HWY_INLINE Doubles sin_to_45(Doubles degrees) {
  const Doubles x = hn::Mul(degrees, splat(radians_per_degree));
  return hn::Mul(x, alternating_series<1>(hn::Mul(x, x)));
}

/// For 0 to 90 degrees. Relative error under 5e-16, and exact at both ends.
HWY_INLINE Doubles sin_to_90(Doubles degrees) {
  const auto steep = hn::Gt(degrees, splat(45));
  const Doubles sine = sin_to_45(degrees);
  if (hn::AllFalse(DoubleTag(), steep)) return sine;
  const Doubles x = hn::Mul(hn::Sub(splat(90), degrees), splat(radians_per_degree));
  return hn::IfThenElse(steep, alternating_series<0>(hn::Mul(x, x)), sine);
}

/// Calls step(offset, lanes) over [0, count), with `lanes` a whole vector except at the end.
template <class Step>
HWY_INLINE void for_each_vector(std::size_t count, const Step& step) {
  const std::size_t lanes = hn::Lanes(DoubleTag());
  std::size_t offset = 0;
  for (; offset + lanes <= count; offset += lanes) step(offset, lanes);
  if (offset < count) step(offset, count - offset);
}

}  // namespace skytune::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
