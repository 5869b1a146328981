#include "core/descriptor.h"

#include <fcntl.h>

#include "core/error.h"

namespace skytune {

void Descriptor::continue_at(std::size_t size, const std::filesystem::path& path) const {
  const auto end = static_cast<off_t>(size);
  const off_t present = lseek(number_, 0, SEEK_END);
  if (present == end) return;
  if (present < end) {
    throw Error("{}: is missing or cut short; remove the checkpoint's folder to start again",
                path.string());
  }
  if (ftruncate(number_, end) != 0 || lseek(number_, end, SEEK_SET) != end)
    throw file_error(path, "write");
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

void sync_folder(const std::filesystem::path& folder) {
  const Descriptor opened(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  // Some network file systems cannot, and need not.
  if (!opened || (fsync(opened.get()) != 0 && errno != EINVAL)) throw file_error(folder, "write");
}

}  // namespace skytune
