#include "io/keywords.h"

#include <cmath>
#include <cstdlib>
#include <set>

#include "core/text.h"

namespace skytune {
namespace {

bool is_number_or_logical(const std::string& value) {
  const std::optional<double> number = to_number(value);
  return value == "T" || value == "F" || (number && std::isfinite(*number));
}

}  // namespace

// In the metadata, text is between apostrophes, as in FITS.
void add_keyword(Metadata& table, const Keyword& keyword) {
  if (keyword.name.empty()) return;
  const bool is_text = keyword.is_text || !is_number_or_logical(keyword.value);
  table[std::string(meta::keyword_prefix) + keyword.name] =
      is_text ? "'" + keyword.value + "'" : keyword.value;
}

std::vector<Keyword> keywords_of(const arrow::Schema& schema) {
  std::vector<Keyword> keywords;
  for (const auto& [key, value] : metadata_of(schema)) {
    if (!key.starts_with(meta::keyword_prefix)) continue;
    const bool is_quoted = value.size() >= 2 && value.front() == '\'';
    keywords.push_back({.name = key.substr(meta::keyword_prefix.size()),
                        .value = is_quoted ? value.substr(1, value.size() - 2) : value,
                        .is_text = !is_number_or_logical(value)});
  }
  return keywords;
}

std::string frame_of_coosys(const std::string& system) {
  const std::string name = upper_case(system);
  if (name.starts_with("EQ_")) return name.substr(3);
  return name == "ECL_FK5" ? "ECLIPTIC" : name;
}

std::string coosys_of_frame(const std::string& frame) {
  const std::string name = upper_case(frame);
  if (name == "FK4" || name == "FK5") return "eq_" + name;
  if (name == "ECLIPTIC" || name == "ECL_FK4") return name == "ECLIPTIC" ? "ecl_FK5" : "ecl_FK4";
  return name == "ICRS" ? name : lower_case(name);
}

Metadata frame_of_table(const std::vector<Metadata>& frames) {
  std::set<std::string> labels;
  for (const Metadata& frame : frames)
    labels.emplace(trim(frame.at(meta::frame) + " " + frame.at(meta::equinox)));
  if (labels.size() <= 1) return frames.empty() ? Metadata{} : frames.front();
  return {{meta::frame, join(std::vector(labels.begin(), labels.end()), " or ")}};
}

std::string year_of(const std::string& text) {
  const std::size_t digits = text.find_first_of("0123456789");
  if (digits == std::string::npos) return "";
  const double year = std::strtod(&text[digits], nullptr);
  if (!(year < 1e6)) return "";
  return year == std::floor(year) ? fmt::format("{:.1f}", year) : fmt::format("{}", year);
}

}  // namespace skytune
