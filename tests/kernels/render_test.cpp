#include <algorithm>

#include "kernels/render/graticule.h"
#include "kernels/render/point_cache.h"
#include "kernels/render/projector.h"
#include "tests/support/each_target.h"
#include "tests/support/skies.h"

namespace skytune::test {
namespace {

using render::Projection;
using render::View;

View any_view(Random& random, int trial) {
  const Point centre = awkward_places()[random() % awkward_places().size()];
  View view{.projection = static_cast<Projection>(trial % 3),
            .width = 90,
            .height = 50,
            .centre = {.x = centre.ra, .y = centre.dec},
            .scale = {.x = 0.25, .y = -0.3},
            .rotation = uniform(random, -180, 180)};
  if (view.is_sky()) view.fit_sky();
  view.zoom(std::exp(uniform(random, 0, trial % 2 == 0 ? 2 : 9)));
  return view;
}

TEST(Render, ProjectingUndoesUnprojectingWithTheSameBitsOnEveryCpu) {
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const render::Camera camera(any_view(random, trial));
    const render::Pair pixel{.x = uniform(random, 25, 65), .y = uniform(random, 15, 35)};
    const render::Pair place = camera.unproject(pixel).value();
    const auto projected = [&]<class Coordinate>(Coordinate x) {
      Coordinate y = 0;
      const render::Points<Coordinate> point{1, &x, &y, nullptr};
      render::pack({.x = {&place.x, 1}, .y = {&place.y, 1}}, point);
      std::pair<float, float> found;
      render::project(camera, point, &found.first, &found.second);
      return found;
    };
    const auto find = [&] {
      return camera.view.is_sky() ? projected(render::Angle{}) : projected(0.0);
    };
    const auto usual = find();
    ASSERT_NEAR(usual.first, pixel.x, 0.002) << trial;
    ASSERT_NEAR(usual.second, pixel.y, 0.002) << trial;
    for_each_target([&] { ASSERT_EQ(find(), usual); });
  }
}

TEST(Render, TheLargestViewInFloatsIsGoodToItsStatedShareOfAPixel) {
  Random random(4);
  for (int trial = 0; trial < 20'000; ++trial) {
    const Point centre = anywhere(random);
    const bool is_upright = trial % 3 == 0;
    const render::Camera camera({.projection = static_cast<Projection>(trial % 2),
                                 .width = 1200,
                                 .height = 720,
                                 .centre = {.x = centre.ra, .y = is_upright ? 0 : centre.dec},
                                 .scale = {.x = -3999, .y = 3999},
                                 .rotation = is_upright ? 0 : uniform(random, -180, 180)});
    const render::Pair pixel{.x = uniform(random, 0, 1200), .y = uniform(random, 0, 720)};
    const render::Pair place = camera.unproject(pixel).value();
    render::Angle longitude = 0;
    render::Angle latitude = 0;
    const render::Points<render::Angle> point{1, &longitude, &latitude, nullptr};
    render::pack({.x = {&place.x, 1}, .y = {&place.y, 1}}, point);
    float x = 0;
    float y = 0;
    render::project(camera, point, &x, &y);
    ASSERT_NEAR(x, pixel.x, 0.002) << trial;
    ASSERT_NEAR(y, pixel.y, 0.002) << trial;
  }
}

TEST(Render, TilesSkipMuchButNothingThatIsInView) {
  Random random(2);
  Points points;
  for (const Point place : awkward_places()) {
    for (int i = 0; i < 60; ++i)
      points.add(move_on_sphere(place, std::exp(uniform(random, -6, 4)), uniform(random, 0, 360)));
  }
  const reduce::Tuning tuning{Execution{.threads = 1}};
  const auto each_strip = [&](auto& target) {
    parallel_for(tuning.with_blocks_of(reduce::strip_rows), points.size(), [&](const Block& block) {
      const Positions strip = points.positions().slice(block.begin, block.size());
      target.add(0, render::RawPoints{.x = strip.ra, .y = strip.dec});
    });
  };
  std::size_t skipped = 0;
  for (int trial = 0; trial < 90; ++trial) {
    const View view = any_view(random, trial);
    const auto cache = render::PointCache::make(view.is_sky(), true, tuning);
    each_strip(*cache);
    cache->finish();
    render::Canvas cached(view, false, 0, tuning);
    render::Canvas direct(view, false, 0, tuning);
    cache->draw(cached);
    each_strip(direct);
    ASSERT_TRUE(std::ranges::equal(cached.finish().bins, direct.finish().bins, {},
                                   &render::Grid::Bin::count, &render::Grid::Bin::count))
        << trial;
    skipped += points.size() - cache->points_near(cached.camera());
  }
  EXPECT_GT(skipped, 30 * points.size());
}

TEST(Render, EveryViewHasAGraticule) {
  Random random(3);
  for (int trial = 0; trial < 60; ++trial) {
    const render::Graticule lines(any_view(random, trial), 12, render::Ruling::linear,
                                  render::Ruling::linear);
    ASSERT_GE(lines.segments.size(), 2) << trial;
    ASSERT_FALSE(lines.labels.empty()) << trial;
  }
}

TEST(Render, TicksAreRoundAndDistinct) {
  using render::Ruling;
  const auto labels = [](double low, double high, Ruling ruling) {
    std::string text;
    for (const render::Tick& tick : render::ticks_between(low, high, 4, ruling))
      text += tick.label + " ";
    return text;
  };
  EXPECT_EQ(labels(-0.11, 0.21, Ruling::linear), "-0.1 0 0.1 0.2 ");
  EXPECT_EQ(labels(59000.0001, 59000.00035, Ruling::linear), "59000.0001 59000.0002 59000.0003 ");
  EXPECT_EQ(labels(1e44, 3.5e44, Ruling::linear), "1e+44 2e+44 3e+44 ");
  EXPECT_EQ(labels(-1.2, 2.1, Ruling::logarithmic), "0.1 1 10 100 ");
  EXPECT_EQ(labels(-0.7, 0.7, Ruling::longitude), "359.5° 0° 0.5° ");
  EXPECT_EQ(labels(-50, 50, Ruling::latitude), "-30° 0° +30° ");
}

}  // namespace
}  // namespace skytune::test
