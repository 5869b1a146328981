#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "harness/config/config.h"
#include "harness/measure/child.h"
#include "harness/measure/process.h"
#include "harness/measure/sample.h"

namespace skytune {

/// What a bench runs, and where. A sweep has one, and the gate two.
struct Build {
  /// Where commands run.
  std::filesystem::path folder;
  /// For {root}: the top of its checkout, where it has one.
  std::filesystem::path root;
  /// Runs a built-in workload, and is {self}.
  std::filesystem::path executable;
  std::vector<std::string> command;
};

struct RunOptions {
  /// The run is stopped after this, or after the config's timeout if that is sooner.
  double limit_s = no_limit;
  /// Whether to compare the answer with the reference's.
  bool verify = true;
  /// Whether the peak memory is to leave out mapped files.
  bool own_memory = false;
  Repetition repetition;
  std::map<std::string, std::string> environment;
  /// If not the bench's own.
  const Build* build = nullptr;
  /// Arguments to put before and after the command, as they are.
  std::vector<std::string> prefix;
  std::vector<std::string> suffix;
};

/// One problem of a config, set up so that any configuration can be run on it and verified.
class Bench {
 public:
  /// Runs the setup steps. `scratch` is an empty folder for its files. Its own build is `build`, or
  /// else the config's command or this program.
  Bench(const Program& program, const Config& config, const ProblemSpec& problem,
        const std::filesystem::path& scratch, const Build* build = nullptr);

  const Program& program() const { return program_; }
  const ProblemSpec& problem() const { return problem_; }
  const std::filesystem::path& scratch() const { return scratch_; }
  /// A hash of each file that the times depend on: the program, the inputs, and files that the
  /// command names.
  const std::map<std::string, std::string>& fingerprints() const { return fingerprints_; }
  /// The problem as a built-in workload takes it.
  const Arguments& arguments() const { return arguments_; }
  /// The file that a run starts. Empty if there is none.
  std::filesystem::path executable_of(const KnobValues& knobs, const Build& build) const;

  struct Reference {
    KnobValues knobs;
    std::string description;
  };
  /// The run that all others are held to, made on first use. An Error if it cannot be made.
  const Reference& reference();
  /// Makes this run the reference, unless it fails.
  Finished run_reference(const KnobValues& knobs, const RunOptions& options);

  /// Runs and verifies one configuration.
  Sample measure(const KnobValues& knobs, const RunOptions& options = {});
  /// As measure(), for a run that has to work: a failure is an Error.
  Sample measure_or_throw(const KnobValues& knobs, const RunOptions& options);

 private:
  using Placeholders = std::map<std::string, std::string>;
  Placeholders placeholders(const KnobValues& knobs, const Build& build) const;
  Launch launch_for(const std::vector<std::string>& command, const KnobValues& knobs,
                    const Build& build) const;
  void run_steps(const Steps& steps, const char* kind, const KnobValues& knobs,
                 const Build& build) const;
  void take_fingerprints();
  void check_files_unchanged();
  /// Leaves the answer in the run folder.
  Finished run(const KnobValues& knobs, const RunOptions& options);
  void adopt_reference(const KnobValues& knobs);
  std::optional<std::string> difference_from_reference();

  const Program& program_;
  const Config& config_;
  const ProblemSpec& problem_;
  Build build_;
  std::filesystem::path scratch_;
  std::filesystem::path run_folder_;
  std::filesystem::path reference_folder_;
  Arguments arguments_;
  std::vector<std::filesystem::path> inputs_;
  std::map<std::string, std::string> fingerprints_;
  struct Watched {
    std::filesystem::path file;
    std::filesystem::file_time_type modified;
    std::string hash;
  };
  std::vector<Watched> watched_;
  std::optional<Reference> reference_;
  /// Hashes of answers that have passed, since comparing by content is slow.
  std::set<std::string> right_answers_;
};

}  // namespace skytune
