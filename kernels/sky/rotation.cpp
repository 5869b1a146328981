#include "kernels/sky/rotation.h"

#include <cmath>
#include <cstddef>

#include "kernels/sky/positions.h"

namespace skytune {

Rotation::Rotation(Point pole, double our_pole_longitude) {
  then_turn(2, 180 - our_pole_longitude).then_turn(1, 90 - pole.dec).then_turn(2, pole.ra);
}

Rotation Rotation::galactic_to_icrs() { return {{.ra = 192.85948, .dec = 27.12825}, 122.93192}; }

Rotation Rotation::fk5_to_icrs() {
  constexpr double mas = 1 / 3.6e6;
  return Rotation().then_turn(0, 19.9 * mas).then_turn(1, 9.1 * mas).then_turn(2, -22.9 * mas);
}

Rotation& Rotation::then_turn(int axis, double degrees) {
  const double sine = std::sin(degrees * radians_per_degree);
  const double cosine = std::cos(degrees * radians_per_degree);
  Vector& first = rows_[static_cast<std::size_t>((axis + 1) % 3)];
  Vector& second = rows_[static_cast<std::size_t>((axis + 2) % 3)];
  for (std::size_t i = 0; i < 3; ++i) {
    const double turned = cosine * first[i] - sine * second[i];
    second[i] = sine * first[i] + cosine * second[i];
    first[i] = turned;
  }
  return *this;
}

Point Rotation::operator()(Point point) const {
  const double ra = point.ra * radians_per_degree;
  const double dec = point.dec * radians_per_degree;
  const Vector from{std::cos(dec) * std::cos(ra), std::cos(dec) * std::sin(ra), std::sin(dec)};
  Vector to{};
  for (std::size_t i = 0; i < 3; ++i) {
    to[i] = rows_[i][0] * from[0] + rows_[i][1] * from[1] + rows_[i][2] * from[2];
  }
  return {.ra = wrap_ra(std::atan2(to[1], to[0]) / radians_per_degree),
          .dec = std::atan2(to[2], std::sqrt(to[0] * to[0] + to[1] * to[1])) / radians_per_degree};
}

Point move_on_sphere(Point start, double distance, double bearing) {
  return Rotation(start, 0)({.ra = -bearing, .dec = 90 - distance});
}

}  // namespace skytune
