#pragma once

// Private to the harness and its commands: it is not installed.

#include <nlohmann/json.hpp>

#include <string>

#include "core/knob.h"
#include "core/stages.h"

namespace skytune {

using Json = nlohmann::ordered_json;

/// Bytes that are not UTF-8, as a program's messages may hold, become U+FFFD.
inline std::string to_text(const Json& json, int indent = 1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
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
