// Between angles and unit vectors, in floats or doubles. As trig-inl.h, it gives the same bits on
// every CPU.

#if defined(SKYTUNE_KERNELS_MATH_SPHERE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef SKYTUNE_KERNELS_MATH_SPHERE_INL_H_
#undef SKYTUNE_KERNELS_MATH_SPHERE_INL_H_
#else
#define SKYTUNE_KERNELS_MATH_SPHERE_INL_H_
#endif

#include "kernels/math/trig-inl.h"
#include "kernels/sky/rotation.h"

HWY_BEFORE_NAMESPACE();
namespace skytune::HWY_NAMESPACE {

template <class D>
HWY_INLINE hn::Vec<D> constant(D d, double value) {
  return hn::Set(d, static_cast<hn::TFromD<D>>(value));
}

/// As StoreN, which on some CPUs is a slow masked store even for a whole vector.
template <class D>
HWY_INLINE void store_some(hn::Vec<D> vector, D d, hn::TFromD<D>* out, std::size_t lanes) {
  if (HWY_LIKELY(lanes >= hn::Lanes(d))) {
    hn::StoreU(vector, d, out);
  } else {
    hn::StoreN(vector, d, out, lanes);
  }
}

/// For up to a few turns either way. The error is a few units in the last place of 1.
template <class D>
HWY_INLINE void sin_and_cos(D d, hn::Vec<D> degrees, hn::Vec<D>& sine, hn::Vec<D>& cosine) {
  static constexpr auto of_sine = series_coefficients(1);
  static constexpr auto of_cosine = series_coefficients(0);
  constexpr int bits = 8 * sizeof(hn::TFromD<D>);
  constexpr std::size_t terms = bits == 32 ? 5 : 9;
  const hn::RebindToUnsigned<D> whole;
  // Adding this rounds to whole quarter turns, and leaves their count in the low bits.
  const auto rounder = constant(d, bits == 32 ? 0x1.8p23 : 0x1.8p52);
  const auto shifted = hn::Add(hn::Mul(degrees, constant(d, 1.0 / 90)), rounder);
  const auto quarters = hn::BitCast(whole, shifted);
  const auto rest = hn::Sub(degrees, hn::Mul(hn::Sub(shifted, rounder), constant(d, 90)));
  const auto x = hn::Mul(rest, constant(d, radians_per_degree));
  const auto square = hn::Mul(x, x);
  const auto s = hn::Mul(x, polynomial<terms>(square, [d](std::size_t k) HWY_ATTR {
                           return constant(d, of_sine[k]);
                         }));
  const auto c =
      polynomial<terms>(square, [d](std::size_t k) HWY_ATTR { return constant(d, of_cosine[k]); });

  const auto is_odd = hn::RebindMask(d, hn::TestBit(quarters, hn::Set(whole, 1)));
  const auto sign_of = [&](auto count) HWY_ATTR {
    return hn::And(hn::BitCast(d, hn::ShiftLeft<bits - 2>(count)), hn::SignBit(d));
  };
  sine = hn::Xor(hn::IfThenElse(is_odd, c, s), sign_of(quarters));
  cosine = hn::Xor(hn::IfThenElse(is_odd, s, c), sign_of(hn::Add(quarters, hn::Set(whole, 1))));
}

/// For floats, and angles in 2^-32 of a turn. The error is about 2e-7.
template <class D>
HWY_INLINE hn::Vec<D> cos_of_steps(D d, hn::Vec<hn::RebindToSigned<D>> steps) {
  // sin(x * 90 degrees) / x in powers of x^2, with the least relative error for x up to 1.
  const auto term = [d](std::size_t k) HWY_ATTR {
    return constant(d, std::array{1.570796318, -0.6459637106, 0.07968967893, -0.00467376658,
                                  0.0001514851153}[k]);
  };
  const auto complement = hn::Sub(hn::Set(hn::RebindToSigned<D>(), 1 << 30), hn::Abs(steps));
  const auto x = hn::Mul(hn::ConvertTo(d, complement), constant(d, 0x1p-30));
  const auto square = hn::Mul(x, x);
  const auto fourth = hn::Mul(square, square);
  const auto two_terms = [&](std::size_t k)
                             HWY_ATTR { return hn::Add(term(k), hn::Mul(square, term(k + 1))); };
  const auto tail = hn::Mul(fourth, hn::Add(two_terms(2), hn::Mul(fourth, term(4))));
  return hn::Mul(x, hn::Add(two_terms(0), tail));
}

/// The unit vectors of up to `most_points` positions, after a rotation. The work is in short loops,
/// whose turns a CPU overlaps far better than those of one long loop.
template <class D>
struct UnitVectors {
  static constexpr std::size_t most_points = 256;

