#pragma once

#include <cstddef>
#include <string_view>
#include <thread>

namespace skytune {

/// Writes one line to stderr, above any progress bar, or hands it to the Caller.
void notice(std::string_view message);

/// Stage and parallel_for report here. The calls cost next to nothing while no bar is shown.
namespace progress {

void label(const char* name);
void expect(std::size_t steps);
void advance();

}  // namespace progress

/// If stderr is a terminal, draws a bar there from one second after its creation until its end.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// For work that knows its own progress. Overrides what stages report from then on.
  static void show(std::string_view label, double fraction);

 private:
  std::jthread painter_;
};

}  // namespace skytune
