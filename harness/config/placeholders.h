#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace skytune {

// A placeholder is {NAME}, where NAME is a letter or underscore and then letters, digits,
// underscores or hyphens. {{NAME}} gives a literal {NAME}. Other braces are plain text.

bool is_placeholder_name(std::string_view name);

std::vector<std::string> placeholders_in(std::string_view text);

/// Values are put in as they are, and not searched for placeholders in turn. A name without a value
/// is left in its braces.
std::string fill(std::string_view text, const std::map<std::string, std::string>& values);

/// The text that fill() turns into `text`.
std::string escape_placeholders(std::string_view text);

}  // namespace skytune
