#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "harness/config/space.h"
#include "harness/measure/verify.h"
#include "harness/program.h"

namespace skytune {

/// Commands to run one after another, each as its arguments.
using Steps = std::vector<std::vector<std::string>>;

struct ProblemSpec {
  /// Empty if the config has one problem and does not name it.
  std::string name;
  Steps setup;
  std::vector<std::string> inputs;
  /// A workload's options, or the values of a command's placeholders.
  std::map<std::string, std::string> options;
};

/// A sweep's config file, checked. Texts still hold their placeholders.
struct Config {
  std::filesystem::path file;
  /// Where relative paths start, and where commands run.
  std::filesystem::path folder;

  /// Either a built-in workload or a command.
  const Workload* workload = nullptr;
  std::vector<std::string> command;
  Verification verification;

  Steps setup;
  Steps reset;
  std::map<std::string, std::string> environment;
  double timeout_s = 3600;
  /// Bytes, or 0 for none.
  double memory_limit = 0;
  bool cold = false;

  std::vector<ProblemSpec> problems;
  Space space;
  /// From [[step]]. If not empty, the space is these configurations.
  Ladder ladder;
  /// The settings in a canonical form: without comments or layout, and with --set applied.
  std::string canonical;

  /// The workload's name, or the command.
  std::string subject() const;
  /// The files in which a command leaves its answer: "stdout", and such as "output.fits".
  std::vector<std::string> answer_files() const;
};

/// What the command line adds to a config.
struct ConfigOverrides {
  /// Each "KNOB=V1,V2".
  std::vector<std::string> sets;
  bool cold = false;
};

/// `name` is a file, or the name of a shipped config. An Error names the file, line and key.
Config read_config(const Program& program, const std::string& name,
                   const ConfigOverrides& overrides = {});

}  // namespace skytune
