#include "kernels/render/points.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/render/points.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace skytune::render::HWY_NAMESPACE {
namespace {

// These loops work on bits, so that the compiler vectorises them for each target.

bool all_finite(std::span<const double> values) {
  // An exponent of all ones carries into the sign.
  std::uint64_t carries = 0;
  for (const double value : values)
    carries |= (std::bit_cast<std::uint64_t>(value) & (UINT64_MAX >> 1)) + (std::uint64_t{1} << 52);
  return carries >> 63 == 0;
}

bool can_draw_all(const RawPoints& raw, bool is_sky) {
  return (raw.weights == nullptr || all_finite({raw.weights, raw.x.size()})) &&
         (is_sky || (all_finite(raw.x) && all_finite(raw.y)));
}

Weight to_weight(double value) {
  return static_cast<Weight>((std::bit_cast<std::uint64_t>(value) + (1U << 31)) >> 32);
}

template <class Coordinate>
Coordinate to_coordinate(double value) {
  if constexpr (std::is_same_v<Coordinate, double>) return value;
  // The addition rounds to a whole number, and leaves it in the low bits.
  return static_cast<Angle>(
      std::bit_cast<std::uint64_t>(value * (1 / degrees_per_step) + 0x1.8p52));
}

template <class Coordinate>
std::size_t pack_as(const RawPoints raw, Points<Coordinate> out) {
  const std::size_t count = raw.x.size();
  const std::span weights(raw.weights, raw.weights == nullptr ? 0 : count);
  for (std::size_t i = 0; i < count; ++i) out.x[i] = to_coordinate<Coordinate>(raw.x[i]);
  for (std::size_t i = 0; i < count; ++i) out.y[i] = to_coordinate<Coordinate>(raw.y[i]);
  for (std::size_t i = 0; i < weights.size(); ++i) out.weights[i] = to_weight(weights[i]);
  if (can_draw_all(raw, std::is_same_v<Coordinate, Angle>)) return count;
  std::size_t size = 0;
  for (std::size_t i = 0; i < count; ++i) {
    out.x[size] = out.x[i];
    out.y[size] = out.y[i];
    if (!weights.empty()) out.weights[size] = out.weights[i];
    size += raw.can_draw(i) ? 1 : 0;
  }
  return size;
}

std::size_t pack_sky(const RawPoints& raw, Points<Angle> out) { return pack_as(raw, out); }
std::size_t pack_plane(const RawPoints& raw, Points<double> out) { return pack_as(raw, out); }

}  // namespace
}  // namespace skytune::render::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skytune::render {

HWY_EXPORT(can_draw_all);
HWY_EXPORT(pack_sky);
HWY_EXPORT(pack_plane);

std::size_t count_unusable(const RawPoints& raw, bool is_sky) {
  if (HWY_DYNAMIC_DISPATCH(can_draw_all)(raw, is_sky)) return 0;
  std::size_t count = 0;
  for (std::size_t i = 0; i < raw.x.size(); ++i) count += raw.can_draw(i) ? 0 : 1;
  return count;
}

std::size_t pack(const RawPoints& raw, Points<Angle> out) {
  return HWY_DYNAMIC_DISPATCH(pack_sky)(raw, out);
}

std::size_t pack(const RawPoints& raw, Points<double> out) {
  return HWY_DYNAMIC_DISPATCH(pack_plane)(raw, out);
}

}  // namespace skytune::render
#endif
