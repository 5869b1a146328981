// skytune with two more workloads, whose faults and costs are planted for the tests to find.

#include <atomic>
#include <chrono>
#include <thread>

#include "cli/command.h"
#include "core/buffer.h"
#include "core/knob_table.h"
#include "core/output_file.h"
#include "core/stages.h"
#include "jobs/match/job.h"

namespace planted {

using namespace skytune;

enum class Fault { none, loses_pairs, crashes };

struct FaultTuning {
  Fault fault = Fault::none;
};

/// The real crossmatch, with a variant that searches too small a radius and one that crashes.
class FaultyMatch : public Workload {
 public:
  std::string name() const override { return "faulty-match"; }
  std::string summary() const override { return ""; }
  std::vector<Option> options() const override { return match_job().options(); }
  const KnobTable<FaultTuning>& knobs() const override {
    static const KnobTable<FaultTuning> table([](KnobTable<FaultTuning>& rows) {
      rows.choice("fault", &FaultTuning::fault, "",
                  {{"none", Fault::none},
                   {"loses-pairs", Fault::loses_pairs},
                   {"crashes", Fault::crashes}});
    });
    return table;
  }
  void run(const Arguments& arguments, const KnobValues& values,
           const std::filesystem::path& answer) const override {
    const Fault fault = knobs().tuning(values).fault;
    if (fault == Fault::crashes) std::abort();
    Arguments changed = arguments;
    if (fault == Fault::loses_pairs) changed.options["radius"] = "0.499arcsec";
    match_job().run(changed, {}, answer);
  }
  std::optional<std::string> difference(const std::filesystem::path& expected,
                                        const std::filesystem::path& actual) const override {
    return match_job().difference(expected, actual);
  }
};

[[gnu::always_inline]] inline void inlined_hot_spot(std::size_t steps) {
  for (volatile std::size_t step = 0; step < steps;) step = step + 1;
}

[[gnu::noinline]] void hot_function(std::size_t steps) { inlined_hot_spot(steps); }

[[gnu::noinline]] void lukewarm_function(std::size_t steps) {
  for (volatile std::size_t step = steps; step > 0;) step = step - 1;
}

[[gnu::noinline]] std::vector<char> greedy_function(std::size_t bytes) {
  std::vector<char> memory(bytes, 1);
  asm volatile("" : : "r"(memory.data()) : "memory");
  return memory;
}

[[gnu::noinline]] skytune::Buffer<char> modest_function(std::size_t bytes) {
  skytune::Buffer<char> memory(bytes);
  asm volatile("" : : "r"(memory.data()) : "memory");
  return memory;
}

/// Lets a script stand for a build whose default is slower.
std::size_t default_work() {
  const char* const work = std::getenv("PLANTED_WORK");
  return work != nullptr ? std::stoul(work) : 0;
}

struct CostTuning : Execution {
  std::size_t nap_ms = 40;
  std::size_t work = default_work();
  std::size_t megabytes = 0;
};

/// Sleeps, computes and allocates as much as its knobs say.
class Costs : public Workload {
 public:
  std::string name() const override { return "costs"; }
  std::string summary() const override { return ""; }
  const KnobTable<CostTuning>& knobs() const override {
    static const KnobTable<CostTuning> table([](KnobTable<CostTuning>& rows) {
      rows.integer("nap_ms", &CostTuning::nap_ms, "", {0, 100000}, {});
      rows.integer("work", &CostTuning::work, "", {0, 1000}, {});
      rows.integer("megabytes", &CostTuning::megabytes, "", {0, 1000}, {});
      rows.execution();
    });
    return table;
  }
  void run(const Arguments& /*arguments*/, const KnobValues& values,
           const std::filesystem::path& answer) const override {
    const CostTuning tuning = knobs().tuning(values);
    const Buffer<char> untouched = modest_function(tuning.megabytes * 10'000);
    const std::vector<char> memory = greedy_function(tuning.megabytes * 1'000'000);
    {
      const Stage stage("nap");
      std::this_thread::sleep_for(std::chrono::milliseconds(tuning.nap_ms));
    }
    const Stage stage("work");
    // The calling thread does only lukewarm work, so a profile must see the others to find the hot.
    const auto caller = std::this_thread::get_id();
    std::atomic<bool> hot_is_done = tuning.workers() == 1 || tuning.work == 0;
    parallel_for(tuning.with_blocks_of(1), tuning.workers(), [&](const Block&) {
      if (std::this_thread::get_id() != caller) {
        hot_function(tuning.work * 1'000'000);
        hot_is_done = true;
        return;
      }
      lukewarm_function(tuning.work * 100'000);
      while (!hot_is_done) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    });
    replace_file(answer, "done");
  }
};

}  // namespace planted

int main(int count, char** arguments) {
  const planted::FaultyMatch faulty;
  const planted::Costs costs;
  const skytune::Program program{.name = "planted", .version = "1", .workloads = {&faulty, &costs}};
  return skytune::run_program(count, arguments, program, {skytune::workload_command(costs)});
}
