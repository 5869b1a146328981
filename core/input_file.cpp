#include "core/input_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

#include "core/error.h"

namespace skytune {

// O_NONBLOCK keeps a pipe with no writer from hanging us before it can be refused.
InputFile::InputFile(std::filesystem::path path)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  struct stat status{};
  if (!descriptor_ || fstat(descriptor_.get(), &status) != 0) throw file_error(path_, "open");
  if (!S_ISREG(status.st_mode)) {
    throw Error("{}: is a {}, not a file", path_.string(),
                S_ISDIR(status.st_mode) ? "folder" : "pipe or device");
  }
  size_ = static_cast<std::size_t>(status.st_size);
}

void InputFile::read(std::size_t offset, std::span<char> bytes) const {
  while (!bytes.empty()) {
    const ssize_t got = pread(descriptor(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) throw file_error(path_, "read");
    if (got == 0) throw Error("{}: the file ends early, at byte {}", path_.string(), offset);
    offset += static_cast<std::size_t>(got);
    bytes = bytes.subspan(static_cast<std::size_t>(got));
  }
}

std::string InputFile::text(std::size_t offset, std::size_t most) const {
  std::string bytes(std::min(most, size_ - std::min(offset, size_)), '\0');
  read(offset, bytes);
  return bytes;
}

}  // namespace skytune
