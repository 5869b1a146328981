#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>

#include "core/descriptor.h"

namespace skytune {

/// A regular file that any number of threads may read at once. Failures are Errors that name it.
class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);
  /// Takes over a file that is already open. `path` is only what messages call it.
  InputFile(std::filesystem::path path, Descriptor descriptor, std::size_t size)
      : path_(std::move(path)), descriptor_(std::move(descriptor)), size_(size) {}

  const std::filesystem::path& path() const { return path_; }
  int descriptor() const { return descriptor_.get(); }
  std::size_t size() const { return size_; }

  /// Fills all of `bytes`.
  void read(std::size_t offset, std::span<char> bytes) const;
  /// Up to `most` bytes from `offset`.
  std::string text(std::size_t offset = 0, std::size_t most = std::string::npos) const;

 private:
  std::filesystem::path path_;
  Descriptor descriptor_;
  std::size_t size_ = 0;
};

}  // namespace skytune