  /// longitude(i, sine, cosine) and latitude(...) set a vector of each, from position i on.
  template <class Longitude, class Latitude>
  // NOLINTNEXTLINE(*-member-init): filled before they are read.
  HWY_INLINE UnitVectors(const Rotation::Matrix matrix, std::size_t count,
                         const Longitude& longitude, const Latitude& latitude) {
    const D d;
    const std::size_t step = hn::Lanes(d);
    std::array<hn::TFromD<D>, most_points> radii;  // NOLINT(*-member-init)
    const auto find = [&](const auto& angles, auto& sines, auto& cosines) HWY_ATTR {
      for (std::size_t i = 0; i < count; i += step) {
        auto sine = hn::Zero(d);
        auto cosine = sine;
        angles(i, sine, cosine);
        hn::StoreU(sine, d, &sines[i]);
        hn::StoreU(cosine, d, &cosines[i]);
      }
    };
    find(longitude, y, x);
    find(latitude, z, radii);
    for (std::size_t i = 0; i < count; i += step) {
      const auto ahead = hn::Mul(hn::LoadU(d, &radii[i]), hn::LoadU(d, &x[i]));
      const auto aside = hn::Mul(hn::LoadU(d, &radii[i]), hn::LoadU(d, &y[i]));
      const auto height = hn::LoadU(d, &z[i]);
      const auto along = [&](const Rotation::Vector& row) HWY_ATTR {
        return hn::Add(
            hn::Add(hn::Mul(ahead, constant(d, row[0])), hn::Mul(aside, constant(d, row[1]))),
            hn::Mul(height, constant(d, row[2])));
      };
      hn::StoreU(along(matrix[0]), d, &x[i]);
      hn::StoreU(along(matrix[1]), d, &y[i]);
      hn::StoreU(along(matrix[2]), d, &z[i]);
    }
  }

  std::array<hn::TFromD<D>, most_points> x;
  std::array<hn::TFromD<D>, most_points> y;
  std::array<hn::TFromD<D>, most_points> z;
};

/// atan2(y, x) in degrees, to about 1e-13 of one.
HWY_INLINE Doubles degrees_of(Doubles y, Doubles x) {
  const Doubles less = hn::Min(hn::Abs(x), hn::Abs(y));
  const Doubles more = hn::Max(hn::Max(hn::Abs(x), hn::Abs(y)), splat(1e-300));
  // The angle is measured from the nearest of 7.5, 22.5 and 37.5 degrees.
  const auto past_15 = hn::Gt(less, hn::Mul(more, splat(0.2679491924311227)));
  const auto past_30 = hn::Gt(less, hn::Mul(more, splat(std::numbers::inv_sqrt3)));
  const auto pick = [&](double low, double middle, double high) HWY_ATTR {
    return hn::IfThenElse(past_30, splat(high), hn::IfThenElse(past_15, splat(middle), splat(low)));
  };
  const Doubles slope = pick(0.13165249758739586, 0.41421356237309503, 0.7673269879789604);
  const Doubles tangent =
      hn::Div(hn::Sub(less, hn::Mul(slope, more)), hn::Add(more, hn::Mul(slope, less)));
  const Doubles series = polynomial<8>(hn::Mul(tangent, tangent), [](std::size_t k) HWY_ATTR {
    return splat((k % 2 == 0 ? 1 : -1) / (static_cast<double>(2 * k + 1) * radians_per_degree));
  });
  Doubles angle = hn::Add(pick(7.5, 22.5, 37.5), hn::Mul(tangent, series));
  angle = hn::IfThenElse(hn::Gt(hn::Abs(y), hn::Abs(x)), hn::Sub(splat(90), angle), angle);
  angle = hn::IfThenElse(hn::Lt(x, splat(0)), hn::Sub(splat(180), angle), angle);
  return hn::CopySign(angle, y);
}

}  // namespace skytune::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
