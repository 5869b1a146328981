#include "io/fits/escapes.h"

#include <simdutf.h>

#include <array>
#include <bit>
#include <charconv>

#include "io/cells.h"
#include "io/text/print.h"

namespace skytune::fits {
namespace {

/// The hexadecimal digits of the escape that `text` starts with, or 0.
std::size_t escape_digits(std::string_view text) {
  if (text.starts_with("\\x")) return 2;
  if (text.starts_with("\\u")) return 4;
  return text.starts_with("\\U") ? 8 : 0;
}

char* put_escaped(std::string_view text, char* out) {
  while (!text.empty()) {
    const auto byte = static_cast<unsigned char>(text.front());
    std::size_t length = std::max(std::countl_one(byte), 1);
    std::array<char32_t, 8> code{};
    if (byte >= ' ' && byte <= '~' && escape_digits(text) == 0) {
      *out++ = text.front();
    } else if (length > text.size() ||
               simdutf::convert_utf8_to_utf32(text.substr(0, length), code) != 1) {
      out = fmt::format_to(out, "\\x{:02x}", byte);
      length = 1;
    } else {
      const std::uint32_t number = code[0];
      out = number > 0xffff ? fmt::format_to(out, "\\U{:08x}", number)
                            : fmt::format_to(out, "\\u{:04x}", number);
    }
    text.remove_prefix(length);
  }
  return out;
}

char* put_unescaped(std::string_view text, char* out) {
  while (!text.empty()) {
    const std::size_t digits = escape_digits(text);
    std::uint32_t number = 0;
    const bool is_escape =
        digits != 0 && text.size() >= 2 + digits &&
        std::from_chars(&text[2], &text[2] + digits, number, 16).ptr == &text[2] + digits;
    const char32_t code = number;
    if (is_escape && digits > 2) {
      out += simdutf::convert_utf32_to_utf8(&code, 1, out);
    } else {
      *out++ = is_escape ? static_cast<char>(number) : text.front();
    }
    text.remove_prefix(is_escape ? 2 + digits : 1);
  }
  return out;
}

Column strings_of(const Column& cells) {
  return is_array(*cells->type) ? ArrayCells(*cells).elements() : cells;
}

/// Each byte may grow to `growth` bytes.
Column rewritten(const Column& cells, std::size_t growth, char* (*put)(std::string_view, char*)) {
  const Column strings = strings_of(cells);
  const TextCells texts(*strings);
  TextBuilder builder(rows_of(*strings), growth * texts.all().size());
  for (std::size_t i = 0; i < rows_of(*strings); ++i)
    builder.added(static_cast<std::size_t>(put(texts[i], builder.next()) - builder.next()));
  if (!is_array(*cells->type)) return builder.finish();
  Column arrays = make_column(cells->type, rows_of(*cells), {}, {builder.finish()});
  mark_nulls(*arrays, [valid = Bits::validity(*cells)](std::size_t row) { return !valid[row]; });
  return arrays;
}

}  // namespace

Column with_escapes(const Column& cells) {
  const Column strings = strings_of(cells);
  const TextCells texts(*strings);
  const auto is_plain = [](std::string_view text) {
    for (std::size_t at = 0; (at = text.find('\\', at)) != std::string_view::npos; ++at) {
      if (escape_digits(text.substr(at)) != 0) return false;
    }
    return text::is_within(text, text::Alphabet::printable_ascii);
  };
  if (is_plain(texts.all())) return nullptr;
  for (std::size_t i = 0; i < rows_of(*strings); ++i) {
    if (!is_plain(texts[i])) return rewritten(cells, 6, put_escaped);
  }
  return nullptr;
}

Column without_escapes(const Column& cells) { return rewritten(cells, 1, put_unescaped); }

}  // namespace skytune::fits
