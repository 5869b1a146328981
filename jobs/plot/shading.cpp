#include "jobs/plot/shading.h"

#include <algorithm>
#include <utility>

#include "kernels/quantile.h"

namespace skytune {
namespace {

Colour colour_of(unsigned code) {
  return {static_cast<std::uint8_t>(code >> 16), static_cast<std::uint8_t>(code >> 8),
          static_cast<std::uint8_t>(code)};
}

}  // namespace

Shading::Shading(const render::View& view, const render::Grid& grid, int bin, bool shows_mean,
                 const PlotRequest& request, const Execution& execution)
    : camera_(view), execution_(execution.with_blocks_of(48)), bin_(bin) {
  const render::Grid coarse = bin > 1 ? grid.coarsened(bin) : render::Grid();
  const render::Grid& bins = bin > 1 ? coarse : grid;
  width_ = bins.width;
  height_ = bins.height;
  values_ = Buffer<double>(bins.bins.size());
  parallel_for(execution_, static_cast<std::size_t>(height_), [&](const Block& block) {
    const render::Grid::Bin* next = &bins.bins[block.begin * static_cast<std::size_t>(width_)];
    double* value = &values_[block.begin * static_cast<std::size_t>(width_)];
    for (auto y = static_cast<int>(block.begin); std::cmp_less(y, block.end); ++y) {
      for (int x = 0; x < width_; ++x, ++next) {
        double divisor = shows_mean ? next->count : 1;
        if (!shows_mean && view.is_sky() && next->count > 0) {
          divisor = camera_.area_at({.x = (x + 0.5) * bin, .y = (y + 0.5) * bin}) *
                    std::min(bin, view.width - x * bin) * std::min(bin, view.height - y * bin);
        }
        *value++ = next->count > 0 ? next->sum / divisor : NAN;
      }
    }
  });
  choose_ends(request, shows_mean);
  for (std::size_t i = 0; i < colours_.size(); ++i) {
    const std::size_t steps = request.palette.size() - 1;
    const std::size_t step = std::min(i * steps / 255, steps - 1);
    colours_[i] = mixed(colour_of(request.palette[step]), colour_of(request.palette[step + 1]),
                        static_cast<double>(i * steps) / 255 - static_cast<double>(step));
  }
}

void Shading::choose_ends(const PlotRequest& request, bool shows_mean) {
  Buffer<double> room(request.limits ? 2 : values_.size());
  std::span<double> shown = room;
  if (request.limits) {
    std::ranges::copy(std::array{request.limits->x, request.limits->y}, room.begin());
  } else {
    shown = {room.begin(), std::ranges::copy_if(values_, room.begin(), [](double value) {
                             return std::isfinite(value);
                           }).out};
  }
  const bool has_negative = std::ranges::any_of(shown, [](double value) { return value < 0; });
  const bool may_be_log = request.scale == ColourScale::logarithmic ||
                          (request.scale == ColourScale::automatic && !has_negative);
  const std::size_t zeros =
      may_be_log ? std::ranges::remove_if(shown, [](double value) { return value <= 0; }).size()
                 : 0;
  shown = shown.first(shown.size() - zeros);
  ends_ = {.x = 0, .y = 1};
  is_logarithmic_ = request.scale == ColourScale::logarithmic;
  if (shown.empty()) return;

  // A few stray bins would take up much of the bar, so it starts 1% of the way through them.
  const auto last = static_cast<double>(shown.size() - 1);
  const double stray = std::floor(last / 100) / std::max(last, 1.0);
  const std::span<const double> all = shown;
  const std::vector<double> trimmed = quantiles_of(
      {&all, 1}, std::vector{stray, 1 - stray}, execution_.with_blocks_of(Execution().block_rows));
  ends_ = {.x = trimmed[0], .y = std::ranges::max(shown)};
  is_logarithmic_ = is_logarithmic_ || (may_be_log && ends_.y > 30 * ends_.x);
  if (is_logarithmic_) {
    ends_ = {.x = std::log10(ends_.x), .y = std::log10(ends_.y)};
  } else if (!request.limits) {
    if (shows_mean && trimmed[1] > trimmed[0]) ends_.y = trimmed[1];
    if (zeros != 0 || (!shows_mean && ends_.x > 0)) ends_.x = 0;
  } else {
    ends_ = *request.limits;
  }
  // Bins that are all alike take the brightest colour.
  if (ends_.x == ends_.y) ends_.x -= is_logarithmic_ || ends_.x == 0 ? 1 : std::abs(ends_.x);
}

Colour Shading::colour_at(double share) const {
  // The logarithm of a negative value is NaN, and takes the lowest colour.
  return colours_[share > 0 ? static_cast<std::size_t>(std::min(share * 256, 255.0)) : 0];
}

Image Shading::paint(int side) const {
  const render::View& view = camera_.view;
  Image image(side == bin_ ? view.width : width_ * side,
              side == bin_ ? view.height : height_ * side, {});
  parallel_for(execution_, static_cast<std::size_t>(height_), [&](const Block& block) {
    std::vector<Colour> row(static_cast<std::size_t>(width_));
    for (std::size_t down = block.begin; down < block.end; ++down) {
      std::ranges::transform(std::span(&values_[down * row.size()], row.size()), row.begin(),
                             [&](double value) {
                               if (std::isnan(value)) return Colour{};
                               const double place = is_logarithmic_ ? std::log10(value) : value;
                               return colour_at((place - ends_.x) / (ends_.y - ends_.x));
                             });
      const int top = static_cast<int>(down) * side;
      for (int y = top; y < std::min(top + side, image.height); ++y) paint_row(row, side, y, image);
    }
  });
  return image;
}

void Shading::paint_row(std::span<const Colour> row, int side, int y, Image& image) const {
  const double pixels_each = static_cast<double>(bin_) / side;
  // The sky is an ellipse about the middle, whose rim is blended into the page.
  const double middle = camera_.view.width / 2.0;
  const double half = camera_.half_chord((y + 0.5) * pixels_each);
  const double upper = camera_.half_chord(y * pixels_each);
  const double lower = camera_.half_chord((y + 1) * pixels_each);
  const double blur = std::isinf(half) ? 1 : std::max(std::abs(upper - lower), pixels_each);
  Colour* const pixels = &image.at(0, y);
  for (int x = 0, width = image.width; x < width; ++x) {
    const Colour colour = row[static_cast<std::size_t>(side == 1 ? x : x / side)];
    const double off = (std::abs((x + 0.5) * pixels_each - middle) - half) / blur + 0.5;
    pixels[x] =
        off <= 0 ? colour : mixed(colour, {255, 255, 255}, half == 0 ? 1 : std::min(off, 1.0));
  }
}

}  // namespace skytune
