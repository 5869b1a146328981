#include "kernels/render/projector.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/render/projector.cpp"
#include <hwy/foreach_target.h>

#include "kernels/math/sphere-inl.h"

HWY_BEFORE_NAMESPACE();
namespace skytune::HWY_NAMESPACE {
namespace {

using render::Angle;
using render::Camera;
using render::Points;

/// Stores pixels along one side of the picture. place(i, u, v) sets a vector of places in the
/// projection's plane.
template <class D, class Place>
HWY_INLINE void store_pixels(D d, render::Pair direction, int size, std::size_t count,
                             const Place& place, float* out) {
  const hn::Rebind<float, D> floats;
  const auto along_u = constant(d, direction.x);
  const auto along_v = constant(d, direction.y);
  const auto middle = constant(d, size / 2.0);
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    auto u = hn::Zero(d);
    auto v = u;
    place(i, u, v);
    const auto pixel = hn::Add(hn::Add(hn::Mul(u, along_u), hn::Mul(v, along_v)), middle);
    if constexpr (std::is_same_v<hn::TFromD<D>, float>) {
      store_some(pixel, floats, out + i, count - i);
    } else {
      store_some(hn::DemoteTo(floats, pixel), floats, out + i, count - i);
    }
  }
}

/// Halves the longitude of each vector, without finding its angles.
template <class D>
HWY_INLINE void halve_longitudes(D d, std::size_t count, UnitVectors<D>& vectors) {
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    const auto ahead = hn::LoadU(d, &vectors.x[i]);
    const auto aside = hn::LoadU(d, &vectors.y[i]);
    const auto radius = hn::Sqrt(hn::Add(hn::Mul(ahead, ahead), hn::Mul(aside, aside)));
    // The radius times the cosine and the sine of half the longitude. The smaller comes from the
    // larger, since its own formula would cancel.
    const auto half = hn::Mul(radius, constant(d, 0.5));
    const auto larger = hn::Sqrt(hn::Mul(half, hn::Add(radius, hn::Abs(ahead))));
    const auto smaller =
        hn::Div(hn::Mul(half, hn::Abs(aside)), hn::Max(larger, constant(d, 1e-30)));
    const auto is_behind = hn::Lt(ahead, hn::Zero(d));
    hn::StoreU(hn::IfThenElse(is_behind, smaller, larger), d, &vectors.x[i]);
    hn::StoreU(hn::CopySign(hn::IfThenElse(is_behind, larger, smaller), aside), d, &vectors.y[i]);
  }
}

/// Replaces y and z by Hammer's projection, for vectors whose longitudes have been halved.
template <class D>
HWY_INLINE void to_hammer(D d, std::size_t count, UnitVectors<D>& vectors) {
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    const auto stretch =
        hn::Sqrt(hn::Div(constant(d, 2), hn::Add(constant(d, 1), hn::LoadU(d, &vectors.x[i]))));
    hn::StoreU(hn::Mul(hn::LoadU(d, &vectors.y[i]), hn::Add(stretch, stretch)), d, &vectors.y[i]);
    hn::StoreU(hn::Mul(hn::LoadU(d, &vectors.z[i]), stretch), d, &vectors.z[i]);
  }
}

template <class D>
HWY_INLINE void hide_far_side(D d, std::size_t count, UnitVectors<D>& vectors) {
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    const auto is_behind = hn::Lt(hn::LoadU(d, &vectors.x[i]), hn::Zero(d));
    hn::StoreU(hn::IfThenElse(is_behind, constant(d, NAN), hn::LoadU(d, &vectors.y[i])), d,
               &vectors.y[i]);
  }
}

template <class T>
void project_in(const Camera& shared, Points<Angle> points, float* x, float* y) {
  const hn::ScalableTag<T> d;
  using Vectors = UnitVectors<hn::ScalableTag<T>>;
  const Camera camera = shared;  // Which the stores cannot change.
  const bool is_hammer = camera.view.projection == render::Projection::aitoff;
  // With the pole straight up, a longitude is halved as a number. That loses half a step.
  const bool is_upright = std::is_same_v<T, float> && is_hammer && camera.upright_meridian;
  const Rotation::Matrix matrix = (is_upright ? Rotation() : camera.to_centre).matrix();
  for (std::size_t begin = 0; begin < points.size; begin += Vectors::most_points) {
    const std::size_t count = std::min(Vectors::most_points, points.size - begin);
    const auto loader = [&](const Angle* angles, Angle origin, int halvings) HWY_ATTR {
      return [=](std::size_t i, auto& sine, auto& cosine) HWY_ATTR {
        const hn::Rebind<Angle, hn::ScalableTag<T>> whole;
        const auto steps = hn::ShiftRightSame(
            hn::Sub(hn::LoadN(whole, angles + i, count - i), hn::Set(whole, origin)), halvings);
        if constexpr (std::is_same_v<T, float>) {
          sine = cos_of_steps(d, hn::Sub(steps, hn::Set(whole, 1 << 30)));
          cosine = cos_of_steps(d, steps);
        } else {
          sin_and_cos(d, hn::Mul(hn::PromoteTo(d, steps), constant(d, render::degrees_per_step)),
                      sine, cosine);
        }
      };
    };
    Vectors vectors(
        matrix, count,
        loader(points.x + begin, is_upright ? *camera.upright_meridian : 0, is_upright ? 1 : 0),
        loader(points.y + begin, 0, 0));
    if (is_hammer) {
      if (!is_upright) halve_longitudes(d, count, vectors);
      to_hammer(d, count, vectors);
    } else {
      hide_far_side(d, count, vectors);
    }
    const auto place = [&](std::size_t i, auto& u, auto& v) HWY_ATTR {
      u = hn::LoadU(d, &vectors.y[i]);
      v = hn::LoadU(d, &vectors.z[i]);
    };
    store_pixels(d, camera.right, camera.view.width, count, place, x + begin);
    store_pixels(d, camera.down, camera.view.height, count, place, y + begin);
  }
}

}  // namespace

