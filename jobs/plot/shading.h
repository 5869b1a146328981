#pragma once

#include "jobs/plot/image.h"
#include "jobs/plot/request.h"
#include "kernels/render/canvas.h"

namespace skytune {

/// The value of each bin of a view, and its colour.
class Shading {
 public:
  /// Bins of `bin` pixels on a side show the mean of their weights, or the sum, which on a sky is
  /// for a square degree.
  Shading(const render::View& view, const render::Grid& grid, int bin, bool shows_mean,
          const PlotRequest& request, const Execution& execution = {.runtime = Runtime::serial});

  bool is_logarithmic() const { return is_logarithmic_; }
  /// The ends of the colour bar, as logarithms if it is logarithmic.
  render::Pair ends() const { return ends_; }
  /// The values there.
  render::Pair limits() const {
    return is_logarithmic_ ? render::Pair{std::pow(10, ends_.x), std::pow(10, ends_.y)} : ends_;
  }
  /// From 0 to 1 along the bar.
  Colour colour_at(double share) const;

  /// Empty bins are black, and what is off the sky is white.
  Image paint() const { return paint(bin_); }
  /// The same, with one pixel for each bin.
  Image paint_bins() const { return paint(1); }

 private:
  Image paint(int side) const;
  /// `row` holds the colour of each of its bins.
  void paint_row(std::span<const Colour> row, int side, int y, Image& image) const;
  void choose_ends(const PlotRequest& request, bool shows_mean);

  render::Camera camera_;
  /// A block is some rows of the picture.
  Execution execution_;
  int bin_;
  int width_;
  int height_;
  /// NaN where a bin is empty.
  Buffer<double> values_;
  bool is_logarithmic_ = false;
  render::Pair ends_{};
  std::array<Colour, 256> colours_{};
};

}  // namespace skytune
