#include "harness/config/toml_entry.h"

#include <algorithm>

#include "core/input_file.h"
#include "core/text.h"

namespace skytune {

toml::table TomlEntry::parse(const std::filesystem::path& file) {
  const InputFile input(file);
  if (input.size() > 4'000'000)
    throw Error("{}: is over 4 MB, too large for a TOML file of settings", file.string());
  try {
    return toml::parse(input.text());
  } catch (const toml::parse_error& error) {
    throw Error("{}:{}: not valid TOML: {}", file.string(), error.source().begin.line,
                error.description());
  }
}

std::string TomlEntry::place() const {
  return key_.empty() ? file_ : fmt::format("{}:{}: {}", file_, node_->source().begin.line, key_);
}

std::vector<TomlEntry> TomlEntry::entries() const {
  if (!node_->is_table()) throw error("must be a table");
  std::vector<TomlEntry> found;
  for (const auto& [name, value] : *node_->as_table()) {
    found.emplace_back(value, file_,
                       fmt::format("{}{}{}", key_, key_.empty() ? "" : ".", name.str()),
                       std::string(name.str()));
  }
  std::ranges::sort(found, [](const TomlEntry& a, const TomlEntry& b) {
    return a.node_->source().begin < b.node_->source().begin;
  });
  return found;
}

std::optional<TomlEntry> TomlEntry::find(std::string_view name) const {
  std::optional<TomlEntry> found;
  for (const TomlEntry& entry : entries()) {
    if (lower_case(entry.name_) != lower_case(name)) continue;
    if (found) throw entry.error("is given twice");
    found = entry;
  }
  return found;
}

TomlEntry TomlEntry::at(std::string_view name) const {
  if (auto entry = find(name)) return *entry;
  throw error(fmt::format("'{}' is missing", name));
}

void TomlEntry::allow_only(const std::vector<std::string>& names) const {
  for (const TomlEntry& entry : entries()) {
    if (std::ranges::find(names, lower_case(entry.name_)) != names.end()) continue;
    throw entry.error(unknown_name("key", entry.name_, names).what());
  }
}

std::vector<TomlEntry> TomlEntry::items() const {
  if (!node_->is_array()) return {*this};
  std::vector<TomlEntry> found;
  for (const toml::node& item : *node_->as_array()) found.emplace_back(item, file_, key_, name_);
  return found;
}

std::string TomlEntry::text() const {
  if (const auto* value = node_->as_string()) {
    if (value->get().find('\0') != std::string::npos) throw error("holds a NUL character");
    return value->get();
  }
  if (const auto* value = node_->as_integer()) return fmt::to_string(value->get());
  if (const auto* value = node_->as_floating_point()) return fmt::to_string(value->get());
  if (const auto* value = node_->as_boolean()) return fmt::to_string(value->get());
  throw error("must be a string, a number or a boolean");
}

std::vector<std::string> TomlEntry::texts() const {
  std::vector<std::string> values;
  for (const TomlEntry& item : items()) values.push_back(item.text());
  return values;
}

}  // namespace skytune
