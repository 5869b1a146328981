#pragma once

// Private to the harness and its commands: it is not installed.

#include <nlohmann/json.hpp>

#include <string>
#include <string_view>
#include <vector>

#include "core/knob.h"
#include "core/stages.h"
#include "harness/profile/scaling.h"
#include "harness/profile/stacks.h"

namespace skytune {

using Json = nlohmann::ordered_json;

/// Bytes that are not UTF-8, as a program's messages may hold, become U+FFFD.
std::string to_text(const Json& json, int indent = 1);
/// For text from outside. Copying a value recurses, so a depth over 100 is an Error.
Json parse_json(std::string_view text);

/// A number or a boolean where the text is exactly how JSON writes one, and else a string.
Json typed_value(const std::string& text);
Json typed_knobs(const KnobValues& knobs);

Json stages_json(const std::vector<StageTime>& stages);
Json changes_json(const std::vector<FunctionChange>& changes);
/// Null if there are no times.
Json scaling_json(const std::vector<ThreadTime>& times);

}  // namespace skytune
