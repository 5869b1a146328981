#include "harness/json.h"

#include "core/error.h"

namespace skytune {

std::string to_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json parse_json(std::string_view text) {
  return Json::parse(text, [](int depth, Json::parse_event_t, const Json&) {
    if (depth > 100) throw Error("is nested over 100 deep");
    return true;
  });
}

Json typed_value(const std::string& text) {
  Json value = Json::parse(text, nullptr, false);
  return (value.is_number() || value.is_boolean()) && value.dump() == text ? value : Json(text);
}

Json typed_knobs(const KnobValues& knobs) {
  Json object = Json::object();
  for (const auto& [name, value] : knobs) object[name] = typed_value(value);
  return object;
}

Json changes_json(const std::vector<FunctionChange>& changes) {
  Json list = Json::array();
  for (const FunctionChange& change : changes) {
    list.push_back({{"name", change.name},
                    {"mostly_in", change.mostly_in},
                    {"before", change.before},
                    {"after", change.after}});
  }
  return list;
}

Json stages_json(const std::vector<StageTime>& stages) {
  Json list = Json::array();
  for (const StageTime& stage : stages) {
    list.push_back({{"name", stage.name},
                    {"wall_s", stage.wall_s},
                    {"cpu_s", stage.cpu_s},
                    {"busy_s", stage.busy_s}});
  }
  return list;
}

Json scaling_json(const std::vector<ThreadTime>& times) {
  if (times.empty()) return nullptr;
  const Amdahl law = Amdahl::fitted_to(times);
  Json scaling{{"serial_fraction", law.serial_fraction}};
  for (const ThreadTime& time : times) {
    scaling["measured"].push_back({{"threads", time.threads},
                                   {"median_s", time.seconds},
                                   {"speedup", law.one_thread_s / time.seconds}});
    scaling["fitted"].push_back(
        {{"threads", time.threads}, {"speedup", law.speedup(time.threads)}});
  }
  for (const std::size_t threads : projected_thread_counts(times)) {
    scaling["projected"].push_back({{"threads", threads}, {"speedup", law.speedup(threads)}});
  }
  return scaling;
}

}  // namespace skytune
