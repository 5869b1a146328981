#pragma once

#include <filesystem>
#include <memory>

#include "harness/store/results.h"

namespace skytune {

class Database;

/// results.db. A damaged file, or one of a newer format, is an Error and is left as it is.
class ResultsFile {
 public:
  static Results read(const std::filesystem::path& file);

  /// Opens the file or creates it, and makes it hold `results`, whose samples must begin with
  /// those that it has.
  ResultsFile(const std::filesystem::path& file, const Results& results);
  ResultsFile(const ResultsFile&) = delete;
  ResultsFile& operator=(const ResultsFile&) = delete;
  ~ResultsFile();

  /// Stores the configurations and samples that have been added since, durably.
  void update(const Results& results);

 private:
  void add_new_rows(const Results& results);

  struct Stored {
    std::size_t configs = 0;
    std::size_t samples = 0;
  };
  std::unique_ptr<Database> database_;
  std::vector<Stored> stored_;
};

}  // namespace skytune
