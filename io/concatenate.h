#pragma once

#include <functional>
#include <memory>

#include "io/source.h"

namespace skytune {

struct FileSet {
  /// One for each file, as its source would give it.
  std::vector<std::string> names;
  /// Any thread may call this.
  std::function<std::unique_ptr<TableSource>(std::size_t file)> open;
  /// If set, tells which files to read as one batch each. Many such are then opened at once.
  std::function<bool(std::size_t file)> is_small;
};

/// The rows of many files in turn, with the columns of the first, which the others must have by
/// name and type. Files are opened as they are reached.
std::unique_ptr<TableSource> concatenate(FileSet files);

}  // namespace skytune
