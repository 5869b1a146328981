#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "core/input_file.h"

namespace skytune {

/// A file that one thread at a time adds to, while any threads read what it has so far.
class AppendFile {
 public:
  /// Private and without a name, in $TMPDIR or /tmp. It is gone when the process ends in any way.
  AppendFile();
  /// Goes on from the first `size` bytes of a file, which is made if that is 0.
  AppendFile(const std::filesystem::path& path, std::size_t size);

  std::size_t size() const { return size_; }
  /// Returns where the bytes start.
  std::size_t append(std::string_view bytes);
  void read(std::size_t offset, std::span<char> bytes) const { file_.read(offset, bytes); }
  /// Returns once all that was added is on the disk.
  void sync();
  /// `name` is what messages call it.
  InputFile reopen(const std::filesystem::path& name) const;

 private:
  /// For a message: what could not be done.
  const char* action_;
  InputFile file_;
  std::size_t size_ = 0;
};

}  // namespace skytune
