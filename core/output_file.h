#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>

#include "core/descriptor.h"

namespace skytune {

/// An output that appears whole or not at all. Bytes go to a hidden file beside the target, which
/// commit() renames. It is removed on failure, and on SIGINT, SIGTERM and SIGHUP.
/// Standard output (an empty path or "-"), pipes and devices are written directly.
class OutputFile {
 public:
  /// Fails at once if the target cannot be written, or exists and `overwrite` is false.
  OutputFile(std::filesystem::path path, bool overwrite);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  const std::filesystem::path& path() const { return path_; }
  /// Claims disk space for a size known in advance: a full disk fails early, and writes are faster.
  void reserve(std::size_t bytes);
  void write(std::string_view bytes);
  void commit();

  /// Whether the two calls below may be made: not on a pipe or a device.
  bool can_rewrite() const { return !temporary_.empty(); }
  /// Replaces as many bytes at the start.
  void rewrite_start(std::string_view bytes);
  /// Discards all that was written.
  void restart();

 private:
  void refuse_existing() const;

  std::filesystem::path path_;
  std::filesystem::path target_;  // With links followed.
  std::filesystem::path temporary_;
  bool overwrite_;
  Descriptor descriptor_;
};

/// Replaces the file at `path`, whole or not at all.
void replace_file(const std::filesystem::path& path, std::string_view content);

}  // namespace skytune
