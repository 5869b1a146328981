#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace skytune {

/// A weight, such as seconds or bytes, for each call stack. Stacks start at the outermost function.
using Stacks = std::map<std::vector<std::string>, double>;

/// Ends the name of a frame that the compiler inlined into the one before it.
inline constexpr std::string_view inlined_mark = " (inlined)";

/// A function as compiled, with all that was inlined into it.
struct FunctionCost {
  std::string name;
  /// The inlined function that takes over half of `self`, if one does; the innermost such.
  std::string mostly_in;
  /// In the function itself, and in it or anything that it calls.
  double self = 0;
  double total = 0;
};

std::string function_label(const std::string& name, const std::string& mostly_in);

double total_of(const Stacks& stacks);

/// The `most` functions with the largest `self`, largest first.
std::vector<FunctionCost> hottest(const Stacks& stacks, std::size_t most);

struct FunctionChange {
  std::string name;
  /// As in FunctionCost, on the side that costs more.
  std::string mostly_in;
  double before = 0;
  double after = 0;
};

/// The `most` functions whose own cost changed most, in either direction.
std::vector<FunctionChange> largest_changes(const Stacks& before, const Stacks& after,
                                            std::size_t most);

/// "outer;inner 123" lines, as flame graph tools read them. Weights are multiplied by `scale` and
/// rounded.
std::string folded(const Stacks& stacks, double scale);

/// A demangled C++ name without its return type, template arguments, parameters and the
/// namespaces that say nothing.
std::string short_function_name(const std::string& demangled);

}  // namespace skytune
