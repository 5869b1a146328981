#include "kernels/render/view.h"

#include <algorithm>
#include <numbers>

namespace skytune::render {

using std::numbers::sqrt2;

void View::fit_sky(double radius) {
  const double angle = radius * radians_per_degree;
  // Half of what must fit, across and down.
  Pair half{.x = 4 * std::sin(angle / 4),
            .y = 2 * std::sin(std::min(angle, std::numbers::pi / 2) / 2)};
  if (projection == Projection::orthographic) half.x = half.y = radius < 90 ? std::sin(angle) : 1;
  const double pixels = std::min((width - 2) / half.x, (height - 2) / half.y) / 2;
  scale = {.x = -pixels, .y = pixels};
}

Box Box::around(const Rotation::Vector& centre, double radians) {
  // A chord is shorter than its arc. The rest allows for points that are projected in floats.
  const double reach = radians * 1.001 + 1e-8;
  return {.low = {centre[0] - reach, centre[1] - reach, centre[2] - reach},
          .high = {centre[0] + reach, centre[1] + reach, centre[2] + reach}};
}

Camera::Camera(const View& shown)
    : view(shown), right{.x = view.scale.x, .y = 0}, down{.x = 0, .y = -view.scale.y} {
  if (view.is_sky()) {
    Rotation turn;
    turn.then_turn(2, -view.centre.x).then_turn(1, view.centre.y).then_turn(0, -view.rotation);
    to_centre = view.frame.then(turn);
    from_centre_ = turn.inverse();
    const Rotation::Matrix& matrix = to_centre.matrix();
    if (matrix[2][2] == 1) {
      const double degrees = std::atan2(matrix[0][1], matrix[0][0]) / radians_per_degree;
      upright_meridian = static_cast<Angle>(std::llround(degrees / degrees_per_step));
    }
  } else {
    const double sine = std::sin(view.rotation * radians_per_degree);
    const double cosine = std::cos(view.rotation * radians_per_degree);
    right = {.x = cosine * view.scale.x, .y = -sine * view.scale.y};
    down = {.x = -sine * view.scale.x, .y = -cosine * view.scale.y};
  }
}

Pair Camera::in_plane(Pair pixel) const {
  // The two directions are at right angles in pixels.
  const double x = pixel.x - view.width / 2.0;
  const double y = pixel.y - view.height / 2.0;
  const auto along = [&](double to_right, double downwards, double scale) {
    return (x * (to_right / scale) + y * (downwards / scale)) / scale;
  };
  return {.x = along(right.x, down.x, view.scale.x), .y = along(right.y, down.y, view.scale.y)};
}

std::optional<Pair> Camera::unproject(Pair pixel) const {
  const auto [x, y] = in_plane(pixel);
  if (!view.is_sky()) return Pair{.x = view.centre.x + x, .y = view.centre.y + y};
  Rotation::Vector vector{};
  if (view.projection == Projection::orthographic) {
    if (x * x + y * y > 1) return std::nullopt;
    vector = {std::sqrt(1 - (x * x + y * y)), x, y};
  } else {
    // Lambert's azimuthal projection, undone, gives the point at half the longitude.
    const double square = x * x / 4 + y * y;
    if (square >= 2) return std::nullopt;
    const double shrink = std::sqrt(1 - square / 4);
    const double ahead = 1 - square / 2;
    const double aside = shrink * x / 2;
    const double radius = std::sqrt(ahead * ahead + aside * aside);
    vector = {(ahead * ahead - aside * aside) / radius, 2 * ahead * aside / radius, shrink * y};
  }
  const Point point = from_centre_.of_vector(vector);
  return Pair{.x = point.ra, .y = point.dec};
}

double Camera::area_at(Pair pixel) const {
  const double side = 1 / view.scale.y;
  const double flat = side * side / (radians_per_degree * radians_per_degree);
  if (view.projection == Projection::aitoff) return flat;
  const auto [x, y] = in_plane(pixel);
  // At the limb, the slope of half a pixel within it.
  return flat / std::sqrt(std::max(1 - x * x - y * y, std::min(side, 1.0)));
}

double Camera::half_chord(double y) const {
  if (!view.is_sky()) return HUGE_VAL;
  const bool is_hammer = view.projection == Projection::aitoff;
  const double radius = view.scale.y * (is_hammer ? sqrt2 : 1);
  const double height = y - view.height / 2.0;
  return (is_hammer ? 2 : 1) * std::sqrt(std::max(radius * radius - height * height, 0.0));
}

Box Camera::visible() const {
  Pair far{};
  for (const double x : {-1.0, view.width + 1.0}) {
    const Pair corner = in_plane({.x = x, .y = -1});
    far = {.x = std::max(far.x, std::abs(corner.x)), .y = std::max(far.y, std::abs(corner.y))};
  }
  if (!view.is_sky()) {
    return {.low = {view.centre.x - far.x, view.centre.y - far.y, 0},
            .high = {view.centre.x + far.x, view.centre.y + far.y, 0}};
  }
  // Doubling a longitude at most doubles the distance from the centre.
  const double reach = view.projection == Projection::aitoff
                           ? 4 * std::asin(std::min(std::hypot(far.x / 2, far.y), sqrt2) / 2)
                           : std::asin(std::min(std::hypot(far.x, far.y), 1.0));
  return Box::around(to_centre.matrix()[0], reach);
}

}  // namespace skytune::render
