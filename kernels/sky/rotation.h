#pragma once

#include <array>

namespace skytune {

/// Degrees.
struct Point {
  double ra;
  double dec;
};

/// A rotation of the sphere, such as a change of frame.
class Rotation {
 public:
  /// From the frame whose north pole lies at `pole` in ours, and in which our north pole has
  /// longitude `our_pole_longitude` (degrees), into ours.
  Rotation(Point pole, double our_pole_longitude);

  /// The Hipparcos definition of the Galactic frame, as ERFA's g2icrs has it.
  static Rotation galactic_to_icrs();
  /// FK5 at equinox J2000, as astropy has it (USNO Circular 179). Moves points by up to 32 mas.
  static Rotation fk5_to_icrs();

  /// The result's RA is in [0, 360).
  Point operator()(Point point) const;

 private:
  using Vector = std::array<double, 3>;
  Rotation() = default;
  /// Turns the image by `degrees` about a coordinate axis (0 is x), anticlockwise.
  Rotation& then_turn(int axis, double degrees);

  std::array<Vector, 3> rows_{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
};

/// The point `distance` degrees from `start`, setting out `bearing` degrees east of north.
Point move_on_sphere(Point start, double distance, double bearing);

}  // namespace skytune
