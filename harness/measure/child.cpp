#include "harness/measure/child.h"

#include <algorithm>
#include <fstream>

#include "core/input_file.h"
#include "harness/json.h"

namespace skytune {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Arguments, inputs, options)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Repetition, warm_up_below_s, repeat_for_s)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ChildRequest, workload, arguments, knobs, answer, repetition)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Usage, wall_s, cpu_s, peak_bytes, counters)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StageTime, name, wall_s, cpu_s, busy_s)

namespace {

namespace fs = std::filesystem;

// MessagePack carries NaN, and file names that are not UTF-8.
void send(const fs::path& file, const Json& message) {
  std::ofstream stream(file, std::ios::binary);
  Json::to_msgpack(message, stream);
  if (!stream.flush()) throw file_error(file, "write");
}

Json receive(const fs::path& file) { return Json::from_msgpack(InputFile(file).text()); }

}  // namespace

std::vector<std::string> prepare_child(const ChildRequest& request, const fs::path& executable,
                                       const fs::path& folder) {
  fs::remove(folder / "reply");
  fs::remove(folder / "request");
  send(folder / "request", request);
  return {executable, child_command, folder};
}

void run_child(const Program& program, const fs::path& folder) {
  auto request = receive(folder / "request").get<ChildRequest>();
  const Workload& workload = program.workload(request.workload);
  request.knobs = workload.knobs().complete(request.knobs);
  for (const Option& option : workload.options())
    request.arguments.options.emplace(option.name, option.default_value);
  const UsageMeter meter(UsageMeter::Of::this_process);
  const auto run_once = [&] {
    fs::remove(request.answer);
    const StageRecorder recorder;
    const Usage before = meter.read();
    const Stopwatch watch;
    workload.run(request.arguments, request.knobs, request.answer);
    const double wall_s = watch.seconds();
    Sample run{.usage = meter.read().since(before), .stages = recorder.times()};
    run.usage.wall_s = wall_s;
    return run;
  };

  Sample chosen = run_once();
  // The allocator keeps memory between runs, so only the first has the peak that users see.
  const double peak_bytes = chosen.usage.peak_bytes;
  if (chosen.usage.wall_s < request.repetition.warm_up_below_s) {
    std::vector<Sample> runs;
    const Stopwatch watch;
    while (runs.empty() || watch.seconds() < request.repetition.repeat_for_s)
      runs.push_back(run_once());
    std::ranges::sort(runs, {}, [](const Sample& run) { return run.usage.wall_s; });
    chosen = runs[(runs.size() - 1) / 2];
  }
  chosen.usage.peak_bytes = peak_bytes;
  send(folder / "reply", {{"usage", chosen.usage}, {"stages", chosen.stages}});
}

void collect_from_child(const fs::path& folder, Sample& sample) {
  const Json reply = receive(folder / "reply");
  reply.at("usage").get_to(sample.usage);
  reply.at("stages").get_to(sample.stages);
}

}  // namespace skytune
