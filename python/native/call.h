#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "core/caller.h"
#include "core/stages.h"
#include "core/workload.h"

namespace skytune::python {

/// Values by the long names of the command line's options.
using Options = std::map<std::string, std::string>;

/// With the defaults of the options that were not given. An unknown or bad one is an Error.
Arguments arguments_for(const Workload& workload, std::vector<std::string> inputs,
                        const Options& given);

/// One call from Python: how it is to be tuned, and what it had to say.
class Call : public Caller {
 public:
  struct Stopped {};

  /// `sets` and `tuned` are as --set and --tuned. `should_stop` is asked ten times a second, and
  /// only on the thread that makes the Call.
  Call(std::vector<std::string> sets, std::string tuned, std::function<bool()> should_stop);

  /// As the command line chooses them.
  KnobValues knobs_for(const Workload& workload, const Arguments& arguments);
  /// A job's notices from here on only sum up its result.
  void mark_answered() { is_answered_ = true; }
  bool was_stopped() const { return was_stopped_; }

  void take_notice(std::string_view message) override;
  void check_in() override;

  std::vector<std::string> warnings;
  std::vector<std::string> summaries;
  /// As --explain gives it.
  std::string explanation;

 private:
  std::vector<std::string> sets_;
  std::string tuned_;
  std::function<bool()> should_stop_;
  std::thread::id thread_ = std::this_thread::get_id();
  Stopwatch since_asked_;
  std::atomic<bool> was_stopped_ = false;
  bool is_answered_ = false;
  std::mutex notices_;
};

/// For a kernel, whose `table` has only some of a workload's knobs.
template <class Table>
auto tuning_among(const Table& table, KnobValues values) {
  const KnobValues own = table.defaults();
  std::erase_if(values, [&](const auto& knob) { return !own.contains(knob.first); });
  return table.tuning(values);
}

}  // namespace skytune::python
