#include "jobs/plot/job.h"

#include <atomic>

#include "core/progress.h"
#include "core/stages.h"
#include "core/units.h"
#include "jobs/filter/where.h"
#include "jobs/plot/subject.h"
#include "jobs/reduce/coordsys.h"
#include "jobs/table_job.h"
#include "kernels/render/point_cache.h"

namespace skytune {
namespace {

using render::Canvas;
using render::Grid;
using render::RawPoints;
using render::View;

enum class Caching { none, flat, tiled, automatic };

struct PlotTuning : reduce::Tuning {
  Caching cache = Caching::automatic;
};

const KnobTable<PlotTuning>& plot_knobs() {
  static const KnobTable<PlotTuning> table([](KnobTable<PlotTuning>& knobs) {
    knobs.choice("cache", &PlotTuning::cache, "How points are kept between reading and drawing",
                 {{"none", Caching::none},
                  {"flat", Caching::flat},
                  {"tiled", Caching::tiled},
                  {"auto", Caching::automatic}});
    reduce::declare_knobs(knobs);
    knobs.execution();
  });
  return table;
}

/// The two stages: reads the subject when it is made, and then draws any view of it.
class Studio {
 public:
  Studio(Subject& subject, const PlotRequest& request, const Figure& figure,
         const PlotTuning& tuning)
      : subject_(subject), tuning_(tuning) {
    const auto view_of = [&](const render::Extent& extent) {
      return request.view(figure.width(), figure.height(), subject.frame, extent);
    };
    view_ = view_of({});
    const bool is_automatic = tuning.cache == Caching::automatic;
    if (tuning.cache == Caching::none && !request.follows_data()) return;
    if (tuning.cache != Caching::none) {
      const bool is_tiled = is_automatic ? request.frames > 1 : tuning.cache == Caching::tiled;
      cache_ = render::PointCache::make(view_.is_sky(), is_tiled, tuning);
    }
    // A single view needs no cache from the moment that it is known: at once if the options give
    // it, or as soon as the rows have spread over the sky.
    if (is_automatic && request.frames == 1)
      early_.emplace(view_, subject.is_weighted, subject.expected_points, tuning);
    std::atomic<bool> is_known = !request.follows_data();
    PerWorker<render::Extent> extents(tuning);
    const Stage stage("cache");
    subject.scan(tuning, [&](std::size_t worker, const RawPoints& points) {
      if (!is_known.load(std::memory_order_relaxed)) {
        extents[worker].add(points);
        if (view_.is_sky() && extents[worker].needs_whole_sky()) is_known = true;
      }
      if (early_ && is_known.load(std::memory_order_relaxed)) {
        early_->add(worker, points);
      } else if (cache_) {
        cache_->add(worker, points);
      }
    });
    if (cache_) cache_->finish();
    if (is_known) return;
    early_.reset();
    for (std::size_t worker = 1; worker < extents.size(); ++worker)
      extents[0].merge(extents[worker]);
    view_ = view_of(extents[0]);
  }

  /// As the options and the extent of the points make it.
  const View& view() const { return view_; }
  const Execution& execution() const { return tuning_; }

  Grid draw(const View& view) {
    const Stage stage("render");
    std::optional<Canvas> fresh;
    const double points = cache_ ? static_cast<double>(cache_->points_near(render::Camera(view)))
                                 : subject_.expected_points;
    Canvas& canvas = early_ ? *early_ : fresh.emplace(view, subject_.is_weighted, points, tuning_);
    if (cache_) {
      cache_->draw(canvas);
    } else {
      subject_.scan(tuning_,
                    [&](std::size_t worker, const RawPoints& strip) { canvas.add(worker, strip); });
    }
    Grid grid = canvas.finish();
    subject_.complete(view, tuning_, grid);
    return grid;
  }

