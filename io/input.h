#pragma once

// The bytes of an input, whether it is a file, gzip or a pipe.

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/append_file.h"
#include "core/buffer.h"
#include "core/input_file.h"

namespace skytune {

using SharedFile = std::shared_ptr<const InputFile>;

/// Standard input ("-") and pipes are first copied to a temporary file, so that they can be read
/// more than once.
SharedFile open_input(const std::filesystem::path& path);

bool is_gzip(const InputFile& file);

/// The file itself, or if it is gzip its content in a temporary file.
SharedFile unpacked(const SharedFile& file);

/// Reads a file from front to back, inflating it if it is gzip.
class ByteReader {
 public:
  explicit ByteReader(SharedFile file, std::size_t offset = 0);
  ByteReader(const ByteReader&) = delete;
  ByteReader& operator=(const ByteReader&) = delete;
  ~ByteReader();

  /// Fills `bytes`, or less at the end, and returns the count. Damaged gzip is a RowError.
  std::size_t read(std::span<char> bytes);
  std::string text(std::size_t most);
  /// Makes these the next bytes to be read.
  void put_back(std::string_view bytes);

  /// Of the next byte, in the inflated content.
  std::size_t offset() const { return offset_; }
  /// From 0 to 1.
  double progress() const;

  /// Reads `bytes` or more into `room`, up to the place that `find_end` gives, and puts the rest
  /// back. `find_end(text, is_last)` returns the length of the whole rows in `text`, or nothing if
  /// it needs more, which it must not at the last.
  template <class FindEnd>
  std::span<char> read_rows(Buffer<char>& room, std::size_t bytes, const FindEnd& find_end) {
    for (;; bytes *= 2) {
      room.make_room(bytes);
      const std::size_t got = read({room.data(), bytes});
      const std::optional<std::size_t> end = find_end({room.data(), got}, got < bytes);
      put_back({room.data() + end.value_or(0), room.data() + got});
      if (end) return {room.data(), *end};
      check_row_size(bytes);
    }
  }

  /// The longest row of a text file, or header of any file.
  static constexpr std::size_t most_row_bytes = std::size_t{64} << 20;
  static void check_row_size(std::size_t bytes);

 private:
  class Inflater;
  SharedFile file_;
  std::unique_ptr<Inflater> inflater_;
  std::size_t file_offset_ = 0;
  std::size_t offset_ = 0;
  std::string returned_;
  std::size_t returned_used_ = 0;
};

}  // namespace skytune
