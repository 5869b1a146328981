#include "kernels/sky/motion.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/sky/motion.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>

#include "kernels/math/trig-inl.h"

HWY_BEFORE_NAMESPACE();
namespace skytune::HWY_NAMESPACE {

void move_points(std::size_t count, const double* east, const double* north, double* ras,
                 double* decs) {
  const DoubleTag d;
  for_each_vector(count, [&](std::size_t i, std::size_t lanes) HWY_ATTR {
    const Doubles ra = hn::LoadN(d, ras + i, lanes);
    const Doubles dec = hn::LoadN(d, decs + i, lanes);
    const Doubles x = hn::Mul(hn::LoadN(d, east + i, lanes), splat(radians_per_degree));
    const Doubles y = hn::Mul(hn::LoadN(d, north + i, lanes), splat(radians_per_degree));
    const Doubles sine = hn::CopySign(sin_to_90(hn::Abs(dec)), dec);
    const Doubles cosine = sin_to_90(hn::Sub(splat(90), hn::Abs(dec)));
    // The new direction, on axes whose first lies in the old meridian and the equator.
    const Doubles outward = hn::Sub(cosine, hn::Mul(y, sine));
    const Doubles up = hn::Add(sine, hn::Mul(y, cosine));
    const Doubles across = hn::Sqrt(hn::Add(hn::Mul(outward, outward), hn::Mul(x, x)));
    const Doubles degrees = splat(1 / radians_per_degree);

    Doubles new_ra = hn::Add(ra, hn::Mul(hn::Atan2(d, x, outward), degrees));
    new_ra = hn::Sub(new_ra, hn::Mul(hn::Floor(hn::Div(new_ra, splat(360))), splat(360)));
    new_ra = hn::IfThenZeroElse(hn::Ge(new_ra, splat(360)), new_ra);
    const Doubles new_dec =
        hn::Clamp(hn::Mul(hn::Atan2(d, up, across), degrees), splat(-90), splat(90));

    const Doubles size = hn::Add(hn::Abs(x), hn::Abs(y));
    const auto moves = hn::And(hn::And(hn::Gt(size, splat(0)), hn::Lt(size, splat(1e100))),
                               hn::And(hn::Le(hn::Abs(dec), splat(90)), hn::IsFinite(ra)));
    hn::StoreN(hn::IfThenElse(moves, new_ra, ra), d, ras + i, lanes);
    hn::StoreN(hn::IfThenElse(moves, new_dec, dec), d, decs + i, lanes);
  });
}

}  // namespace skytune::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skytune {

HWY_EXPORT(move_points);

void apply_motion(std::size_t count, const double* east, const double* north, double* ra,
                  double* dec) {
  HWY_DYNAMIC_DISPATCH(move_points)(count, east, north, ra, dec);
}

}  // namespace skytune
#endif
