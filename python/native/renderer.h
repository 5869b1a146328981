#pragma once

#include "jobs/plot/subject.h"
#include "kernels/render/point_cache.h"
#include "python/native/tables.h"

namespace skytune::python {

struct Picture {
  render::Grid grid;
  Image image;
};

/// The job `plot`, held between its two stages.
class Renderer {
 public:
  /// Reads the inputs, and has no more need of them.
  Renderer(Call& call, const Inputs& inputs, Options options);
  Renderer(const Renderer&) = delete;
  Renderer& operator=(const Renderer&) = delete;

  /// `view` holds more options, which must not change what is read.
  Picture draw(Options view) const;
  /// The label of the horizontal axis, which names the system of a sky.
  const std::string& caption() const { return subject_->captions.across; }

 private:
  std::vector<std::string> names_;
  Options options_;
  /// The subject refers to it.
  PlotRequest request_;
  reduce::Tuning tuning_;
  std::unique_ptr<Subject> subject_;
  std::unique_ptr<render::PointCache> cache_;
  render::Extent extent_;
};

}  // namespace skytune::python
