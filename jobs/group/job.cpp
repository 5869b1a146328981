#include "jobs/group/job.h"

#include "core/progress.h"
#include "core/stages.h"
#include "jobs/group/in_zones.h"
#include "jobs/match/knobs.h"
#include "kernels/select.h"

namespace skytune {
namespace {

GroupAction parse_action(const std::string& text) {
  return choose<GroupAction>("action", text,
                             {{"identify", GroupAction::identify},
                              {"keep0", GroupAction::keep0},
                              {"keep1", GroupAction::keep1}});
}

MatchProblem parse_problem(const Arguments& arguments) {
  if (arguments.inputs.size() != 1)
    throw Error("group takes one table, and was given {}", arguments.inputs.size());
  return parse_radius_options(arguments, !arguments.options.at("error").empty());
}

/// Returns the output, which holds the table whole.
std::unique_ptr<TableSource> group_in_memory(MatchInput& input, const GroupOutput& columns,
                                             const MatchProblem& problem, const MatchTuning& tuning,
                                             GroupTally& tally) {
  std::optional<Stage> stage(std::in_place, "read");
  const Excerpt all = input.read_all(tuning);
  const MatchRows rows = input.prepare(all, {.keys_are_text = input.has_text_key()}, tuning);
  stage.reset();
  Friends friends = friends_among(rows, problem, tuning);

  stage.emplace("write");
  tally = {.rows = rows.size(),
           .groups = friends.groups.count,
           .alone = mark_offsets(tuning, friends.leads).back() - friends.groups.count,
           .gaps = rows.gaps};
  tally.gaps.rows[Gaps::position] = friends.invalid_rows;
  return stream_of(columns.view(all, std::move(friends), tuning), tuning);
}

class GroupJob : public TableJob {
 public:
  std::string name() const override { return "group"; }
  std::string summary() const override {
    return "Find the friends-of-friends groups in one catalogue";
  }
  std::string inputs_help() const override {
    return "The table; FILE#2 or FILE#NAME picks one of a file's tables";
  }
  std::string example() const override {
    return "skytune group detections.fits --radius 2arcsec --action keep1 -o unique.fits";
  }
  const KnobSpace& knobs() const override { return match_job_knobs(); }

  std::vector<Option> options() const override {
    std::vector<Option> list = radius_options();
    list.insert(list.begin() + 1,
                {{.name = "action",
                  .value_name = "ACTION",
                  .help = "identify adds GroupID and GroupSize; keep0 keeps the lone rows; keep1 "
                          "those and the first of each group",
                  .default_value = "identify",
                  .check = parse_action},
                 {.name = "columns", .value_name = "A,B", .help = "The columns to write"}});
    std::ranges::move(table_options("", false), std::back_inserter(list));
    list.push_back(skip_bad_option());
    std::ranges::move(long_run_options(), std::back_inserter(list));
    return list;
  }

  void check(const Arguments& arguments) const override { parse_problem(arguments); }

  void write(const Arguments& arguments, const KnobValues& knobs,
             const Destination& destination) const override {
    const MatchProblem problem = parse_problem(arguments);
    const GroupAction action = arguments.parse("action", parse_action);
    WithLongTuning<MatchTuning> tuning = match_job_knobs().tuning(knobs);
    LongRun run(name(), arguments, destination, tuning, tuning);
    if (run.is_finished()) return;
    std::optional<Stage> stage(std::in_place, "read");
    MatchInput input(arguments, arguments.inputs.front(), "", false);
    const GroupOutput columns(input, action, arguments.options.at("columns"));
    const std::unique_ptr<TableOutput> output = run.open_output();
    run.allow_for_formats(
        std::max(input.held_bytes(), held_bytes(destination, input.wanted().size() + 2)));
    if (run.has_checkpoint()) input.store(run);
    stage.reset();

    GroupTally tally;
    std::unique_ptr<TableSource> table;
    if (run.in_memory([&] { table = group_in_memory(input, columns, problem, tuning, tally); })) {
      input.report(tally.gaps, tally.rows);
      stage.emplace("write");
      run.write(*output, std::move(table), "whole");
    } else {
      tally = group_in_zones(input, columns, problem, tuning, output.get(), run);
    }
    notice(fmt::format("{}; {} in {}, {} alone", input.summary(tally.rows),
                       with_commas(tally.rows - tally.alone), counted(tally.groups, "group"),
                       with_commas(tally.alone)));
  }
};

}  // namespace

const TableJob& group_job() {
  static const GroupJob job;
  return job;
}

}  // namespace skytune
