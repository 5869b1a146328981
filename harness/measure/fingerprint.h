#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace skytune {

/// 128-bit XXH3 hashes, in hexadecimal. They detect change, and are no defence against forgery.
std::string hash_of_text(std::string_view text);
std::string hash_of_file(const std::filesystem::path& path);

}  // namespace skytune
