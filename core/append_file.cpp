#include "core/append_file.h"

#include <fcntl.h>

#include "core/error.h"

namespace skytune {
namespace {

namespace fs = std::filesystem;

constexpr const char* writing_temporary = "write a temporary file (TMPDIR sets where)";

InputFile open_temporary() {
  const fs::path folder = fs::temp_directory_path();
  std::string name = folder / "skytune-XXXXXX";
  Descriptor descriptor(mkostemp(name.data(), O_CLOEXEC));
  if (!descriptor) throw file_error(folder, writing_temporary);
  unlink(name.c_str());
  return {folder, std::move(descriptor), 0};
}

InputFile open_kept(const fs::path& path, std::size_t size) {
  Descriptor descriptor(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!descriptor) throw file_error(path, "write");
  descriptor.continue_at(size, path);
  sync_folder(path.parent_path());
  return {path, std::move(descriptor), 0};
}

}  // namespace

AppendFile::AppendFile() : action_(writing_temporary), file_(open_temporary()) {}

AppendFile::AppendFile(const fs::path& path, std::size_t size)
    : action_("write"), file_(open_kept(path, size)), size_(size) {}

std::size_t AppendFile::append(std::string_view bytes) {
  if (!write_all(file_.descriptor(), bytes)) throw file_error(file_.path(), action_);
  return std::exchange(size_, size_ + bytes.size());
}

void AppendFile::sync() {
  if (fdatasync(file_.descriptor()) != 0) throw file_error(file_.path(), action_);
}

InputFile AppendFile::reopen(const fs::path& name) const {
  Descriptor copy(fcntl(file_.descriptor(), F_DUPFD_CLOEXEC, 0));
  if (!copy) throw file_error(name, "open");
  return {name, std::move(copy), size_};
}

}  // namespace skytune
