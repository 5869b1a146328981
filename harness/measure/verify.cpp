#include "harness/measure/verify.h"

#include <algorithm>
#include <cctype>
#include <fstream>

#include "core/difference.h"

namespace skytune {
namespace {

namespace fs = std::filesystem;

/// Takes a word, a number or one mark from the front of `line`. Empty at the end.
std::string_view next_token(std::string_view& line) {
  line = trim(line);
  const auto in_word = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '+' || c == '-' || c == '_';
  };
  const auto length =
      static_cast<std::size_t>(std::ranges::find_if_not(line, in_word) - line.begin());
  const std::string_view token = line.substr(0, std::max<std::size_t>(length, 1));
  line.remove_prefix(token.size());
  return token;
}

bool tokens_agree(std::string_view expected, std::string_view actual, double tolerance) {
  if (expected == actual) return true;
  // Two integers are ids or counts: a double could not even tell long ones apart.
  const auto is_integer = [](std::string_view token) {
    return token.find_first_not_of("+-0123456789") == std::string_view::npos;
  };
  if (is_integer(expected) && is_integer(actual)) return false;
  const std::optional<double> left = to_number(expected);
  const std::optional<double> right = to_number(actual);
  return left && right && agree(*left, *right, tolerance);
}

std::optional<std::string> number_difference(const fs::path& expected, const fs::path& actual,
                                             double tolerance) {
  std::ifstream expected_text(expected);
  std::ifstream actual_text(actual);
  std::string expected_line;
  std::string actual_line;
  for (std::size_t line = 1; expected_text || actual_text; ++line) {
    if (!std::getline(expected_text, expected_line)) expected_line.clear();
    if (!std::getline(actual_text, actual_line)) actual_line.clear();
    std::string_view left = expected_line;
    std::string_view right = actual_line;
    while (left != right) {
      const std::string_view wanted = next_token(left);
      const std::string_view found = next_token(right);
      if (tokens_agree(wanted, found, tolerance)) continue;
      return fmt::format("line {} has {:?}, expected {:?}", with_commas(line), found.substr(0, 60),
                         wanted.substr(0, 60));
    }
  }
  return std::nullopt;
}

std::vector<std::string> sorted_lines(const fs::path& file) {
  std::vector<std::string> lines;
  std::ifstream text(file);
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  std::ranges::sort(lines);
  return lines;
}

std::optional<std::string> line_difference(const fs::path& expected, const fs::path& actual) {
  const std::vector<std::string> wanted = sorted_lines(expected);
  const std::vector<std::string> found = sorted_lines(actual);
  const auto [left, right] = std::ranges::mismatch(wanted, found);
  if (left == wanted.end() && right == found.end()) return std::nullopt;
  const bool missing = right == found.end() || (left != wanted.end() && *left < *right);
  return fmt::format("the line {:?} is {}", (missing ? *left : *right).substr(0, 80),
                     missing ? "missing" : "extra");
}

Comparison usual_comparison(const fs::path& file, double tolerance, const TableComparison& tables) {
  if (tables.recognises && tables.recognises(file)) return Comparison::table;
  const std::string extension = lower_case(file.extension().string());
  return tolerance > 0 || extension == ".csv" || extension == ".tsv" ? Comparison::numbers
                                                                     : Comparison::bytes;
}

}  // namespace

const Choices<Comparison>& comparisons() {
  static const Choices<Comparison> all{
      {"auto", Comparison::automatic},  {"bytes", Comparison::bytes}, {"table", Comparison::table},
      {"numbers", Comparison::numbers}, {"lines", Comparison::lines}, {"none", Comparison::none}};
  return all;
}

std::optional<std::string> file_difference(const fs::path& expected, const fs::path& actual,
                                           Comparison comparison, double tolerance,
                                           const TableComparison& tables) {
  if (comparison == Comparison::none) return std::nullopt;
  std::optional<std::string> bytes = byte_difference(expected, actual);
  if (!bytes) return std::nullopt;
  if (comparison == Comparison::automatic)
    comparison = usual_comparison(expected, tolerance, tables);
  if (comparison == Comparison::numbers) return number_difference(expected, actual, tolerance);
  if (comparison == Comparison::lines) return line_difference(expected, actual);
  if (comparison == Comparison::table) {
    if (!tables.difference) throw Error("this program cannot compare tables");
    return tables.difference(expected, actual, tolerance);
  }
  return bytes;
}

}  // namespace skytune
