#include "core/difference.h"

#include <cstring>

#include "core/buffer.h"
#include "core/input_file.h"
#include "core/text.h"

namespace skytune {

std::optional<std::string> byte_difference(const std::filesystem::path& expected,
                                           const std::filesystem::path& actual) {
  const InputFile expected_file(expected);
  const InputFile actual_file(actual);
  const std::size_t shared = std::min(expected_file.size(), actual_file.size());
  constexpr std::size_t step = std::size_t{256} << 10;
  Buffer<char> left(step);
  Buffer<char> right(step);
  for (std::size_t offset = 0; offset < shared; offset += step) {
    const std::size_t size = std::min(step, shared - offset);
    expected_file.read(offset, {left.data(), size});
    actual_file.read(offset, {right.data(), size});
    if (std::memcmp(left.data(), right.data(), size) == 0) continue;
    const char* place = std::mismatch(left.data(), left.data() + size, right.data()).first;
    return fmt::format("byte {} differs",
                       with_commas(offset + static_cast<std::size_t>(place - left.data()) + 1));
  }
  if (expected_file.size() == actual_file.size()) return std::nullopt;
  return fmt::format("{}, expected {}", counted(actual_file.size(), "byte"),
                     with_commas(expected_file.size()));
}

}  // namespace skytune
