// Usage: skytune-replay CONFIG.toml SEEDS default|plainest DIR...
//
// Runs the harness's own race against the samples that grid sweeps of CONFIG recorded, once for
// each seed, and prints each winner and the time that it would have taken, as JSON. A
// configuration's samples are those of the last DIR that has any.

#include "core/units.h"
#include "harness/config/config.h"
#include "harness/json.h"
#include "harness/search/search.h"
#include "harness/store/folder.h"
#include "harness/store/results_file.h"
#include "jobs/match/job.h"

namespace skytune {
namespace {

using Recording = std::map<KnobValues, std::vector<Sample>>;

Recording read_recording(const std::filesystem::path& folder) {
  const Ledger ledger = ResultsFile::read(database_in(folder)).problems.front().ledger;
  Recording recording;
  for (const Sample& sample : ledger.searched())
    recording[ledger.configs()[sample.config]].push_back(sample);
  return recording;
}

Json replay(const Space& space, const Recording& recorded, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto measure = [&](const KnobValues& knobs, double limit_s) {
    const std::vector<Sample>& samples = recorded.at(knobs);
    Sample sample = samples[random() % samples.size()];
    if (sample.process_s > limit_s) return Sample{.outcome = Outcome::cut_off, .cost_s = limit_s};
    return sample;
  };

  Ledger ledger;
  ledger.defaults = space.defaults();
  ledger.baseline = space.baseline();
  for (const KnobValues& knobs : space.listed()) ledger.number_of(knobs);
  Rounds rounds(ledger, measure, [](const Sample&) {}, no_limit, seed);
  search_race(rounds, space);
  const double search_s = rounds.spent_s();
  confirm(rounds);
  return {{"winner", judge(ledger, true).winner()->knobs},
          {"start", ledger.baseline.value()},
          {"search_s", search_s},
          {"total_s", rounds.spent_s()},
          {"samples", ledger.samples().size()}};
}

}  // namespace
}  // namespace skytune

int main(int count, char** arguments) {
  using namespace skytune;
  try {
    if (count < 5) throw Error("usage: skytune-replay CONFIG.toml SEEDS default|plainest DIR...");
    Program program;
    program.workloads = {&match_job()};
    const Config config = read_config(program, arguments[1]);
    Recording recording;
    for (int i = count - 1; i >= 4; --i) recording.merge(read_recording(arguments[i]));
    const KnobSpace& knobs = match_job().knobs();
    const Space space = config.space.with_defaults(
        choose<KnobValues>("start", arguments[3],
                           {{"default", knobs.defaults()}, {"plainest", knobs.plainest()}}),
        false);
    Json races = Json::array();
    for (std::uint64_t seed = 1; seed <= parse_count(arguments[2]); ++seed) {
      races.push_back(replay(space, recording, seed));
    }
    fmt::print("{}\n", to_text(races));
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
}
