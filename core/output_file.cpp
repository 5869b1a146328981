#include "core/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <mutex>
#include <random>

#include "core/error.h"

namespace skytune {
namespace {

namespace fs = std::filesystem;

/// The temporary files in progress, where a signal handler can reach them.
std::array<std::atomic<const char*>, 16> unfinished;

void remove_unfinished_and_die(int signal) {
  for (const auto& slot : unfinished) {
    if (const char* path = slot.load()) unlink(path);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// Leaves alone a signal that the program handles or ignores, as under nohup.
void handle_fatal_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGXFSZ}) {
    struct sigaction current{};
    sigaction(signal, nullptr, &current);
    if (current.sa_handler != SIG_DFL) continue;
    // Ignored, SIGXFSZ becomes a failed write that we can report.
    std::signal(signal, signal == SIGXFSZ ? SIG_IGN : remove_unfinished_and_die);
  }
}

void replace_slot(const char* from, const char* to) {
  for (auto& slot : unfinished) {
    const char* expected = from;
    if (slot.compare_exchange_strong(expected, to)) return;
  }
}

}  // namespace

OutputFile::OutputFile(fs::path path, bool overwrite, const fs::path& kept)
    : path_(std::move(path)), overwrite_(overwrite), is_kept_(!kept.empty()) {
  if (path_.empty() || path_ == "-") {
    path_ = "standard output";
    descriptor_ = Descriptor(dup(STDOUT_FILENO));
    return;
  }
  struct stat existing{};
  const bool exists = stat(path_.c_str(), &existing) == 0;
  if (exists && !S_ISREG(existing.st_mode)) {
    descriptor_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
    if (!descriptor_) throw file_error(path_, "write");
    return;
  }
  refuse_existing();
  static std::once_flag once;
  std::call_once(once, handle_fatal_signals);

  target_ = exists ? fs::canonical(path_) : path_;
  temporary_ = is_kept_ ? kept : target_.parent_path() / hidden_name();
  descriptor_ = Descriptor(open(
      temporary_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | (is_kept_ ? O_NOFOLLOW : O_EXCL), 0666));
  if (!descriptor_) throw file_error(path_, "write");
  if (is_kept_) {
    sync_folder(kept.parent_path());
  } else {
    replace_slot(nullptr, temporary_.c_str());
  }
  if (exists) fchmod(descriptor_.get(), existing.st_mode & 0777);
}

std::string OutputFile::hidden_name() {
  return fmt::format(".skytune-{:08x}.part", std::random_device{}());
}

OutputFile::~OutputFile() {
  if (temporary_.empty() || is_kept_) return;
  unlink(temporary_.c_str());
  replace_slot(temporary_.c_str(), nullptr);
}

void OutputFile::refuse_existing() const {
  if (!overwrite_ && access(path_.c_str(), F_OK) == 0) {
    throw Error("{}: already exists; pass --overwrite to replace it", path_.string());
  }
}

void OutputFile::reserve(std::size_t bytes) {
  if (temporary_.empty()) return;
  const int result =
      fallocate(descriptor_.get(), FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(bytes));
  if (result != 0 && (errno == ENOSPC || errno == EDQUOT)) throw file_error(path_, "write");
}

void OutputFile::write(std::string_view bytes) {
  if (!write_all(descriptor_.get(), bytes)) throw file_error(path_, "write");
  // The disk then works alongside the job, and leaves little for sync() to wait for.
  unsent_bytes_ += bytes.size();
  if (is_kept_ && unsent_bytes_ >= (std::size_t{8} << 20)) {
    sync_file_range(descriptor_.get(), 0, 0, SYNC_FILE_RANGE_WRITE);
    unsent_bytes_ = 0;
  }
}

void OutputFile::rewrite_start(std::string_view bytes) {
  lseek(descriptor_.get(), 0, SEEK_SET);
  write(bytes);
  lseek(descriptor_.get(), 0, SEEK_END);
}

void OutputFile::restart(std::size_t size) { descriptor_.continue_at(size, temporary_); }

std::size_t OutputFile::sync() {
  if (fdatasync(descriptor_.get()) != 0) throw file_error(path_, "write");
  return static_cast<std::size_t>(lseek(descriptor_.get(), 0, SEEK_CUR));
}

void OutputFile::commit() {
  // Network file systems report a failed write only on close.
  if (close(descriptor_.release()) != 0) throw file_error(path_, "write");
  if (temporary_.empty()) return;
  refuse_existing();
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) throw file_error(path_, "write");
}

void replace_file(const fs::path& path, std::string_view content) {
  OutputFile file(path, true);
  file.write(content);
  file.commit();
}

}  // namespace skytune
