#include "core/progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <string>
#include <utility>

#include "core/caller.h"
#include "core/stages.h"

namespace skytune {
namespace {

std::atomic<bool> watched = false;
std::atomic<const char*> stage_name = "";
std::atomic<std::size_t> steps_expected = 0;
std::atomic<std::size_t> steps_done = 0;

std::mutex terminal;  // Guards stderr and the three below.
bool bar_on_screen = false;
std::string shown_label;
double shown_fraction = 0;

void erase_bar() {
  if (std::exchange(bar_on_screen, false)) std::fputs("\r\033[K", stderr);
}

void draw_bar(double elapsed_s) {
  constexpr std::size_t width = 24;
  const bool from_stages = shown_label.empty();
  const double of_stage = static_cast<double>(steps_done) /
                          static_cast<double>(std::max<std::size_t>(steps_expected, 1));
  const double fraction = std::clamp(from_stages ? of_stage : shown_fraction, 0.0, 1.0);
  const std::string filled(static_cast<std::size_t>(fraction * width), '#');
  fmt::print(stderr, "\r[{:.<{}}] {:3.0f}% {:4.0f} s  {:.38}\033[K", filled, width, 100 * fraction,
             elapsed_s, from_stages ? stage_name.load() : shown_label);
  bar_on_screen = true;
}

void paint_until(const std::stop_token& stop) {
  const Stopwatch watch;
  std::condition_variable_any wake;
  std::unique_lock lock(terminal);
  std::chrono::milliseconds pause(1000);
  while (!wake.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); })) {
    draw_bar(watch.seconds());
    pause = std::chrono::milliseconds(200);
  }
  erase_bar();
  shown_label.clear();
}

}  // namespace

void notice(std::string_view message) {
  if (Caller* const caller = Caller::current()) {
    caller->take_notice(message);
    return;
  }
  const std::scoped_lock lock(terminal);
  erase_bar();
  fmt::print(stderr, "{}\n", message);
}

void progress::label(const char* name) { stage_name = name; }

void progress::expect(std::size_t steps) {
  steps_done = 0;
  steps_expected = steps;
}

void progress::advance() {
  if (watched.load(std::memory_order_relaxed)) steps_done.fetch_add(1, std::memory_order_relaxed);
}

ProgressBar::ProgressBar() {
  if (isatty(STDERR_FILENO) == 0) return;
  watched = true;
  painter_ = std::jthread(paint_until);
}

ProgressBar::~ProgressBar() { watched = false; }

void ProgressBar::show(std::string_view label, double fraction) {
  const std::scoped_lock lock(terminal);
  shown_label = label;
  shown_fraction = fraction;
}

}  // namespace skytune
