#include "python/native/renderer.h"

#include "core/progress.h"

namespace skytune::python {
namespace {

const KnobTable<reduce::Tuning>& drawing_knobs() {
  static const KnobTable<reduce::Tuning> table([](KnobTable<reduce::Tuning>& knobs) {
    reduce::declare_knobs(knobs);
    knobs.execution();
  });
  return table;
}

}  // namespace

Renderer::Renderer(Call& call, const Inputs& inputs, Options options)
    : names_(inputs.names),
      options_(std::move(options)),
      request_(arguments_for(workload_named("plot"), names_, options_)) {
  const Loans loans = lend(inputs);
  const Workload& job = workload_named("plot");
  Arguments arguments = arguments_for(job, names_, options_);
  // The defaults for many views are those that were tuned on a tour.
  arguments.options.at("tour") = "2";
  const KnobValues chosen = call.knobs_for(job, arguments);
  tuning_ = tuning_among(drawing_knobs(), chosen);

  subject_ = Subject::open(arguments, request_);
  const bool is_sky = request_.projection != render::Projection::plane;
  subject_->with_final_types(tuning_, [&] {
    cache_ = render::PointCache::make(is_sky, chosen.at("cache") != "flat", tuning_);
    PerWorker<render::Extent> extents(tuning_);
    subject_->scan(tuning_, [&](std::size_t worker, const render::RawPoints& points) {
      if (!is_sky || !extents[worker].needs_whole_sky()) extents[worker].add(points);
      cache_->add(worker, points);
    });
    cache_->finish();
    for (std::size_t worker = 0; worker < extents.size(); ++worker) extent_.merge(extents[worker]);
  });
  const std::string report = subject_->report();
  call.mark_answered();
  notice(report);
}

Picture Renderer::draw(Options view) const {
  view.insert(options_.begin(), options_.end());
  const PlotRequest request(arguments_for(workload_named("plot"), names_, view));
  const Figure figure(request);
  const render::View shown =
      request.view(figure.width(), figure.height(), subject_->frame, extent_);
  const PageReuse reuse;
  render::Canvas canvas(shown, subject_->is_weighted,
                        static_cast<double>(cache_->points_near(render::Camera(shown))), tuning_);
  cache_->draw(canvas);
  render::Grid grid = canvas.finish();
  subject_->complete(shown, tuning_, grid);
  const Shading shading(shown, grid, std::max(request.bin, 1), subject_->shows_mean, request,
                        tuning_);
  Image image = figure.compose(shown, shading, subject_->captions);
  return {.grid = std::move(grid), .image = std::move(image)};
}

}  // namespace skytune::python
