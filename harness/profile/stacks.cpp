#include "harness/profile/stacks.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/text.h"

namespace skytune {

std::string function_label(const std::string& name, const std::string& mostly_in) {
  return mostly_in.empty() ? name : fmt::format("{} (mostly {})", name, mostly_in);
}

double total_of(const Stacks& stacks) {
  double total = 0;
  for (const auto& stack : stacks) total += stack.second;
  return total;
}

std::vector<FunctionCost> hottest(const Stacks& stacks, std::size_t most) {
  std::map<std::string, FunctionCost> costs;
  // By function, then by depth of inlining and name.
  std::map<std::string, std::map<std::pair<std::ptrdiff_t, std::string>, double>> inlined;
  for (const auto& [frames, weight] : stacks) {
    auto owner = std::prev(frames.end());
    while (owner != frames.begin() && owner->ends_with(inlined_mark)) --owner;
    costs[*owner].self += weight;
    for (auto frame = std::next(owner); frame != frames.end(); ++frame)
      inlined[*owner][{frame - owner, *frame}] += weight;
    // A recursive function counts once.
    for (const std::string& name : std::set(frames.begin(), frames.end()))
      costs[name].total += weight;
  }
  std::vector<FunctionCost> ranked;
  for (auto& [name, cost] : costs) {
    cost.name = name;
    for (const auto& [frame, weight] : inlined[name]) {
      if (weight > cost.self / 2)
        cost.mostly_in = frame.second.substr(0, frame.second.size() - inlined_mark.size());
    }
    if (cost.self > 0) ranked.push_back(cost);
  }
  std::ranges::stable_sort(ranked, std::greater{}, &FunctionCost::self);
  ranked.resize(std::min(ranked.size(), most));
  return ranked;
}

std::vector<FunctionChange> largest_changes(const Stacks& before, const Stacks& after,
                                            std::size_t most) {
  std::map<std::string, FunctionChange> changes;
  for (const FunctionCost& cost : hottest(before, before.size())) {
    changes[cost.name] = {.name = cost.name, .mostly_in = cost.mostly_in, .before = cost.self};
  }
  for (const FunctionCost& cost : hottest(after, after.size())) {
    FunctionChange& change = changes[cost.name];
    change.name = cost.name;
    change.after = cost.self;
    if (change.after > change.before) change.mostly_in = cost.mostly_in;
  }
  std::vector<FunctionChange> ranked;
  ranked.reserve(changes.size());
  for (const auto& entry : changes) ranked.push_back(entry.second);
  std::ranges::stable_sort(ranked, std::greater{}, [](const FunctionChange& change) {
    return std::abs(change.after - change.before);
  });
  ranked.resize(std::min(ranked.size(), most));
  return ranked;
}

std::string folded(const Stacks& stacks, double scale) {
  std::string text;
  for (const auto& [frames, weight] : stacks)
    text += fmt::format("{} {}\n", join(frames, ";"), std::llround(weight * scale));
  return text;
}

std::string short_function_name(const std::string& demangled) {
  std::string name = replaced(demangled, "(anonymous namespace)::", "");
  // A lambda is inlined into std::function's caller, whose second template argument names it.
  if (const std::size_t end = name.rfind(">::_M_invoke");
      name.starts_with("std::_Function_handler<") && end != std::string::npos) {
    const std::size_t start = name.find("), ") + 3;
    if (start > 2 && start < end) name = name.substr(start, end - start);
  }
  std::string kept;
  int depth = 0;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const std::string_view rest = std::string_view(name).substr(i);
    // The brackets in an operator's name open nothing.
    if (rest.starts_with("operator") && rest.size() > 8) {
      const std::size_t length = rest.starts_with("operator()")
                                     ? 10
                                     : std::min(rest.find_first_not_of("<>=-[]", 8), rest.size());
      if (depth == 0) kept += rest.substr(0, length);
      i += length - 1;
    } else if (std::string_view("<([").find(name[i]) != std::string_view::npos) {
      ++depth;
    } else if (std::string_view(">)]").find(name[i]) != std::string_view::npos) {
      depth = std::max(depth - 1, 0);
    } else if (depth == 0) {
      kept += name[i];
    }
  }
  for (const char* noise : {" const", " &&", " &", " volatile"}) kept = replaced(kept, noise, "");
  kept = trim(kept);
  // What is left of a return type comes before the last space.
  const std::size_t space = kept.rfind(' ', kept.find("operator "));
  kept.erase(0, space == std::string::npos ? 0 : space + 1);
  kept = replaced(kept, "::operator()", "");
  std::ranges::replace(kept, ';', ':');
  return kept.empty() ? demangled : kept;
}

}  // namespace skytune
