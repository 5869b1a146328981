#include "harness/measure/fingerprint.h"

#include <fmt/format.h>
#include <xxhash.h>

#include "core/input_file.h"

namespace skytune {

std::string hash_of_text(std::string_view text) {
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string hash_of_file(const std::filesystem::path& path) {
  constexpr std::size_t piece = std::size_t{1} << 20;
  const InputFile file(path);
  std::string hashes;
  for (std::size_t offset = 0; offset < file.size(); offset += piece)
    hashes += hash_of_text(file.text(offset, piece));
  return hash_of_text(hashes);
}

}  // namespace skytune
