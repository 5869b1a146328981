#include "jobs/match/job.h"

#include "core/difference.h"
#include "core/progress.h"
#include "core/stages.h"
#include "io/compare.h"
#include "jobs/match/in_zones.h"
#include "jobs/match/knobs.h"
#include "kernels/median.h"

namespace skytune {
namespace {

namespace fs = std::filesystem;

MatchTally tally_of(const Matches& found, const std::array<const MatchRows*, 2>& tables,
                    const MatchPlan& plan, const Execution& execution) {
  MatchTally tally{.pairs = found.size(),
                   .median_separation = median_of(found.separations, execution),
                   .chance_pairs = found.chance_pairs};
  for (std::size_t side = 0; side < 2; ++side) {
    const std::size_t rows = tally.rows[side] = tables[side]->size();
    tally.gaps[side] = tables[side]->gaps;
    tally.gaps[side].rows[Gaps::position] = side == 0 ? found.invalid_rows1 : found.invalid_rows2;
    const Buffer<Row>& in_pairs = side == 0 ? found.rows1 : found.rows2;
    tally.matched[side] =
        plan.can_repeat(side)
            ? rows - mark_offsets(execution, mark_unmatched(in_pairs, rows, execution)).back()
            : found.size();
  }
  return tally;
}

/// Returns the output, which holds the tables whole.
std::unique_ptr<TableSource> match_in_memory(MatchPlan& plan, const MatchProblem& problem,
                                             const MatchTuning& tuning,
                                             std::vector<MatchTally>& tallies) {
  std::optional<Stage> stage(std::in_place, "read");
  std::vector<JoinedTable> tables(plan.inputs.size());
  std::vector<std::size_t> sizes(tables.size());
  std::vector<MatchRows> rows(tables.size());
  for (std::size_t i = 0; i < tables.size(); ++i) {
    tables[i].excerpt = plan.inputs[i].read_all(tuning);
    sizes[i] = tables[i].excerpt.rows();
  }
  for (std::size_t i = 0; i < tables.size(); ++i)
    rows[i] = plan.inputs[i].prepare(tables[i].excerpt, common_ground(plan.inputs), tuning);
  stage.reset();

  std::vector<Matches> matches;
  for (std::size_t table = 1; table < rows.size(); ++table)
    matches.push_back(match_rows(rows[0], rows[table], plan.request.epoch, problem, tuning));

  stage.emplace("write");
  tallies.clear();
  for (std::size_t table = 1; Matches& found : matches) {
    tallies.push_back(tally_of(found, {rows.data(), &rows[table]}, plan, tuning));
    if (plan.has_groups(table))
      tables[table].groups.emplace(group_pairs(found, sizes[0], sizes[table], tuning), tuning);
    tables[table++].separations = to_column(std::move(found.separations));
  }
  rows.clear();
  const JoinedRows joined = join_rows(matches, sizes, plan.request.join, tuning);
  matches.clear();
  TableView view = plan.view(joined, std::move(tables));
  return stream_of(std::move(view), tuning);
}

class MatchJob : public TableJob {
 public:
  std::string name() const override { return "match"; }
  std::string summary() const override { return "Crossmatch catalogues by position on the sky"; }
  std::string inputs_help() const override {
    return "Two tables, or more to match each to the first; FILE#2 or FILE#NAME picks one of a "
           "file's tables";
  }
  std::string example() const override {
    return "skytune match gaia.fits 2mass.fits --radius 1arcsec -o matched.fits";
  }
  const KnobSpace& knobs() const override { return match_job_knobs(); }
  std::vector<Option> options() const override { return match_options(); }
  void check(const Arguments& arguments) const override { const MatchRequest request(arguments); }

  void write(const Arguments& arguments, const KnobValues& knobs,
             const Destination& destination) const override {
    WithLongTuning<MatchTuning> tuning = match_job_knobs().tuning(knobs);
    LongRun run(name(), arguments, destination, tuning, tuning);
    if (run.is_finished()) return;
    std::optional<Stage> stage(std::in_place, "read");
    MatchPlan plan(arguments);
    const std::unique_ptr<TableOutput> output = run.open_output();
    run.allow_for_formats(held_bytes(destination, plan.column_count()));
    for (const MatchInput& input : plan.inputs) run.allow_for_formats(input.held_bytes());
    for (MatchInput& input : plan.inputs) {
      if (run.has_checkpoint()) input.store(run);
    }
    stage.reset();

    MatchProblem problem = plan.request.problem;
    problem.pair_limit = run.memory_bytes() / 64;
    std::vector<MatchTally> tallies;
    std::unique_ptr<TableSource> joined;
    if (run.in_memory([&] {
          const PageReuse reuse;
          joined = match_in_memory(plan, problem, tuning, tallies);
        })) {
      plan.report_gaps(tallies);
      stage.emplace("write");
      run.write(*output, std::move(joined), "whole");
    } else {
      tallies = match_in_zones(plan, tuning, output.get(), run);
    }
    notice(plan.summary(tallies));
  }

  std::optional<std::string> difference(const fs::path& expected,
                                        const fs::path& actual) const override {
    if (!byte_difference(expected, actual)) return std::nullopt;
    return file_table_difference(expected, actual,
                                 {.relative = separation_tolerance, .column = separation_column});
  }

  std::string problem_class(const Arguments& arguments) const override {
    // From about an arcminute, measuring pairs outweighs finding them.
    const MatchRequest request(arguments);
    return Workload::problem_class(arguments) +
           (!request.has_errors && request.problem.radius >= 1.0 / 60 ? ", wide radius" : "");
  }

  std::string describe(const fs::path& answer) const override {
    return counted(count_rows(*open_tables({answer}), {}), "pair");
  }
};

}  // namespace

const TableJob& match_job() {
  static const MatchJob job;
  return job;
}

}  // namespace skytune
