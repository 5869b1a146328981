#pragma once

#include <string>
#include <vector>

namespace skytune {

/// Columns lined up for a terminal.
class TextTable {
 public:
  /// A heading that starts with '>' puts its column to the right.
  explicit TextTable(const std::vector<std::string>& headings);

  void add(std::vector<std::string> cells);
  void print() const;

 private:
  std::vector<bool> to_right_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace skytune