 private:
  Subject& subject_;
  const PlotTuning& tuning_;
  View view_;
  std::unique_ptr<render::PointCache> cache_;
  /// Of the one view, with the points that were drawn as they were read.
  std::optional<Canvas> early_;
};

/// The side of a bin, from 1 to 4 pixels, at which most bins that have points have several.
int bin_for(const Grid& grid, double points) {
  const auto occupied = static_cast<double>(
      std::ranges::count_if(grid.bins, [](const Grid::Bin& bin) { return bin.count > 0; }));
  const double crowding = points / std::max(occupied, 1.0);
  if (crowding > 4) return 1;
  if (crowding > 1.6) return 2;
  return crowding > 1.15 ? 3 : 4;
}

struct Drawing {
  Image image;
  /// For the closing notice.
  std::string summary;
};

Drawing draw_one(Studio& studio, const Subject& subject, const PlotRequest& request,
                 const Figure& figure) {
  const Grid grid = studio.draw(studio.view());
  const Stage stage("paint");
  double points = 0;
  for (const Grid::Bin& bin : grid.bins) points += bin.count;
  const int usual_bin = subject.is_continuous ? 1 : bin_for(grid, points);
  const Shading shading(studio.view(), grid, request.bin != 0 ? request.bin : usual_bin,
                        subject.shows_mean, request, studio.execution());
  const auto [low, high] = shading.limits();
  std::string summary =
      subject.is_continuous ? "" : with_commas(static_cast<std::uint64_t>(points)) + " in view; ";
  summary += fmt::format("colours from {:.6g} to {:.6g} ({})", low, high,
                         shading.is_logarithmic() ? "log" : "linear");
  return {.image = figure.compose(studio.view(), shading, subject.captions),
          .summary = points == 0 ? "nothing is in view" : summary};
}

/// Each view is drawn at full size, and then shrunk to its place on the sheet.
Drawing draw_tour(Studio& studio, const Subject& subject, const PlotRequest& request,
                  const Figure& figure) {
  const int across = static_cast<int>(std::ceil(std::sqrt(request.frames)));
  Image sheet(figure.width(), figure.height(), {255, 255, 255});
  std::vector<double> seconds;
  const PageReuse from_view_to_view;
  for (int frame = 0; frame < request.frames; ++frame) {
    const View view = view_on_tour(studio.view(), frame, request.frames);
    const Stopwatch watch;
    const Grid grid = studio.draw(view);
    seconds.push_back(watch.seconds());
    const Stage stage("paint");
    const Shading shading(view, grid, across, subject.shows_mean, request, studio.execution());
    paste(shading.paint_bins(), frame % across * sheet.width / across,
          frame / across * sheet.height / across, sheet);
  }
  std::ranges::sort(seconds);
  return {.image = std::move(sheet),
          .summary = fmt::format("{} views, drawn in {} at the median and {} at most",
                                 request.frames, format_duration(seconds[seconds.size() / 2]),
                                 format_duration(seconds.back()))};
}

class PlotJob : public Workload {
 public:
  std::string name() const override { return "plot"; }
  std::string summary() const override {
    return "Draw the density of rows on the sky or a plane, or a HEALPix map";
  }
  const KnobSpace& knobs() const override { return plot_knobs(); }

  std::vector<Option> options() const override {
    std::vector<Option> list = PlotRequest::options();
    list.push_back(coordsys_option());
    std::ranges::move(where_options(), std::back_inserter(list));
    list.push_back(skip_bad_option());
    return list;
  }

  void check(const Arguments& arguments) const override { const PlotRequest request(arguments); }

  void run(const Arguments& arguments, const KnobValues& knobs,
           const std::filesystem::path& answer) const override {
    OutputFile output(answer, false);
    plot(arguments, knobs, output);
  }

  std::string problem_class(const Arguments& arguments) const override {
    return Workload::problem_class(arguments) + (PlotRequest(arguments).frames > 1 ? ", tour" : "");
  }
};

}  // namespace

void plot(const Arguments& arguments, const KnobValues& knobs, OutputFile& output) {
  const PlotRequest request(arguments);
  const PlotTuning tuning = plot_knobs().tuning(knobs);
  const Figure figure(request);
  std::optional<Stage> stage(std::in_place, "open");
  const std::unique_ptr<Subject> subject = Subject::open(arguments, request);
  stage.reset();

  std::optional<Drawing> drawing;
  subject->with_final_types(tuning, [&] {
    Studio studio(*subject, request, figure, tuning);
    drawing = (request.frames > 1 ? draw_tour : draw_one)(studio, *subject, request, figure);
  });
  const std::string report = subject->report();
  stage.emplace("write");
  output.write(drawing->image.png());
  output.commit();
  notice(report + "; " + drawing->summary);
}

const Workload& plot_job() {
  static const PlotJob job;
  return job;
}

}  // namespace skytune
