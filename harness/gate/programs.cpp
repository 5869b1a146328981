#include "harness/gate/programs.h"

#include <wordexp.h>

#include <algorithm>
#include <set>
#include <span>

#include "core/units.h"
#include "harness/config/placeholders.h"

namespace skytune {
namespace {

namespace fs = std::filesystem;

Build build_of(const Config& config, const std::string& option, const std::string& line) {
  return at_place(option, [&] {
    Build build{.folder = config.folder,
                .root = config.folder,
                .executable = Program::executable(),
                .command = split_command(line)};
    std::string& name = build.command.front();
    if (name == "{self}" || !find_executable(name, build.folder).empty()) return build;
    // BINARY may be given as a plain file name.
    if (find_executable("./" + name, build.folder).empty())
      throw Error("{}: there is no such program", name);
    name.insert(0, "./");
    return build;
  });
}

/// In the program's order, each once.
std::vector<std::string> benchmarks_in(const Program& program, const GateCase& programs,
                                       const Build& build) {
  std::map<std::string, std::string> values = programs.knobs;
  values.insert({{"root", build.root}, {"self", build.executable}});
  values.merge(std::map(programs.config.problems.front().options));
  Launch launch{.folder = build.folder, .timeout_s = 60};
  for (const std::string& argument : build.command)
    launch.command.push_back(fill(argument, values));
  launch.command.emplace_back("--benchmark_list_tests=true");
  const std::string listing =
      at_place(launch.command.front(), [&] { return output_of(program, launch); });
  std::vector<std::string> names;
  std::set<std::string> seen{""};
  std::ranges::copy_if(split(listing, '\n'), std::back_inserter(names),
                       [&](const std::string& name) { return seen.insert(name).second; });
  return names;
}

}  // namespace

double parse_threshold(const std::string& text) {
  const double share = parse_fraction(text);
  if (share == 0) throw Error("must be above 0");
  if (share >= 1 && text.find('%') == std::string::npos)
    throw Error("write {}% or {}%", trim(text), 100 * share);
  return share;
}

std::vector<std::string> split_command(const std::string& line) {
  // wordexp refuses bare braces, so our placeholders pass through it in disguise.
  const Choices<std::string> disguises{
      {"{output}", "\x01"}, {"{scratch}", "\x02"}, {"{self}", "\x03"}};
  std::string disguised = line;
  for (const auto& [name, disguise] : disguises) disguised = replaced(disguised, name, disguise);
  wordexp_t expanded{};
  const int status = wordexp(disguised.c_str(), &expanded, WRDE_NOCMD);
  if (status == WRDE_BADCHAR || status == WRDE_CMDSUB)
    throw Error("no shell is involved; for pipes, redirections and the like, write sh -c '...'");
  if (status != 0) throw Error("a quote or a bracket is not closed");
  std::vector<std::string> words(expanded.we_wordv, expanded.we_wordv + expanded.we_wordc);
  wordfree(&expanded);
  if (words.empty()) throw Error("is empty");
  for (std::string& word : words) {
    word = escape_placeholders(word);
    for (const auto& [name, disguise] : disguises) word = replaced(word, disguise, name);
  }
  return words;
}

GateCase command_case(Config config, const std::string& base, const std::string& candidate) {
  config.folder = fs::current_path();
  config.file = "check";
  config.problems.emplace_back();
  GateCase both;
  both.base = build_of(config, "--base", base);
  both.candidate = build_of(config, "--new", candidate);
  config.command = both.base.command;
  both.config = config;
  config.command = both.candidate.command;
  if (config.answer_files() != both.config.answer_files())
    throw Error(
        "--base and --new must have the same {{output}}, so that their answers can be compared");
  return both;
}

std::vector<GateCase> benchmark_cases(const Program& program, const GateCase& programs,
                                      const std::string& prefix) {
  const std::vector<std::string> names = benchmarks_in(program, programs, programs.candidate);
  std::vector<std::string> older;
  try {
    older = benchmarks_in(program, programs, programs.base);
  } catch (const Error&) {
    if (programs.presence != GateCase::Presence::added) throw;
  }
  if (names.empty() && older.empty())
    throw Error("{}: lists no benchmarks; is it a Google Benchmark program?",
                programs.candidate.command.front());

  std::set<std::string> unseen(older.begin(), older.end());
  std::vector<GateCase> cases;
  for (const std::string& name : names) {
    GateCase& added = cases.emplace_back(programs);
    added.name = prefix + name;
    added.benchmark = name;
    // What it prints is times.
    added.config.verification.of_stdout = Comparison::none;
    added.presence = unseen.erase(name) > 0 ? GateCase::Presence::both : GateCase::Presence::added;
  }
  for (const std::string& name : unseen)
    cases.push_back({.name = prefix + name, .presence = GateCase::Presence::removed});
  return cases;
}

}  // namespace skytune
