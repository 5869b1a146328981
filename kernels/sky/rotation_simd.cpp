#include "kernels/sky/rotation.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/sky/rotation_simd.cpp"
#include <hwy/foreach_target.h>

#include "kernels/math/sphere-inl.h"

HWY_BEFORE_NAMESPACE();
namespace skytune::HWY_NAMESPACE {

void rotate_all(const Rotation::Matrix& matrix, Positions from, double* ra, double* dec) {
  const DoubleTag d;
  using Vectors = UnitVectors<DoubleTag>;
  for (std::size_t begin = 0; begin < from.size(); begin += Vectors::most_points) {
    const std::size_t count = std::min(Vectors::most_points, from.size() - begin);
    const auto loader = [&](const double* degrees) HWY_ATTR {
      return [=](std::size_t i, Doubles& sine, Doubles& cosine)
                 HWY_ATTR { sin_and_cos(d, hn::LoadN(d, degrees + i, count - i), sine, cosine); };
    };
    Vectors turned(matrix, count, loader(&from.ra[begin]), loader(&from.dec[begin]));
    for_each_vector(count, [&](std::size_t i, std::size_t lanes) HWY_ATTR {
      const Doubles x = hn::LoadU(d, &turned.x[i]);
      const Doubles y = hn::LoadU(d, &turned.y[i]);
      hn::StoreU(hn::Sqrt(hn::Add(hn::Mul(x, x), hn::Mul(y, y))), d, &turned.x[i]);
      const Doubles angle = degrees_of(y, x);
      const Doubles wrapped =
          hn::IfThenElse(hn::Lt(angle, splat(0)), hn::Add(angle, splat(360)), angle);
      store_some(hn::IfThenElseZero(hn::Lt(wrapped, splat(360)), wrapped), d, ra + begin + i,
                 lanes);
    });
    for_each_vector(count, [&](std::size_t i, std::size_t lanes) HWY_ATTR {
      const Doubles angle = degrees_of(hn::LoadU(d, &turned.z[i]), hn::LoadU(d, &turned.x[i]));
      store_some(hn::Clamp(angle, splat(-90), splat(90)), d, dec + begin + i, lanes);
    });
  }
}

}  // namespace skytune::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skytune {

HWY_EXPORT(rotate_all);

void Rotation::apply(Positions from, double* ra, double* dec) const {
  HWY_DYNAMIC_DISPATCH(rotate_all)(rows_, from, ra, dec);
}

}  // namespace skytune
#endif
