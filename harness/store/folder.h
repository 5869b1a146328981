#pragma once

#include <filesystem>
#include <optional>

#include "core/descriptor.h"

namespace skytune {

/// A folder that is deleted, with all in it, when this ends.
class ScratchFolder {
 public:
  /// Emptied first, in case a killed run left it behind.
  explicit ScratchFolder(std::filesystem::path path);
  /// Makes a private folder in `parent`, with a name that nothing else has.
  static std::filesystem::path new_name_in(const std::filesystem::path& parent);
  /// A private one in the system's folder for temporary files.
  static ScratchFolder temporary() {
    return ScratchFolder(new_name_in(std::filesystem::temp_directory_path()));
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

inline std::filesystem::path database_in(const std::filesystem::path& folder) {
  return folder / "results.db";
}

/// The folder of one sweep or profile, locked against any other for as long as this lives.
/// A folder that this made and that is left empty is removed.
class ResultsFolder {
 public:
  explicit ResultsFolder(std::filesystem::path path);
  ResultsFolder(const ResultsFolder&) = delete;
  ResultsFolder& operator=(const ResultsFolder&) = delete;
  ~ResultsFolder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path database() const { return database_in(path_); }
  const std::filesystem::path& scratch() const { return scratch_.value().path(); }

  /// An Error if it holds files that we would write.
  void refuse_existing_outputs() const;
  void remove_outputs() const;

 private:
  std::filesystem::path path_;
  bool made_ = false;
  Descriptor lock_;
  std::optional<ScratchFolder> scratch_;
};

}  // namespace skytune
