#pragma once

// A workload's sample runs in a copy of this program, or in the gate in another build of it. The
// two talk through files, whose fields may therefore be added to but never changed.

#include <filesystem>
#include <string>
#include <vector>

#include "core/workload.h"
#include "harness/measure/process.h"
#include "harness/measure/sample.h"

namespace skytune {

/// The first argument that makes a program take one sample. Users never type it.
inline constexpr const char* child_command = "internal-sample";

/// A first run shorter than `warm_up_below_s` is discarded, and the job is then repeated for
/// `repeat_for_s`; the median run is the sample.
struct Repetition {
  double warm_up_below_s = 0.25;
  double repeat_for_s = 0.02;

  static Repetition once() { return {.warm_up_below_s = 0}; }
};

struct ChildRequest {
  std::string workload;
  Arguments arguments;
  /// Those left out take the child's own defaults, as do options that it has and we have not.
  KnobValues knobs;
  std::filesystem::path answer;
  Repetition repetition;
};

/// Leaves the request in `folder`, and returns the command that carries it out.
std::vector<std::string> prepare_child(const ChildRequest& request,
                                       const std::filesystem::path& executable,
                                       const std::filesystem::path& folder);

/// The child's side.
void run_child(const Program& program, const std::filesystem::path& folder);

/// Fills in the usage and stages that a child has left in `folder`.
void collect_from_child(const std::filesystem::path& folder, Sample& sample);

}  // namespace skytune
