#include "harness/profile/profile_files.h"

#include <algorithm>

#include "core/output_file.h"
#include "harness/json.h"
#include "harness/machine.h"

namespace skytune {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FunctionCost, name, mostly_in, self, total)

namespace {

namespace fs = std::filesystem;

constexpr std::size_t functions_kept = 30;

Json save_stacks(const Stacks& stacks, double scale, const fs::path& folder,
                 const std::string& name) {
  const std::string file = fmt::format("stacks/{}.folded", name);
  replace_file(folder / file, folded(stacks, scale));
  return {
      {"total", total_of(stacks)}, {"hottest", hottest(stacks, functions_kept)}, {"folded", file}};
}

Json save_profile(const Profile& profile, const fs::path& folder, const std::string& stem) {
  Json stages = Json::array();
  for (const StageTime& stage : profile.timing.stages) {
    const StageShares shares(stage, profile.threads);
    stages.push_back({{"name", stage.name},
                      {"wall_s", stage.wall_s},
                      {"working_s", shares.working_s},
                      {"blocked_s", shares.blocked_s},
                      {"idle_s", shares.idle_s}});
  }
  return {
      {"knobs", typed_knobs(profile.timing.knobs)},
      {"median_s", profile.timing.usage.wall_s},
      {"cpu_s", profile.timing.usage.cpu_s},
      {"peak_bytes", profile.timing.usage.peak_bytes},
      {"threads", profile.threads},
      {"stages", stages},
      {"cpu_samples", profile.cpu_samples},
      {"cpu", save_stacks(profile.cpu, 1e6, folder, stem + "cpu")},
      {"heap_at_peak", save_stacks(profile.heap.in_use, 1, folder, stem + "heap-at-peak")},
      {"heap_allocated", save_stacks(profile.heap.allocated, 1, folder, stem + "heap-allocated")},
      {"notes", profile.notes}};
}

}  // namespace

StageShares::StageShares(const StageTime& stage, std::size_t threads)
    : working_s(std::min(stage.busy_s, stage.cpu_s)),
      blocked_s(stage.busy_s - working_s),
      idle_s(std::max(stage.wall_s * static_cast<double>(threads) - stage.busy_s, 0.0)) {}

void save_profiles(const std::vector<ProfileSet>& sets, const std::string& subject,
                   const std::string& command_line, const fs::path& folder) {
  fs::create_directories(folder / "stacks");
  Json document{{"format", 1},
                {"kind", "profile"},
                {"command_line", command_line},
                {"subject", subject},
                {"date", utc_now()},
                {"machine", describe_machine()},
                {"problems", Json::array()}};
  for (std::size_t i = 0; i < sets.size(); ++i) {
    const ProfileSet& set = sets[i];
    Json problem{
        {"name", set.problem}, {"scaling", scaling_json(set.scaling)}, {"difference", nullptr}};
    for (std::size_t k = 0; k < set.profiles.size(); ++k) {
      const std::string stem = fmt::format("{}{}", sets.size() > 1 ? fmt::format("{}-", i + 1) : "",
                                           k == 0 ? "" : "versus-");
      problem["profiles"].push_back(save_profile(set.profiles[k], folder, stem));
    }
    if (set.profiles.size() == 2)
      problem["difference"] =
          changes_json(largest_changes(set.profiles[1].cpu, set.profiles[0].cpu, functions_kept));
    document["problems"].push_back(problem);
  }
  replace_file(folder / "profile.json", to_text(document) + "\n");
}

}  // namespace skytune
