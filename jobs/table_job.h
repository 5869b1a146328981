#pragma once

#include "core/workload.h"
#include "io/formats.h"

namespace skytune {

/// A workload whose answer is a table. Each is also a command of the same name.
class TableJob : public Workload {
 public:
  /// For --help: how its inputs are named, and one whole command line.
  virtual std::string inputs_help() const = 0;
  virtual std::string example() const = 0;

  virtual void write(const Arguments& arguments, const KnobValues& knobs,
                     const Destination& destination) const = 0;

  void run(const Arguments& arguments, const KnobValues& knobs,
           const std::filesystem::path& answer) const final {
    write(arguments, knobs, {.path = answer, .format = "fits"});
  }
};

}  // namespace skytune
