#include "python/native/call.h"

#include "core/text.h"
#include "harness/tuned/defaults.h"

namespace skytune::python {

Arguments arguments_for(const Workload& workload, std::vector<std::string> inputs,
                        const Options& given) {
  Arguments arguments{.inputs = std::move(inputs)};
  std::vector<std::string> names;
  for (const Option& option : workload.options()) {
    const auto found = given.find(option.name);
    if (found == given.end() && option.required) throw Error("--{} is required", option.name);
    arguments.options[option.name] = found == given.end() ? option.default_value : found->second;
    if (!option.hidden) names.push_back(option.name);
  }
  for (const auto& [name, value] : given) {
    if (!arguments.options.contains(name)) throw unknown_name("option", name, names);
  }
  return arguments;
}

Call::Call(std::vector<std::string> sets, std::string tuned, std::function<bool()> should_stop)
    : sets_(std::move(sets)), tuned_(std::move(tuned)), should_stop_(std::move(should_stop)) {}

KnobValues Call::knobs_for(const Workload& workload, const Arguments& arguments) {
  const Program program{.name = "skytune", .version = SKYTUNE_VERSION};
  const ChosenKnobs chosen =
      choose_knobs(program, workload, arguments, {.sets = sets_, .tuned = tuned_});
  explanation = chosen.explanation(workload);
  return chosen.values;
}

void Call::take_notice(std::string_view message) {
  const std::scoped_lock lock(notices_);
  (is_answered_ ? summaries : warnings).emplace_back(message);
}

void Call::check_in() {
  // Asking takes the GIL, which a busy Python thread gives up only after 5 ms.
  if (!was_stopped_ && std::this_thread::get_id() == thread_ && since_asked_.seconds() > 0.1) {
    was_stopped_ = should_stop_();
    since_asked_ = {};
  }
  if (was_stopped_) throw Stopped();
}

}  // namespace skytune::python
