#pragma once

#include <string>
#include <string_view>

#include "io/tuning.h"

namespace skytune::votable {

/// Decodes a stream of base64 that arrives in parts. Blanks are skipped.
class Base64Decoder {
 public:
  explicit Base64Decoder(Base64 method) : method_(method) {}

  /// Writes at most `text.size() + 3` bytes and returns the count. After a character that is not
  /// base64, fault() describes it and nothing more is written.
  std::size_t decode(std::string_view text, char* bytes);
  /// Call it when the stream has ended.
  void finish();
  const std::string& fault() const { return fault_; }

 private:
  std::size_t decode_bytewise(std::string_view text, char* bytes);

  Base64 method_;
  unsigned bits_ = 0;
  /// 0 between groups of four characters.
  int bit_count_ = 0;
  std::string fault_;
};

/// Bytes on each line of base64 that we write. A multiple of 3.
inline constexpr std::size_t base64_line_bytes = 768;

/// Writes lines, of which only the last may be short, and returns their end.
char* encode_base64(Base64 method, std::string_view bytes, char* text);

inline std::size_t base64_room(std::size_t bytes) {
  return bytes / 3 * 4 + bytes / base64_line_bytes + 8;
}

}  // namespace skytune::votable
