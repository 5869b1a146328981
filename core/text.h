#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"

namespace skytune {

std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);
std::string_view trim(std::string_view text);
/// The trimmed pieces between separators, empty ones included.
std::vector<std::string> split(std::string_view text, char separator);
/// The same between commas, but none for empty text.
std::vector<std::string> split_list(std::string_view text);
std::string join(std::span<const std::string> pieces, std::string_view separator);

/// With every `from` changed to `to`.
std::string replaced(std::string text, std::string_view from, std::string_view to);
/// With control characters replaced, so that a program's message cannot drive the terminal.
std::string printable(std::string_view text);
/// As one word of a POSIX shell's command line.
std::string shell_quoted(const std::string& word);

/// The number that the whole text spells, if it spells one.
std::optional<double> to_number(std::string_view text);

/// "1,234,567"
std::string with_commas(std::uint64_t count);
/// "1 row", "1,200 rows"
std::string counted(std::uint64_t count, std::string_view noun);

/// "unknown KIND 'NAME'", then the nearest known name or, if none is near, the known names.
Error unknown_name(std::string_view kind, std::string_view name,
                   std::span<const std::string> known);

/// The words that a user may type for the values of T.
template <class T>
using Choices = std::vector<std::pair<std::string, T>>;

template <class T>
std::vector<std::string> names_of(const Choices<T>& choices) {
  std::vector<std::string> names;
  names.reserve(choices.size());
  for (const auto& choice : choices) names.push_back(choice.first);
  return names;
}

/// The value that `word` names, in any letter case.
template <class T>
T choose(std::string_view kind, std::string_view word, const Choices<T>& choices) {
  for (const auto& [name, value] : choices) {
    if (lower_case(name) == lower_case(trim(word))) return value;
  }
  throw unknown_name(kind, word, names_of(choices));
}

template <class T>
std::string name_of(const T& value, const Choices<T>& choices) {
  for (const auto& choice : choices) {
    if (choice.second == value) return choice.first;
  }
  throw std::logic_error("a value is missing from its list of choices");
}

}  // namespace skytune
