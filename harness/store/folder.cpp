#include "harness/store/folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <array>
#include <cstdlib>

#include "core/error.h"

namespace skytune {
namespace {

namespace fs = std::filesystem;

constexpr std::array output_names{"results.db",  "results.db-journal", "summary.json",
                                  "report.html", "profile.json",       "history.json",
                                  "check.json",  "junit.xml",          "summary.md"};
constexpr const char* lock_name = ".skytune-lock";

}  // namespace

ScratchFolder::ScratchFolder(fs::path path) : path_(std::move(path)) {
  fs::create_directory(path_);
  fs::permissions(path_, fs::perms::owner_all);
  for (const fs::directory_entry& stale : fs::directory_iterator(path_)) fs::remove_all(stale);
}

fs::path ScratchFolder::new_name_in(const fs::path& parent) {
  std::string name = parent / ".skytune-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw file_error(parent, "write");
  return name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

ResultsFolder::ResultsFolder(fs::path path) : path_(std::move(path)) {
  std::error_code failure;
  made_ = fs::create_directories(path_, failure);
  if (failure) throw Error("{}: cannot make this folder: {}", path_.string(), failure.message());
  lock_ = Descriptor(open((path_ / lock_name).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!lock_) throw file_error(path_, "write");
  const bool locked = flock(lock_.get(), LOCK_EX | LOCK_NB) == 0;
  if (!locked && errno != EWOULDBLOCK) throw file_error(path_, "lock");
  // A holder unlinks the file as it leaves, and a lock on an unlinked file keeps no one out.
  struct stat status{};
  if (!locked || fstat(lock_.get(), &status) != 0 || status.st_nlink == 0) {
    throw Error("{}: another run is using this folder", path_.string());
  }
  scratch_.emplace(path_ / ".skytune-scratch");
}

ResultsFolder::~ResultsFolder() {
  scratch_.reset();
  std::error_code ignored;
  fs::remove(path_ / lock_name, ignored);
  if (made_) fs::remove(path_, ignored);
}

void ResultsFolder::refuse_existing_outputs() const {
  for (const char* name : output_names) {
    if (fs::exists(path_ / name))
      throw Error("{}: already exists; pass --overwrite to replace it", (path_ / name).string());
  }
}

void ResultsFolder::remove_outputs() const {
  for (const char* name : output_names) fs::remove(path_ / name);
}

}  // namespace skytune
