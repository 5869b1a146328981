#include "harness/gate/suite.h"

#include <algorithm>
#include <set>

#include "core/progress.h"
#include "core/units.h"
#include "harness/config/config_reader.h"
#include "harness/config/placeholders.h"
#include "harness/gate/programs.h"

namespace skytune {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_cases = 10'000;

std::optional<double> threshold_in(const TomlEntry& table) {
  const std::optional<TomlEntry> entry = table.find("threshold");
  return entry ? std::optional(entry->parse_with(parse_threshold)) : std::nullopt;
}

Suite::Entry read_entry(const Program& program, const fs::path& file, const TomlEntry& root,
                        const TomlEntry& table) {
  Suite::Entry entry{.name = table.at("name").text(),
                     .config = read_config_table(program, file, table, {},
                                                 {"name", "threshold", "program", "gbench"}),
                     .threshold = threshold_in(table) ? threshold_in(table) : threshold_in(root)};
  if (const auto given = table.find("program") ? table.find("program") : root.find("program"))
    entry.program = given->text();
  if (entry.config.workload != nullptr && entry.program.empty()) {
    throw table.at("workload")
        .error(R"(needs the executable that each build makes, as program = "{root}/build/..." )");
  }
  if (const auto given = table.find("gbench")) {
    entry.is_google_benchmark = given->parse_with([](const std::string& word) {
      return choose<bool>("value", word, {{"true", true}, {"false", false}});
    });
    if (entry.config.workload != nullptr) throw given->error("goes with a command");
  }
  const Config& config = entry.config;
  if (config.space.combinations() * static_cast<double>(config.problems.size()) > most_cases)
    throw table.error(fmt::format("has over {} combinations", with_commas(most_cases)));
  return entry;
}

Suite::Contents read_suite(const Program& program, const fs::path& file) {
  const toml::table document = TomlEntry::parse(file);
  const TomlEntry root(document, file);
  root.allow_only({"build", "threshold", "program", "case"});
  Suite::Contents contents{.build = read_steps(root.find("build"))};
  std::set<std::string> names;
  for (const TomlEntry& table : root.at("case").items()) {
    contents.entries.push_back(read_entry(program, file, root, table));
    if (!names.insert(contents.entries.back().name).second)
      throw table.at("name").error("two cases have this name");
  }
  if (contents.entries.empty()) throw root.at("case").error("is empty");
  return contents;
}

/// A case for each problem and configuration, without its builds.
std::vector<GateCase> expand(const Suite::Entry& entry) {
  std::vector<GateCase> cases;
  for (const ProblemSpec& problem : entry.config.problems) {
    for (const KnobValues& knobs : entry.config.space.listed()) {
      GateCase& added = cases.emplace_back(entry.name, entry.config, knobs);
      if (!problem.name.empty()) added.name += "/" + problem.name;
      if (!knobs.empty()) added.name += "/" + label_of(knobs);
      added.config.problems = {problem};
      added.threshold = entry.threshold;
    }
  }
  return cases;
}

/// The cases of the base's own copy of the suite, if it has one.
std::set<std::string> case_names_in(const Program& program, const fs::path& file) {
  std::set<std::string> names;
  if (!fs::exists(file)) return names;
  const toml::table document = TomlEntry::parse(file);
  const TomlEntry root(document, file);
  for (const TomlEntry& table : root.at("case").items()) {
    try {
      for (const GateCase& each : expand(read_entry(program, file, root, table)))
        names.insert(each.name);
    } catch (const Error&) {
      // It uses a workload or a knob that is gone.
      names.insert(table.at("name").text());
    }
  }
  return names;
}

}  // namespace

Suite::Suite(const Program& program, const std::string& file, const std::string& base_ref)
    : program_(program), file_(file), contents_(read_suite(program, file)) {
  const fs::path folder = fs::canonical(fs::absolute(file_).parent_path());
  const Git git(program, folder);
  root_ = at_place(file, [&] { return git.run({"rev-parse", "--show-toplevel"}); });
  within_ = folder.lexically_relative(root_);
  base_ = {.label = base_ref, .commit = git.commit(base_ref).value_or("")};
  if (base_.commit.empty()) {
    throw Error("--base-ref: '{}' is no commit of {}; a shallow clone has to fetch it first",
                base_ref, root_.string());
  }
  candidate_ = {.label = "this checkout", .commit = git.commit("HEAD").value_or("")};
}

Build Suite::build_in(const fs::path& root, const Entry& entry) const {
  Build build{.folder = root / within_,
              .root = root,
              .executable = Program::executable(),
              .command = entry.config.command};
  if (!entry.program.empty())
    build.executable = (build.folder / fill(entry.program, {{"root", root}})).lexically_normal();
  return build;
}

void Suite::run_build(const fs::path& root, const std::string& whose) const {
  ProgressBar::show("building " + whose, 0);
  // The base may be from before the suite's folder.
  fs::create_directories(root / within_);
  for (std::vector<std::string> step : contents_.build) {
    for (std::string& argument : step) argument = fill(argument, {{"root", root}});
    at_place(fmt::format("{}: building {} in {}", file_.string(), whose, root.string()),
             [&] { run_aloud_on_failure(program_, {.command = step, .folder = root / within_}); });
  }
}

std::vector<GateCase> Suite::build() {
  run_build(root_, "this checkout");
  checkout_ = std::make_unique<CachedCheckout>(program_, root_, base_.commit);
  std::string recipe = within_;
  for (const std::vector<std::string>& step : contents_.build) recipe += "\n" + join(step, "\x1f");
  if (!checkout_->is_built(recipe)) run_build(checkout_->root(), base_.label);
  checkout_->mark_built(recipe);

  std::set<std::string> unseen =
      case_names_in(program_, checkout_->root() / within_ / file_.filename());
  std::vector<GateCase> cases;
  for (const Entry& entry : contents_.entries) {
    for (GateCase& each : expand(entry)) {
      each.base = build_in(checkout_->root(), entry);
      each.candidate = build_in(root_, entry);
      if (unseen.erase(each.name) == 0) each.presence = GateCase::Presence::added;
      std::ranges::move(entry.is_google_benchmark ? benchmark_cases(program_, each, each.name + "/")
                                                  : std::vector{each},
                        std::back_inserter(cases));
    }
  }
  for (const std::string& name : unseen)
    cases.push_back({.name = name, .presence = GateCase::Presence::removed});
  return cases;
}

}  // namespace skytune
