#include "harness/history/history.h"

#include "core/sqlite.h"
#include "core/units.h"
#include "harness/gate/git.h"
#include "harness/machine.h"

namespace skytune {
namespace {

namespace fs = std::filesystem;

const Database::Format history_format{
    .application_id = 0x534b5948, .version = 1, .holds = "history"};  // "SKYH"

constexpr const char* columns =
    "commit_id, commit_time, ancestors, dirty, machine, name, metric, value, verdict, accepted, "
    "base_commit, ratio, low, high, change";

std::vector<HistoryPoint> read_points(Database& database) {
  std::vector<HistoryPoint> points;
  database.run(fmt::format("SELECT {} FROM points ORDER BY commit_time, ancestors, id", columns),
               {}, [&](Database::Row row) {
                 points.push_back(
                     {.commit = Commit{.id = row.text(),
                                       .time = row.number(),
                                       .ancestors = row.count(),
                                       .dirty = row.count() != 0},
                      .machine = row.text(),
                      .name = row.text(),
                      .metric = row.text(),
                      .value = row.number(),
                      .verdict = row.text(),
                      .accepted = row.count() != 0,
                      .base_commit = row.text(),
                      .ratio = {.value = row.number(), .low = row.number(), .high = row.number()},
                      .change = at_place(database.file().string() + ": is damaged", [&] {
                        return choose("change", row.text(), change_names);
                      })});
               });
  return points;
}

}  // namespace

Commit Commit::find(const Program& program, const fs::path& folder, const std::string& name,
                    double fallback_time) {
  const Git git(program, folder);
  const std::optional<std::string> id = git.commit(name.empty() ? "HEAD" : name);
  if (!id && name.empty())
    throw Error(
        "a history is kept by commit, and there is no git commit here; name one with --commit");
  if (!id) return {.id = name, .time = fallback_time};
  return {
      .id = *id,
      .time = static_cast<double>(
          parse_count(git.run({"show", "--no-patch", "--no-show-signature", "--format=%ct", *id}))),
      .ancestors = parse_count(git.run({"rev-list", "--count", *id})),
      .dirty = name.empty() && !git.run({"status", "--porcelain", "--untracked-files=no"}).empty()};
}

std::vector<HistoryPoint> points_from(const GateResults& results, const Commit& commit) {
  std::vector<HistoryPoint> points;
  for (const CaseResult& result : results.cases) {
    const auto add = [&](const std::string& metric, const Measured& measured) {
      points.push_back({.commit = commit,
                        .machine = machine_key(),
                        .name = result.name,
                        .metric = metric,
                        .value = measured.candidate_median,
                        .verdict = name_of(result.finding, finding_names),
                        .accepted = result.accepted,
                        .base_commit = results.base.commit,
                        .ratio = measured.ratio,
                        .change = measured.change});
    };
    add(name_of(results.metric, metric_names), result.cost);
    if (result.memory) add("peak memory", *result.memory);
  }
  return points;
}

void append_to_history(const fs::path& file, const std::vector<HistoryPoint>& points) {
  Database database(file, true);
  database.transact([&] {
    if (database.claim_if_empty(history_format))
      database.run(
          fmt::format("CREATE TABLE points (id INTEGER PRIMARY KEY, recorded, {})", columns));
    read_points(database);  // Nothing is added to a file that cannot be read back.
    const std::string insert = fmt::format(
        "INSERT INTO points (recorded, {}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        columns);
    for (const HistoryPoint& point : points) {
      const Commit& commit = point.commit;
      database.run(insert,
                   {utc_now(), commit.id, commit.time, commit.ancestors,
                    static_cast<std::size_t>(commit.dirty), point.machine, point.name, point.metric,
                    point.value, point.verdict, static_cast<std::size_t>(point.accepted),
                    point.base_commit, point.ratio.value, point.ratio.low, point.ratio.high,
                    name_of(point.change, change_names)});
    }
  });
}

std::vector<HistoryPoint> read_history(const fs::path& file) {
  Database database(file, false);
  database.check_format(history_format);
  return read_points(database);
}

}  // namespace skytune
