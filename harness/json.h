#pragma once

// Private to the harness and its commands: it is not installed.

#include <nlohmann/json.hpp>

#include <string>

#include "core/knob.h"
#include "core/error.h"
#include "core/stages.h"
#include "harness/profile/stacks.h"

namespace skytune {

using Json = nlohmann::ordered_json;

/// Bytes that are not UTF-8, as a program's messages may hold, become U+FFFD.
inline std::string to_text(const Json& json, int indent = 1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

/// For text from outside. Copying a value recurses, so its depth is limited.
inline Json parse_json(std::string_view text) {
  return Json::parse(text, [](int depth, Json::parse_event_t, const Json&) {
    if (depth > 100) throw Error("is nested over 100 deep");
    return true;
  });
}

/// A number or a boolean where the text is exactly how JSON writes one, and else a string.
inline Json typed_value(const std::string& text) {
  Json value = Json::parse(text, nullptr, false);
  return (value.is_number() || value.is_boolean()) && value.dump() == text ? value : Json(text);
}

inline Json typed_knobs(const KnobValues& knobs) {
  Json object = Json::object();
  for (const auto& [name, value] : knobs) object[name] = typed_value(value);
  return object;
}

inline Json changes_json(const std::vector<FunctionChange>& changes) {
  Json list = Json::array();
  for (const FunctionChange& change : changes) {
    list.push_back({{"name", change.name}, {"mostly_in", change.mostly_in}, {"before", change.before}, {"after", change.after}});
  }
  return list;
}

inline Json stages_json(const std::vector<StageTime>& stages) {
  Json list = Json::array();
  for (const StageTime& stage : stages) {
    list.push_back({{"name", stage.name},
                    {"wall_s", stage.wall_s},
                    {"cpu_s", stage.cpu_s},
                    {"busy_s", stage.busy_s}});
  }
  return list;
}

}  // namespace skytune
