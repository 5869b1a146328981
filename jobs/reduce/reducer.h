#pragma once

#include <functional>
#include <memory>

#include "jobs/long_run.h"
#include "kernels/reduce/reduction.h"

namespace skytune {

/// The answer of a reduction.
struct ReducedGroups {
  const reduce::Layout& layout;
  /// Ranges that hold all its keys, in order.
  std::vector<reduce::KeyRange> parts;
  /// Replaces `groups` by those in a range. Any threads may call it.
  std::function<void(reduce::KeyRange, reduce::Groups&)> read;
};

/// A reduction, wherever its state is kept. Only one in runs has a journal.
class Reducer : public Journalled {
 public:
  /// As Reduction::add().
  virtual void add(std::size_t worker, const reduce::Rows& rows) = 0;
  // The whole team calls these two.
  virtual void finish() = 0;
  /// Only the leader's `lead` is run.
  virtual void hand_over(const std::function<void(const ReducedGroups&)>& lead) = 0;
};

/// Makes the reducers of one attempt at a job. `share` is each one's part of the memory.
using MakeReducer = std::function<std::unique_ptr<Reducer>(const reduce::Problem&,
                                                           const reduce::Tuning&, double share)>;

/// Runs `job` with reducers that work in `memory_share` of the memory. If they have no room, or if
/// there is a checkpoint or a team, it runs with reducers that keep sorted runs on a shelf.
void with_reducers(LongRun& run, double memory_share,
                   const std::function<void(const MakeReducer&)>& job);

}  // namespace skytune
