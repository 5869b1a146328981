#include "io/votable/base64.h"

#include <fmt/format.h>
#include <simdutf.h>

#include <array>

#include "io/text/parse.h"

namespace skytune::votable {
namespace {

constexpr std::string_view alphabet =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

constexpr auto sextets = [] {
  std::array<int, 256> table{};
  table.fill(-1);
  for (std::size_t i = 0; i < alphabet.size(); ++i)
    table[static_cast<unsigned char>(alphabet[i])] = static_cast<int>(i);
  return table;
}();

char* encode_bytewise(std::string_view bytes, char* text) {
  unsigned bits = 0;
  int count = 0;
  for (const char byte : bytes) {
    bits = bits << 8 | static_cast<unsigned char>(byte);
    for (count += 8; count >= 6;) *text++ = alphabet[bits >> (count -= 6) & 63];
  }
  if (count == 0) return text;
  *text++ = alphabet[bits << (6 - count) & 63];
  return std::fill_n(text, count == 2 ? 2 : 1, '=');
}

}  // namespace

std::size_t Base64Decoder::decode_bytewise(std::string_view text, char* bytes) {
  if (!fault_.empty()) return 0;
  char* out = bytes;
  unsigned bits = bits_;
  int count = bit_count_;
  for (const char letter : text) {
    if (const int sextet = sextets[static_cast<unsigned char>(letter)]; sextet >= 0) {
      bits = bits << 6 | static_cast<unsigned>(sextet);
      count += 6;
      if (count >= 8) *out++ = static_cast<char>(bits >> (count -= 8));
    } else if (letter == '=' && count != 6) {
      // Some writers pad each part of a stream.
      count = 0;
    } else if (!text::is_blank(letter)) {
      fault_ = fmt::format("bad base64: the character {:?} is out of place", letter);
      break;
    }
  }
  bits_ = bits;
  bit_count_ = count;
  return static_cast<std::size_t>(out - bytes);
}

std::size_t Base64Decoder::decode(std::string_view text, char* bytes) {
  std::size_t count = 0;
  if (method_ == Base64::simd) {
    for (; bit_count_ != 0 && !text.empty(); text.remove_prefix(1))
      count += decode_bytewise(text.substr(0, 1), bytes + count);
    if (!fault_.empty()) return count;
    // simdutf takes the whole groups. The rest, or all if it objects, goes a byte at a time.
    const simdutf::full_result done =
        simdutf::get_active_implementation()->base64_to_binary_details(
            text.data(), text.size(), bytes + count, simdutf::base64_default,
            simdutf::last_chunk_handling_options::stop_before_partial);
    if (done.error == simdutf::SUCCESS) {
      count += done.output_count;
      text.remove_prefix(done.input_count);
    }
  }
  return count + decode_bytewise(text, bytes + count);
}

void Base64Decoder::finish() {
  if (bit_count_ == 6 && fault_.empty()) fault_ = "bad base64: one character is left over";
}

char* encode_base64(Base64 method, std::string_view bytes, char* text) {
  for (std::size_t at = 0; at < bytes.size(); at += base64_line_bytes) {
    const std::string_view line = bytes.substr(at, base64_line_bytes);
    text = method == Base64::simd ? text + simdutf::binary_to_base64(line.data(), line.size(), text)
                                  : encode_bytewise(line, text);
    *text++ = '\n';
  }
  return text;
}

}  // namespace skytune::votable
