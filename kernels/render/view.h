#pragma once

#include <array>
#include <cmath>
#include <optional>

#include "kernels/render/points.h"
#include "kernels/sky/rotation.h"

namespace skytune::render {

/// `aitoff` is the equal-area Hammer-Aitoff, which FITS calls AIT.
enum class Projection { aitoff, orthographic, plane };

/// Longitude and latitude in degrees, or a point of a plane, or of a picture.
struct Pair {
  double x;
  double y;
};

/// What a picture shows. Its pixels count from the top left corner.
struct View {
  Projection projection = Projection::aitoff;
  int width = 0;
  int height = 0;
  /// In the frame that is shown.
  Pair centre{};
  /// Pixels, to the right and upwards, for a unit of the plane or a radian at the centre.
  Pair scale{};
  /// Degrees anticlockwise.
  double rotation = 0;
  /// From the frame of the points to the frame that is shown.
  Rotation frame;

  bool is_sky() const { return projection != Projection::plane; }
  /// Sets the scale so that the picture just holds `radius` degrees about the centre, or the whole
  /// sky. East is to the left.
  void fit_sky(double radius = 180);
  void zoom(double factor) { scale = {.x = scale.x * factor, .y = scale.y * factor}; }
};

/// Bounds in the plane, or of unit vectors in the frame of the points.
struct Box {
  Rotation::Vector low;
  Rotation::Vector high;

  /// Of the points within `radians` of `centre`.
  static Box around(const Rotation::Vector& centre, double radians);
  bool meets(const Box& other) const {
    return low[0] <= other.high[0] && other.low[0] <= high[0] && low[1] <= other.high[1] &&
           other.low[1] <= high[1] && low[2] <= other.high[2] && other.low[2] <= high[2];
  }
};

/// A view, ready to map between points and pixels.
struct Camera {
  explicit Camera(const View& shown);

  /// What lies at a place in the picture, in the frame that is shown. Nothing off the sky.
  std::optional<Pair> unproject(Pair pixel) const;
  /// Square degrees in a pixel of a sky.
  double area_at(Pair pixel) const;
  /// Half the pixels that the sky takes at height `y`, about the middle. Infinite for a plane.
  double half_chord(double y) const;
  /// Holds every point that is in view.
  Box visible() const;

  View view;
  /// Takes the centre, in the frame of the points, to the x axis, with the picture's top along z.
  Rotation to_centre;
  /// The longitude of the centre, if that is only a turn about the pole.
  std::optional<Angle> upright_meridian;
  /// From the projection's plane to pixels from the middle: to the right, and downwards.
  Pair right;
  Pair down;

 private:
  Pair in_plane(Pair pixel) const;
  Rotation from_centre_;
};

}  // namespace skytune::render
