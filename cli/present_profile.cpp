#include "cli/present.h"
#include "cli/text_table.h"
#include "core/units.h"
#include "harness/profile/profile_files.h"

namespace skytune {
namespace {

std::string percent(double part, double whole) {
  return fmt::format("{:.1f}%", 100 * part / whole);
}

void print_stages(const Profile& profile) {
  if (profile.timing.stages.empty()) return;
  TextTable table({"stage", ">wall", ">working", ">blocked", ">idle"});
  for (const StageTime& stage : profile.timing.stages) {
    const StageShares shares(stage, profile.threads);
    const double all_s = shares.working_s + shares.blocked_s + shares.idle_s;
    table.add({stage.name, format_duration(stage.wall_s), percent(shares.working_s, all_s),
               percent(shares.blocked_s, all_s), percent(shares.idle_s, all_s)});
  }
  fmt::print("\nStages, with shares of the time on {}:\n", counted(profile.threads, "thread"));
  table.print();
}

void print_hottest(const std::string& title, const Stacks& stacks, std::size_t most,
                   std::string (*format)(double)) {
  if (stacks.empty()) return;
  TextTable table({">self", ">share", ">with callees", "function"});
  for (const FunctionCost& cost : hottest(stacks, most)) {
    table.add({format(cost.self), percent(cost.self, total_of(stacks)), format(cost.total),
               function_label(cost.name, cost.mostly_in)});
  }
  fmt::print("\n{}:\n", title);
  table.print();
}

void print_difference(const Profile& profile, const Profile& other) {
  TextTable table({">versus", ">this", ">change", "function"});
  for (const FunctionChange& change : largest_changes(other.cpu, profile.cpu, 10)) {
    const double gap = change.after - change.before;
    table.add({format_duration(change.before), format_duration(change.after),
               (gap < 0 ? "-" : "+") + format_duration(std::abs(gap)),
               function_label(change.name, change.mostly_in)});
  }
  fmt::print("\nCPU time per run, versus {} ({}):\n", printable(label_of(other.timing.knobs)),
             format_duration(other.timing.usage.wall_s));
  table.print();
}

void print_scaling(const std::vector<ThreadTime>& times) {
  if (times.empty()) return;
  const Amdahl law = Amdahl::fitted_to(times);
  TextTable table({">threads", ">time", ">speed-up", ""});
  const auto add = [&](std::size_t threads, double speedup, const char* kind) {
    table.add({std::to_string(threads), format_duration(law.one_thread_s / speedup),
               fmt::format("{:.2f}", speedup), kind});
  };
  for (const ThreadTime& time : times)
    add(time.threads, law.one_thread_s / time.seconds, "measured");
  for (const std::size_t threads : projected_thread_counts(times))
    add(threads, law.speedup(threads), "projected by Amdahl's law");
  fmt::print("\nScaling, with a serial fraction of {}:\n", percent(law.serial_fraction, 1));
  table.print();
}

}  // namespace

void present_profiles(const std::vector<ProfileSet>& sets) {
  for (const ProfileSet& set : sets) {
    const Profile& profile = set.profiles.front();
    const Usage& usage = profile.timing.usage;
    fmt::print(
        "Profile of {}{}: {}, {} of CPU, {} at most\n", printable(label_of(profile.timing.knobs)),
        set.problem.empty() ? "" : printable(" on " + set.problem), format_duration(usage.wall_s),
        format_duration(usage.cpu_s), format_bytes(usage.peak_bytes));
    print_stages(profile);
    print_hottest("CPU time per run, from " + counted(profile.cpu_samples, "sample"), profile.cpu,
                  12, format_duration);
    print_hottest("Heap in use near its peak", profile.heap.in_use, 5, format_bytes);
    if (set.profiles.size() == 2) print_difference(profile, set.profiles.back());
    print_scaling(set.scaling);
    for (const Profile& each : set.profiles) {
      for (const std::string& note : each.notes) fmt::print("\n{}.\n", printable(note));
    }
    fmt::print("\n");
  }
}

}  // namespace skytune
