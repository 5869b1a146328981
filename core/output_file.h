#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "core/descriptor.h"

namespace skytune {

/// An output that appears whole or not at all. Bytes go to a hidden file beside the target, which
/// commit() renames. It is removed on failure, and on SIGINT, SIGTERM and SIGHUP.
/// Standard output (an empty path or "-"), pipes and devices are written directly.
class OutputFile {
 public:
  /// Fails at once if the target cannot be written, or exists and `overwrite` is false.
  /// With `kept`, that is the hidden file: it is never removed, and restart() must come first.
  OutputFile(std::filesystem::path path, bool overwrite, const std::filesystem::path& kept = {});
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  const std::filesystem::path& path() const { return path_; }
  /// Claims disk space for a size known in advance: a full disk fails early, and writes are faster.
  void reserve(std::size_t bytes);
  void write(std::string_view bytes);
  void commit();

  /// Whether the three calls below may be made: not on a pipe or a device.
  bool can_rewrite() const { return !temporary_.empty(); }
  /// Replaces as many bytes at the start.
  void rewrite_start(std::string_view bytes);
  /// Discards all that was written after the first `size` bytes.
  void restart(std::size_t size = 0);
  /// Returns the size, once all that was written is on the disk.
  std::size_t sync();

  void refuse_existing() const;
  /// A new name for a hidden file.
  static std::string hidden_name();

 private:
  std::filesystem::path path_;
  std::filesystem::path target_;  // With links followed.
  std::filesystem::path temporary_;
  bool overwrite_;
  bool is_kept_;
  /// Of a kept file: the bytes since the disk was last told to start on them.
  std::size_t unsent_bytes_ = 0;
  Descriptor descriptor_;
};

/// Replaces the file at `path`, whole or not at all.
void replace_file(const std::filesystem::path& path, std::string_view content);

}  // namespace skytune
