#include <cstddef>
#include <cstdint>

#include "tests/io/exercise.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  // Arrow's own decoders have fuzzers of their own.
  if (bytes.starts_with("PAR1") || bytes.starts_with("ARROW1") || bytes.starts_with('\xff'))
    return -1;
  skytune::test::exercise(bytes);
  return 0;
}
