#pragma once

// Private to the harness: it is not installed.

#include <toml++/toml.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/error.h"

namespace skytune {

/// A value in a TOML file that knows its place, so that every complaint names file, line and key.
class TomlEntry {
 public:
  /// Limited to 4 MB. A syntax error is an Error.
  static toml::table parse(const std::filesystem::path& file);

  TomlEntry(const toml::node& node, std::string file, std::string key = "", std::string name = "")
      : node_(&node), file_(std::move(file)), key_(std::move(key)), name_(std::move(name)) {}

  const toml::node& node() const { return *node_; }
  /// The last part of its key.
  const std::string& name() const { return name_; }
  /// "FILE:LINE: KEY"
  std::string place() const;
  Error error(std::string_view message) const { return Error("{}: {}", place(), message); }

  /// A table's entries, in the order of the file.
  std::vector<TomlEntry> entries() const;
  /// In any letter case.
  std::optional<TomlEntry> find(std::string_view name) const;
  TomlEntry at(std::string_view name) const;
  void allow_only(const std::vector<std::string>& names) const;

  /// An array's elements, or else this alone.
  std::vector<TomlEntry> items() const;
  /// A string, number or boolean, as text.
  std::string text() const;
  std::vector<std::string> texts() const;

  template <class Parser>
  auto parse_with(const Parser& parser) const {
    const std::string value = text();
    return at_place(place(), [&] { return parser(value); });
  }

 private:
  const toml::node* node_;
  std::string file_;
  std::string key_;
  std::string name_;
};

}  // namespace skytune
