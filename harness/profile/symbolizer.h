#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace skytune {

/// Names the code addresses of a process that has ended, from the files that it had mapped.
class Symbolizer {
 public:
  /// `maps` is in the form of /proc/PID/maps.
  explicit Symbolizer(const std::string& maps);
  Symbolizer(const Symbolizer&) = delete;
  Symbolizer& operator=(const Symbolizer&) = delete;
  ~Symbolizer();

  /// The function at an address and those inlined into it there, outermost first.
  /// Without a symbol, the file's name in square brackets.
  const std::vector<std::string>& frames_at(std::uint64_t address);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace skytune