void project_sky(const Camera& camera, Points<Angle> points, float* x, float* y) {
  // Floats are good to 5e-7 radians.
  (camera.view.scale.y < 4000 ? project_in<float> : project_in<double>)(camera, points, x, y);
}

void project_plane(const Camera& camera, Points<double> points, float* x, float* y) {
  const DoubleTag d;
  const auto place = [=, centre = camera.view.centre](std::size_t i, Doubles& u,
                                                      Doubles& v) HWY_ATTR {
    u = hn::Sub(hn::LoadN(d, points.x + i, points.size - i), splat(centre.x));
    v = hn::Sub(hn::LoadN(d, points.y + i, points.size - i), splat(centre.y));
  };
  store_pixels(d, camera.right, camera.view.width, points.size, place, x);
  store_pixels(d, camera.down, camera.view.height, points.size, place, y);
}

std::size_t pixels_of(const render::View& view, Points<float> places, reduce::Key* pixels,
                      double* values) {
  const hn::ScalableTag<float> d;
  const hn::RebindToSigned<decltype(d)> whole;
  std::array<std::int32_t, reduce::strip_rows> numbers;  // NOLINT(*-member-init): filled at once.
  const auto width = constant(d, view.width);
  const auto height = constant(d, view.height);
  const auto row_length = hn::Set(whole, view.width);
  std::size_t inside = 0;
  for (std::size_t i = 0; i < places.size; i += hn::Lanes(d)) {
    const auto x = hn::LoadNOr(constant(d, -1), d, places.x + i, places.size - i);
    const auto y = hn::LoadN(d, places.y + i, places.size - i);
    const auto is_in = hn::And(hn::And(hn::Ge(x, hn::Zero(d)), hn::Lt(x, width)),
                               hn::And(hn::Ge(y, hn::Zero(d)), hn::Lt(y, height)));
    const auto index = [&](auto place) HWY_ATTR {
      return hn::ConvertInRangeTo(whole, hn::IfThenElseZero(is_in, place));
    };
    const auto number = hn::Add(hn::Mul(index(y), row_length), index(x));
    hn::StoreU(hn::IfThenElse(hn::RebindMask(whole, is_in), number, hn::Set(whole, -1)), whole,
               &numbers[i]);
    inside += hn::CountTrue(d, is_in);
  }
  if (inside == places.size) {
    for (std::size_t i = 0; i < inside; ++i) pixels[i] = static_cast<std::uint32_t>(numbers[i]);
    if (places.weights == nullptr) return inside;
    for (std::size_t i = 0; i < inside; ++i) values[i] = render::value_of(places.weights[i]);
    return inside;
  }
  for (std::size_t i = 0, size = 0; size < inside; ++i) {
    pixels[size] = static_cast<std::uint32_t>(numbers[i]);
    if (places.weights != nullptr) values[size] = render::value_of(places.weights[i]);
    size += static_cast<std::size_t>(numbers[i] >= 0);
  }
  return inside;
}

}  // namespace skytune::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skytune {

HWY_EXPORT(project_sky);
HWY_EXPORT(project_plane);
HWY_EXPORT(pixels_of);

void render::project(const Camera& camera, Points<Angle> points, float* x, float* y) {
  HWY_DYNAMIC_DISPATCH(project_sky)(camera, points, x, y);
}

void render::project(const Camera& camera, Points<double> points, float* x, float* y) {
  HWY_DYNAMIC_DISPATCH(project_plane)(camera, points, x, y);
}

std::size_t render::find_pixels(const View& view, Points<float> places, reduce::Key* pixels,
                                double* values) {
  return HWY_DYNAMIC_DISPATCH(pixels_of)(view, places, pixels, values);
}

}  // namespace skytune
#endif
