#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/knob.h"

namespace skytune {

using Condition = std::function<bool(const KnobValues&)>;

/// The names that a condition may use, each with the values that it can take.
using KnobDomains = std::map<std::string, std::vector<std::string>>;

/// Compiles a condition such as "index != 'tree' or threads * block_rows <= 1e6". It has
/// or, and, not, == != < <= > >=, + - * / %, brackets, numbers and quoted words.
/// Any mistake that could show while it is evaluated is an Error now.
Condition parse_condition(std::string_view text, const KnobDomains& knobs);

}  // namespace skytune
