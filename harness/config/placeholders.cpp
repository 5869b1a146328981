#include "harness/config/placeholders.h"

#include <algorithm>
#include <cctype>
#include <functional>
#include <set>

#include "core/text.h"

namespace skytune {
namespace {

std::string replace_each(std::string_view text,
                         const std::function<std::string(const std::string&)>& value_of) {
  std::string result;
  while (!text.empty()) {
    const std::size_t braces = text.starts_with("{{") ? 2 : 1;
    const std::size_t close =
        text.front() == '{' ? text.find(std::string(braces, '}')) : std::string_view::npos;
    if (close == std::string_view::npos ||
        !is_placeholder_name(text.substr(braces, close - braces))) {
      result += text.front();
      text.remove_prefix(1);
      continue;
    }
    const std::string name(text.substr(braces, close - braces));
    result += braces == 2 ? "{" + name + "}" : value_of(name);
    text.remove_prefix(close + braces);
  }
  return result;
}

}  // namespace

bool is_placeholder_name(std::string_view name) {
  const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0 || c == '_'; };
  return !name.empty() && is_letter(static_cast<unsigned char>(name.front())) &&
         std::ranges::all_of(name, [&](unsigned char c) {
           return is_letter(c) || std::isdigit(c) != 0 || c == '-';
         });
}

std::vector<std::string> placeholders_in(std::string_view text) {
  std::vector<std::string> names;
  replace_each(text, [&](const std::string& name) { return names.emplace_back(name); });
  return names;
}

std::string fill(std::string_view text, const std::map<std::string, std::string>& values) {
  return replace_each(text, [&](const std::string& name) {
    return values.contains(name) ? values.at(name) : "{" + name + "}";
  });
}

std::string escape_placeholders(std::string_view text) {
  std::string escaped(text);
  const std::vector<std::string> names = placeholders_in(replaced(escaped, "{{", "{ {"));
  for (const std::string& name : std::set(names.begin(), names.end()))
    escaped = replaced(escaped, fmt::format("{{{}}}", name), fmt::format("{{{{{}}}}}", name));
  return escaped;
}

}  // namespace skytune
