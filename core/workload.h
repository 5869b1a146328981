#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/error.h"
#include "core/inputs.h"
#include "core/knob.h"

namespace skytune {

/// A setting that changes the answer. It is `--NAME` on the command line and `NAME` under
/// [problem] in a config. The input files are the arguments without a name, or `inputs`.
struct Option {
  std::string name;
  std::string value_name;
  std::string help;
  std::string default_value;
  bool required = false;
  /// Left out of --help, where another option's help covers it.
  bool hidden = false;
  /// May be given many times, and then holds the values with commas between them.
  bool repeats = false;
  /// If set, throws an Error for a bad value, so that a config is refused before anything runs.
  std::function<void(const std::string&)> check;
};

/// A problem as the user stated it.
struct Arguments {
  /// As expand_inputs() takes them: paths, each perhaps followed by "#PART" to pick a part of the
  /// file.
  std::vector<std::string> inputs;
  /// Holds every option of the workload; one that was not given has its default, or is empty.
  std::map<std::string, std::string> options;

  /// With the files inside folders, and without standard input or pipes.
  std::vector<std::filesystem::path> input_files() const;
  double input_bytes() const;

  /// Empty too for an option that the workload lacks.
  std::string given(const std::string& option) const;
  /// Whether a flag was given, or is true in a config.
  bool is_set(const std::string& flag) const;

  /// `parser` applied to the option's text, with the option's name on any Error.
  template <class Parser>
  auto parse(const std::string& name, const Parser& parser) const {
    return at_place(name, [&] { return parser(options.at(name)); });
  }
};

/// A job that the harness can sweep: a problem goes in, and an answer comes out as one file.
class Workload {
 public:
  virtual ~Workload() = default;

  virtual std::string name() const = 0;
  virtual std::string summary() const = 0;
  virtual std::vector<Option> options() const { return {}; }
  virtual const KnobSpace& knobs() const = 0;

  /// Throws an Error for options that do not go together. The inputs may not exist yet.
  virtual void check(const Arguments& /*arguments*/) const {}

  /// Solves the problem and writes the answer to `answer`, which does not exist yet.
  /// This call is what the harness times. Bad input is an Error.
  virtual void run(const Arguments& arguments, const KnobValues& knobs,
                   const std::filesystem::path& answer) const = 0;

  /// The first way in which two answers differ, if they do. By default they are compared as bytes.
  virtual std::optional<std::string> difference(const std::filesystem::path& expected,
                                                const std::filesystem::path& actual) const;

  /// A few words on an answer, such as "4,125 pairs". By default its size.
  virtual std::string describe(const std::filesystem::path& answer) const;

  /// Problems of one class share tuned defaults. By default the class is the inputs' total size:
  /// "small" under 8 MB, "medium" under 256 MB, or "large". Must be quick, since every run asks.
  virtual std::string problem_class(const Arguments& arguments) const;
};

}  // namespace skytune
