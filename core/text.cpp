#include "core/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <numeric>

namespace skytune {
namespace {

/// Insertions, deletions and substitutions that turn one text into the other.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t substituted = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({substituted, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

std::string converted(std::string_view text, int (*convert)(int)) {
  std::string result(text);
  for (char& letter : result)
    letter = static_cast<char>(convert(static_cast<unsigned char>(letter)));
  return result;
}

}  // namespace

std::string lower_case(std::string_view text) { return converted(text, ::tolower); }

std::string upper_case(std::string_view text) { return converted(text, ::toupper); }

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  while (true) {
    const std::size_t end = text.find(separator);
    pieces.emplace_back(trim(text.substr(0, end)));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::vector<std::string> split_list(std::string_view text) {
  return text.empty() ? std::vector<std::string>() : split(text, ',');
}

std::string join(std::span<const std::string> pieces, std::string_view separator) {
  return fmt::to_string(fmt::join(pieces, separator));
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != std::string::npos;
       at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

std::string printable(std::string_view text) {
  return converted(text, [](int letter) { return std::iscntrl(letter) != 0 ? ' ' : letter; });
}

std::string shell_quoted(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-./=,:+%@").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  return "'" + replaced(word, "'", R"('\'')") + "'";
}

std::optional<double> to_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [stop, failure] =
      std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), value);
  return failure == std::errc{} && stop == std::to_address(text.end()) ? std::optional(value)
                                                                       : std::nullopt;
}

std::string with_commas(std::uint64_t count) { return fmt::to_string(fmt::group_digits(count)); }

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

Error unknown_name(std::string_view kind, std::string_view name,
                   std::span<const std::string> known) {
  if (known.empty()) return Error("unknown {} '{}'; there are none", kind, name);
  const std::string typed = lower_case(name);
  const auto distance = [&](const std::string& other) {
    return edit_distance(typed, lower_case(other));
  };
  const std::string& nearest = *std::ranges::min_element(known, {}, distance);
  if (2 * distance(nearest) <= std::max(typed.size(), nearest.size())) {
    return Error("unknown {} '{}'; did you mean '{}'?", kind, name, nearest);
  }
  constexpr std::size_t most_listed = 20;
  return Error("unknown {} '{}'; choose from {}{}", kind, name,
               join(known.first(std::min(known.size(), most_listed)), ", "),
               known.size() > most_listed ? ", ..." : "");
}

}  // namespace skytune
