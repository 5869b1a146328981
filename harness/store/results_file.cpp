#include "harness/store/results_file.h"

#include <fmt/ranges.h>

#include "core/sqlite.h"
#include "harness/json.h"

namespace skytune {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Results, workload, command, environment, ladder, program,
                                   knob_signature, command_line, started, raced, cold, verified,
                                   machine)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProblemResults, name, problem_class, input_bytes, reference,
                                   answer, fingerprints)

namespace {

const Database::Format results_format{
    .application_id = 0x534b5954, .version = 1, .holds = "results"};  // "SKYT"

std::string sample_columns() {
  return fmt::format(
      "problem, config, round, phase, outcome, message, started, process_s, cost_s, "
      "foreign_cpu_s, wall_s, cpu_s, peak_bytes, {}",
      fmt::join(counter_names, ", "));
}

void create_tables(Database& database) {
  database.run("CREATE TABLE sweep (facts TEXT)");
  database.run(
      "CREATE TABLE problems (id INTEGER PRIMARY KEY, facts TEXT, defaults TEXT, baseline TEXT)");
  database.run(
      "CREATE TABLE configs (problem INTEGER, id INTEGER, knobs TEXT, PRIMARY KEY (problem, id))");
  database.run(fmt::format("CREATE TABLE samples (id INTEGER PRIMARY KEY, {})", sample_columns()));
  database.run(
      "CREATE TABLE stages (sample INTEGER, name TEXT, wall_s REAL, cpu_s REAL, busy_s REAL)");
}

void read_samples(Database& database, Results& results) {
  std::map<std::size_t, std::vector<StageTime>> stages;
  database.run("SELECT sample, name, wall_s, cpu_s, busy_s FROM stages ORDER BY rowid", {},
               [&](Database::Row row) {
                 std::vector<StageTime>& times = stages[row.count()];
                 times.push_back({.name = row.text(),
                                  .wall_s = row.number(),
                                  .cpu_s = row.number(),
                                  .busy_s = row.number()});
               });
  database.run(fmt::format("SELECT id, {} FROM samples ORDER BY id", sample_columns()), {},
               [&](Database::Row row) {
                 const std::size_t id = row.count();
                 Ledger& ledger = results.problems.at(row.count()).ledger;
                 Sample sample{.config = row.count(),
                               .round = row.count(),
                               .phase = choose("phase", row.text(), phase_names),
                               .outcome = choose("outcome", row.text(), outcome_names),
                               .message = row.text(),
                               .stages = stages[id],
                               .started = row.number(),
                               .process_s = row.number(),
                               .cost_s = row.number(),
                               .foreign_cpu_s = row.number()};
                 sample.usage = {
                     .wall_s = row.number(), .cpu_s = row.number(), .peak_bytes = row.number()};
                 for (double& counter : sample.usage.counters) counter = row.number();
                 ledger.add(sample);
               });
}

Results read_tables(Database& database) {
  Results results;
  database.run("SELECT facts FROM sweep", {},
               [&](Database::Row row) { Json::parse(row.text()).get_to(results); });
  database.run("SELECT facts, defaults, baseline FROM problems ORDER BY id", {},
               [&](Database::Row row) {
                 ProblemResults& problem =
                     results.problems.emplace_back(Json::parse(row.text()).get<ProblemResults>());
                 Json::parse(row.text()).get_to(problem.ledger.defaults);
                 if (const Json baseline = Json::parse(row.text()); !baseline.is_null())
                   problem.ledger.baseline = baseline.get<KnobValues>();
               });
  database.run("SELECT problem, knobs FROM configs ORDER BY problem, id", {},
               [&](Database::Row row) {
                 Ledger& ledger = results.problems.at(row.count()).ledger;
                 ledger.number_of(Json::parse(row.text()).get<KnobValues>());
               });
  read_samples(database, results);
  if (results.problems.empty()) throw std::out_of_range("it holds no problem");
  return results;
}

void insert_sample(Database& database, std::size_t problem, const Sample& sample) {
  const Usage& usage = sample.usage;
  std::vector<Database::Value> values{problem,
                                      sample.config,
                                      sample.round,
                                      name_of(sample.phase, phase_names),
                                      name_of(sample.outcome, outcome_names),
                                      sample.message,
                                      sample.started,
                                      sample.process_s,
                                      sample.cost_s,
                                      sample.foreign_cpu_s,
                                      usage.wall_s,
                                      usage.cpu_s,
                                      usage.peak_bytes};
  for (const double counter : usage.counters) values.emplace_back(counter);
  database.run(fmt::format("INSERT INTO samples ({}) VALUES ({})", sample_columns(),
                           fmt::join(std::string(values.size(), '?'), ", ")),
               values);
  const std::size_t id = database.last_row_id();
  for (const StageTime& stage : sample.stages) {
    database.run("INSERT INTO stages VALUES (?, ?, ?, ?, ?)",
                 {id, stage.name, stage.wall_s, stage.cpu_s, stage.busy_s});
  }
}

}  // namespace

Results ResultsFile::read(const std::filesystem::path& file) {
  Database database(file, false);
  database.check_format(results_format);
  try {
    database.run("BEGIN");  // One snapshot, even while a sweep is adding to it.
    return read_tables(database);
  } catch (const Json::exception& error) {
    throw Error("{}: is damaged: {}", file.string(), error.what());
  } catch (const std::out_of_range& error) {
    throw Error("{}: is damaged: {}", file.string(), error.what());
  }
}

ResultsFile::ResultsFile(const std::filesystem::path& file, const Results& results)
    : database_(std::make_unique<Database>(file, true)) {
  Database& database = *database_;
  database.transact([&] {
    if (database.claim_if_empty(results_format)) create_tables(database);
    database.run("DELETE FROM sweep");
    database.run("INSERT INTO sweep VALUES (?)", {to_text(results)});
    for (std::size_t id = 0; id < results.problems.size(); ++id) {
      const ProblemResults& problem = results.problems[id];
      const Json baseline = problem.ledger.baseline ? Json(*problem.ledger.baseline) : Json();
      database.run(
          "INSERT OR REPLACE INTO problems VALUES (?, ?, ?, ?)",
          {id, to_text(problem), to_text(problem.ledger.defaults, -1), to_text(baseline, -1)});
      stored_.push_back(
          {.configs = database.count("SELECT count(*) FROM configs WHERE problem = ?", {id}),
           .samples = database.count("SELECT count(*) FROM samples WHERE problem = ?", {id})});
    }
    add_new_rows(results);
  });
}

ResultsFile::~ResultsFile() = default;

void ResultsFile::update(const Results& results) {
  database_->transact([&] { add_new_rows(results); });
}

void ResultsFile::add_new_rows(const Results& results) {
  for (std::size_t problem = 0; problem < stored_.size(); ++problem) {
    const Ledger& ledger = results.problems[problem].ledger;
    for (std::size_t& next = stored_[problem].configs; next < ledger.configs().size(); ++next) {
      database_->run("INSERT INTO configs VALUES (?, ?, ?)",
                     {problem, next, to_text(ledger.configs()[next], -1)});
    }
    for (std::size_t& next = stored_[problem].samples; next < ledger.samples().size(); ++next) {
      insert_sample(*database_, problem, ledger.samples()[next]);
    }
  }
}

}  // namespace skytune
