#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/descriptor.h"
#include "core/error.h"
#include "core/output_file.h"

namespace skytune {

class Database;

/// The folder in which a job records its progress. One process at a time may hold it.
class Checkpoint {
 public:
  using Notes = std::map<std::string, std::string>;

  /// `settings` are all that decide the answer, by the names that a user knows. An Error if the
  /// folder holds progress that was made under others, or if an input or the output is no file.
  Checkpoint(std::filesystem::path folder, Notes settings, const std::vector<std::string>& inputs,
             const std::filesystem::path& output);
  Checkpoint(const Checkpoint&) = delete;
  Checkpoint& operator=(const Checkpoint&) = delete;
  ~Checkpoint();

  /// Whether an earlier run made the output, and neither that nor an input has changed since.
  bool is_finished() const { return is_finished_; }
  /// An Error if any input has changed since the first run that called this.
  void require_same_inputs();

  const std::filesystem::path& folder() const { return folder_; }
  /// A file in the folder, which is removed when the job is finished.
  std::filesystem::path journal(const std::string& name) const;
  /// Where the output grows: beside its target, so that it can be renamed.
  std::filesystem::path partial_output() const { return note("partial output"); }
  /// Makes the output durable, and has it appear.
  void deliver(OutputFile& output);

  /// Empty if there is none.
  std::string note(const std::string& name) const;
  /// All are durable on return, or none. An empty value removes a note.
  void record(const Notes& notes);
  Error changed(const std::string& what) const;

  /// A file's name, size and time of change. Empty if there is no such file.
  static std::string stamp_of(const std::filesystem::path& file);

 private:
  bool finish_earlier_delivery();
  void discard_progress();
  void remove_journals() const;

  std::filesystem::path folder_;
  std::filesystem::path output_;
  std::string inputs_stamp_;
  Descriptor lock_;
  std::unique_ptr<Database> database_;
  Notes notes_;
  bool is_finished_ = false;
};

}  // namespace skytune
