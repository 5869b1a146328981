#pragma once

#include "core/text.h"
#include "core/workload.h"
#include "io/formats.h"

namespace skytune {

inline Option format_option() {
  return {.name = "format",
          .value_name = "FORMAT",
          .help = "Overrides the output's extension, and may end in .gz: " +
                  join(output_formats(), ", "),
          .check = check_output_format};
}

inline const char* const many_inputs_help =
    "Tables, joined end to end: files, folders, quoted wildcards, @LIST for a file of names, or - "
    "for standard input. FILE#2 or FILE#NAME picks one of a file's tables";

inline Option skip_bad_option() {
  return {.name = "skip-bad",
          .help = "Leaves out the files that cannot be read whole, and lists them"};
}

inline BadFiles bad_files_in(const Arguments& arguments) {
  return arguments.is_set("skip-bad") ? BadFiles::skip : BadFiles::refuse;
}

/// A workload whose answer is a table. Each is also a command of the same name.
class TableJob : public Workload {
 public:
  /// For --help: how its inputs are named, and one whole command line.
  virtual std::string inputs_help() const = 0;
  virtual std::string example() const = 0;

  virtual void write(const Arguments& arguments, const KnobValues& knobs,
                     const Destination& destination) const = 0;

  /// The answer is FITS, unless the job has format_option() among its options and it is given.
  void run(const Arguments& arguments, const KnobValues& knobs,
           const std::filesystem::path& answer) const final {
    // A timed run must not go on from another's progress.
    Arguments own = arguments;
    const std::filesystem::path checkpoint = answer.string() + ".checkpoint";
    if (!arguments.given("checkpoint").empty()) {
      std::filesystem::remove_all(checkpoint);
      own.options["checkpoint"] = checkpoint;
    }
    const std::string format = arguments.given("format");
    write(own, knobs, {.path = answer, .format = format.empty() ? "fits" : format});
  }
};

}  // namespace skytune
