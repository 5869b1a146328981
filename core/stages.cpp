#include "core/stages.h"

#include <algorithm>
#include <ctime>
#include <utility>

#include "core/progress.h"

namespace skytune {
namespace {

thread_local StageRecorder* recorder = nullptr;
/// Thread-seconds worked in this thread's parallel regions, beyond their wall time.
thread_local double helped_s = 0;

}  // namespace

double process_cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

void settle_thread_cpu_time() {
  timespec ignored{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &ignored);
}

bool StageRecorder::is_active() { return recorder != nullptr; }

StageRecorder::StageRecorder() : outer_(std::exchange(recorder, this)) {}

StageRecorder::~StageRecorder() { recorder = outer_; }

Stage::Stage(const char* name)
    : name_(name), cpu_before_s_(process_cpu_seconds()), helped_before_s_(helped_s) {
  progress::label(name);
}

Stage::~Stage() {
  if (recorder == nullptr) return;
  const double wall_s = watch_.seconds();
  std::vector<StageTime>& times = recorder->times_;
  auto time = std::ranges::find(times, name_, &StageTime::name);
  if (time == times.end()) time = times.insert(time, {.name = name_});
  time->wall_s += wall_s;
  time->cpu_s += process_cpu_seconds() - cpu_before_s_;
  time->busy_s += wall_s + helped_s - helped_before_s_;
}

void record_parallel_region(double wall_s, double busy_s) { helped_s += busy_s - wall_s; }

}  // namespace skytune
