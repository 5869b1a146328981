#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/knob.h"
#include "core/parallel.h"
#include "core/text.h"

namespace skytune {

/// Declares each knob of a Tuning struct once. Defaults come from the struct's own initialisers.
/// A table refers to itself, so it stays where it was built.
template <class Tuning>
class KnobTable : public KnobSpace {
 public:
  explicit KnobTable(const std::function<void(KnobTable&)>& declare) { declare(*this); }
  KnobTable(const KnobTable&) = delete;
  KnobTable& operator=(const KnobTable&) = delete;

  /// A knob that picks one of `choices`. List the plainest first.
  template <class T, class Owner>
  KnobTable& choice(const std::string& name, T Owner::* member, const std::string& help,
                    const Choices<std::type_identity_t<T>>& choices) {
    knobs_.push_back({.name = name,
                      .help = help,
                      .choices = names_of(choices),
                      .default_value = name_of(Tuning{}.*member, choices),
                      .worth_sweeping = names_of(choices)});
    setters_.emplace_back([=](Tuning& tuning, const std::string& value) {
      tuning.*member = choose(name, value, choices);
    });
    return *this;
  }

  struct Range {
    std::size_t lowest;
    std::size_t highest;
  };

  template <class Owner>
  KnobTable& integer(const std::string& name, std::size_t Owner::* member, const std::string& help,
                     Range legal, const std::vector<std::size_t>& worth_sweeping) {
    knobs_.push_back({.name = name,
                      .help = help,
                      .lowest = legal.lowest,
                      .highest = legal.highest,
                      .default_value = std::to_string(Tuning{}.*member)});
    for (const std::size_t value : worth_sweeping) {
      knobs_.back().worth_sweeping.push_back(std::to_string(value));
    }
    setters_.emplace_back(
        [=](Tuning& tuning, const std::string& value) { tuning.*member = std::stoull(value); });
    return *this;
  }

  /// Limits the knob just declared to the configurations in which it has an effect.
  KnobTable& active_when(const std::string& in_words, bool (*condition)(const Tuning&)) {
    knobs_.back().active_when = in_words;
    knobs_.back().is_active = [this, condition](const KnobValues& values) {
      return condition(tuning(values));
    };
    return *this;
  }

  /// Declares `runtime`, `threads` and `block_rows`, for a Tuning that derives from Execution.
  KnobTable& execution() {
    choice("runtime", &Execution::runtime, "What runs the parallel loops",
           {{"serial", Runtime::serial}, {"openmp", Runtime::openmp}, {"tbb", Runtime::tbb}});
    integer("threads", &Execution::threads, "Worker threads", {1, 4096}, doubling_thread_counts());
    active_when("runtime is not serial",
                [](const Tuning& tuning) { return tuning.runtime != Runtime::serial; });
    return integer("block_rows", &Execution::block_rows, "Rows that a thread takes at a time",
                   {1, std::size_t{1} << 40}, {2048, 16384, 131072});
  }

  /// The struct for `values`. Knobs left out keep their defaults.
  Tuning tuning(const KnobValues& values) const {
    const KnobValues completed = complete(values);
    Tuning result;
    for (std::size_t i = 0; i < knobs_.size(); ++i) {
      setters_[i](result, completed.at(knobs_[i].name));
    }
    return result;
  }

 private:
  std::vector<std::function<void(Tuning&, const std::string&)>> setters_;
};

}  // namespace skytune
