#include "jobs/skymap/job.h"

#include "core/progress.h"
#include "core/stages.h"
#include "core/units.h"
#include "io/compare.h"
#include "io/doubles.h"
#include "jobs/filter/where.h"
#include "jobs/reduce/results.h"
#include "jobs/skymap/map_table.h"
#include "kernels/healpix/sky_map.h"

namespace skytune {
namespace {

namespace fs = std::filesystem;

using Tuning = WithLongTuning<healpix::MapTuning>;

const KnobTable<Tuning>& skymap_knobs() {
  static const KnobTable<Tuning> table([](KnobTable<Tuning>& knobs) {
    healpix::declare_map_knobs(knobs);
    declare_long_knobs(knobs);
  });
  return table;
}

/// The map is written as it is reduced, but whatever reads it will hold it whole.
void check_room(const MapRequest& request, const MapTable& map, const fs::path& path) {
  const std::uint64_t pixels = healpix::cell_count(request.order);
  const double bytes = static_cast<double>(pixels) * static_cast<double>(map.row_bytes());
  const auto refuse_above = [&](std::uint64_t room, std::string_view what) {
    if (bytes <= static_cast<double>(room)) return;
    throw Error(
        "a full-sky map at order {} has {} pixels and takes {}, more than the {} of {}; lower "
        "--order, or leave out --full-sky",
        request.order, with_commas(pixels), format_bytes(bytes),
        format_bytes(static_cast<double>(room)), what);
  };
  refuse_above(available_memory(), "memory");
  std::error_code unknown;
  if (!path.empty() && path != "-" && !fs::is_other(path, unknown))
    refuse_above(fs::space(fs::absolute(path).parent_path(), unknown).available, "free disk");
}

/// The largest finite value of a column, for each of its rows.
std::vector<double> largest_of(const arrow::RecordBatch& table, int column) {
  std::vector<double> sizes(static_cast<std::size_t>(table.num_rows()));
  double largest = 0;
  for (const double value : std::span(
           read_doubles(*table.column_data(column), 0, sizes.size(), sizes.data()), sizes.size())) {
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  }
  std::ranges::fill(sizes, largest / 1000);
  return sizes;
}

class SkymapJob : public TableJob {
 public:
  std::string name() const override { return "skymap"; }
  std::string summary() const override { return "Count or combine rows in HEALPix pixels"; }
  std::string inputs_help() const override { return many_inputs_help; }
  std::string example() const override {
    return "skytune skymap gaia.fits --order 8 --value parallax:median -o map.fits";
  }
  const KnobSpace& knobs() const override { return skymap_knobs(); }

  std::vector<Option> options() const override {
    std::vector<Option> list = MapRequest::options();
    list.push_back(coordsys_option());
    std::ranges::move(where_options(), std::back_inserter(list));
    list.push_back(skip_bad_option());
    std::ranges::move(long_run_options(), std::back_inserter(list));
    return list;
  }

  void write(const Arguments& arguments, const KnobValues& knobs,
             const Destination& destination) const override {
    const MapRequest request(arguments);
    Tuning tuning = skymap_knobs().tuning(knobs);
    LongRun run(name(), arguments, destination, tuning, tuning);
    if (run.is_finished()) return;
    const std::unique_ptr<TableOutput> output = run.open_output();
    std::optional<Stage> stage(std::in_place, "open");
    StripSource input(arguments, &run);
    const Coordsys coordsys(arguments, input.find_positions().frame);
    const healpix::MapGrid grid{
        .order = request.order, .is_ring = request.is_ring, .rotation = coordsys.rotation};

    const std::size_t columns = request.values.size() + 2;
    run.allow_for_formats(
        std::max(input.table().held_bytes(columns), held_bytes(destination, columns)));

    std::optional<MapTable> table;
    std::unique_ptr<Reducer> map;
    // Quantiles are found as the map is written, from copies of their rows.
    const bool has_quantiles =
        std::ranges::count(request.values, Combiner::quantile, &MapValue::combiner) > 0;
    with_reducers(run, has_quantiles ? 0.25 : 0.9, [&](const MakeReducer& make_reducer) {
      stage.emplace("accumulate");
      std::unique_ptr<Reducer> reducer;
      input.with_final_types({tuning}, [&] {
        table.emplace(request, input, coordsys,
                      request.is_full_sky && output && output->format() == "fits");
        if (request.is_full_sky) check_room(request, *table, destination.path);
        reducer = nullptr;
        reducer = make_reducer({.columns = table->needs(),
                                .last_key = healpix::cell_count(request.order) - 1,
                                .expected_rows = input.expected_rows()},
                               tuning, 1);
        const auto add = [&](const Strip& strip) {
          // NOLINTNEXTLINE(*-member-init): filled at once.
          std::array<healpix::Cell, reduce::strip_rows> cells;
          healpix::find_pixels(grid, tuning.pixelizer, strip.positions, cells.data());
          reducer->add(strip.worker,
                       {.size = strip.size, .keys = cells.data(), .lanes = strip.lanes.data()});
        };
        input.scan(table->sources(), {tuning}, add, std::nullopt, {reducer.get()});
      });
      stage.emplace("reduce");
      reducer->finish();
      map = std::move(reducer);
    });
    input.report_invalid();

    stage.emplace("write");
    map->hand_over([&](const ReducedGroups& groups) {
      const std::size_t pixels = output->write(*table->stream(groups, input.rows()), {tuning});
      output->commit();
      notice(fmt::format("{}; {} at order {} ({}, {})", input.summary(), counted(pixels, "pixel"),
                         request.order, request.is_ring ? "RING" : "NESTED",
                         coordsys.frame.label()));
    });
  }

  std::optional<std::string> difference(const fs::path& expected,
                                        const fs::path& actual) const override {
    return file_table_difference(expected, actual,
                                 {.relative = sum_tolerance, .sizes = largest_of});
  }

  std::string describe(const fs::path& answer) const override {
    return counted(count_rows(*open_tables({answer}), {}), "pixel");
  }

  std::string problem_class(const Arguments& arguments) const override {
    // A dense table fits in cache up to about order 8, and in memory up to about order 11.
    const int order = MapRequest(arguments).order;
    const char* const beyond = order <= 11 ? ", order 9 to 11" : ", order 12 up";
    return Workload::problem_class(arguments) + (order <= 8 ? "" : beyond);
  }
};

}  // namespace

const TableJob& skymap_job() {
  static const SkymapJob job;
  return job;
}

}  // namespace skytune
