#include "python/native/arrays.h"

#include "core/progress.h"
#include "core/units.h"
#include "kernels/healpix/sky_map.h"
#include "kernels/match/groups.h"
#include "kernels/match/knobs.h"
#include "python/native/tables.h"

namespace skytune::python {
namespace {

/// Stands for arrays where tuned defaults are chosen by the size of the inputs.
class LentPositions : public LentInput {
 public:
  LentPositions(std::string name, Positions positions)
      : LentInput(std::move(name)), rows_(positions.size()) {
    if (positions.dec.size() != rows_)
      throw Error("{}: has {} but {}", this->name(), counted(rows_, "longitude"),
                  counted(positions.dec.size(), "latitude"));
  }

  double bytes() const override { return static_cast<double>(2 * sizeof(double) * rows_); }

  void report_invalid(std::size_t invalid_rows) const {
    if (invalid_rows == 0) return;
    notice(fmt::format("{}: {} of {} without a valid position", name(), with_commas(invalid_rows),
                       counted(rows_, "row")));
  }

 private:
  std::size_t rows_;
};

/// NumPy indexes with int64, and would wrap -1 in an array of unsigned rows.
template <class T>
Integers widened(Buffer<T> narrow, const Execution& execution) {
  Integers wide(narrow.size());
  parallel_for(execution, wide.size(), [&](const Block& block) {
    std::copy_n(&narrow[block.begin], block.size(), &wide[block.begin]);
  });
  return wide;
}

}  // namespace

std::tuple<Integers, Integers, Buffer<double>> match(Call& call, Positions first, Positions second,
                                                     const std::string& radius,
                                                     const std::string& find) {
  const LentPositions input1("<table 1>", first);
  const LentPositions input2("<table 2>", second);
  const Workload& job = workload_named("match");
  const Arguments arguments =
      arguments_for(job, {input1.name(), input2.name()}, {{"radius", radius}, {"find", find}});
  const MatchProblem problem{.radius = arguments.parse("radius", parse_angle),
                             .find = choose<Find>("find", find,
                                                  {{"best", Find::best},
                                                   {"best1", Find::best1},
                                                   {"best2", Find::best2},
                                                   {"mutual", Find::mutual},
                                                   {"all", Find::all}})};
  const MatchTuning tuning = tuning_among(match_knobs(), call.knobs_for(job, arguments));
  const PageReuse reuse;
  Matches found = crossmatch(first, second, problem, tuning);
  input1.report_invalid(found.invalid_rows1);
  input2.report_invalid(found.invalid_rows2);
  return {widened(std::move(found.rows1), tuning), widened(std::move(found.rows2), tuning),
          std::move(found.separations)};
}

std::tuple<Integers, Integers> group(Call& call, Positions positions, const std::string& radius) {
  const LentPositions input("<table>", positions);
  const Workload& job = workload_named("group");
  const Arguments arguments = arguments_for(job, {input.name()}, {{"radius", radius}});
  const MatchProblem problem{.radius = arguments.parse("radius", parse_angle)};
  const MatchTuning tuning = tuning_among(match_knobs(), call.knobs_for(job, arguments));
  const PageReuse reuse;
  Friends friends = find_friends(positions, problem, tuning);
  input.report_invalid(friends.invalid_rows);
  Integers& sizes = friends.groups.sizes;
  parallel_for(tuning, sizes.size(), [&](const Block& block) {
    for (std::int64_t& size : std::span(&sizes[block.begin], block.size()))
      size = std::max<std::int64_t>(size, 1);
  });
  return {widened(std::move(friends.groups.ids), tuning), std::move(sizes)};
}

Integers healpix_index(Call& call, Positions positions, int order, bool is_ring) {
  if (order < 0 || order > healpix::deepest_order)
    throw Error("order: {} is outside 0 to {}", order, healpix::deepest_order);
  const LentPositions input("<table>", positions);
  const healpix::MapTuning tuning =
      tuning_among(healpix::map_knobs(), call.knobs_for(workload_named("skymap"), {}));
  Integers pixels(positions.size());
  std::atomic<std::size_t> invalid_rows = 0;
  parallel_for(tuning, pixels.size(), [&](const Block& block) {
    const std::span cells(reinterpret_cast<healpix::Cell*>(&pixels[block.begin]), block.size());
    const CleanPositions clean(positions.slice(block.begin, block.size()),
                               tuning.with_blocks_of(block.size()));
    healpix::find_pixels({.order = order, .is_ring = is_ring}, tuning.pixelizer, clean.positions,
                         cells.data());
    if (clean.invalid_rows == 0) return;
    invalid_rows += clean.invalid_rows;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (clean.wanted[i] == 0) pixels[block.begin + i] = -1;
    }
  });
  input.report_invalid(invalid_rows);
  return pixels;
}

}  // namespace skytune::python
