#include "core/caller.h"

#include <utility>

namespace skytune {
namespace {

thread_local Caller* current_caller = nullptr;

}  // namespace

Caller* Caller::current() { return current_caller; }

WorkingFor::WorkingFor(Caller* caller) : outer_(std::exchange(current_caller, caller)) {}

WorkingFor::~WorkingFor() { current_caller = outer_; }

}  // namespace skytune
