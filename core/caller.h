#pragma once

#include <string_view>

namespace skytune {

/// A program that runs jobs as a library. It takes their notices, and may stop them.
class Caller {
 public:
  virtual ~Caller() = default;

  // Any of a job's threads may call these, at any time.
  virtual void take_notice(std::string_view message) = 0;
  /// Called before each block and batch. Stops the job by throwing anything but an Error.
  virtual void check_in() = 0;

  /// Of the job that this thread works for. Null on the command line.
  static Caller* current();
};

/// While it lives, this thread works for `caller`, which may be null.
class WorkingFor {
 public:
  explicit WorkingFor(Caller* caller);
  WorkingFor(const WorkingFor&) = delete;
  WorkingFor& operator=(const WorkingFor&) = delete;
  ~WorkingFor();

 private:
  Caller* outer_;
};

}  // namespace skytune
