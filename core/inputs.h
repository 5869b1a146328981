#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace skytune {

/// An input's file, and the part after "#". A file whose own name holds "#" is taken whole.
struct InputName {
  explicit InputName(const std::string& input);
  std::filesystem::path file;
  std::string part;
};

/// Data in a caller's memory. While it lives, its name stands for it among the inputs of jobs that
/// are started on this thread. It counts in Arguments::input_bytes(), and has no file.
class LentInput {
 public:
  explicit LentInput(std::string name);
  LentInput(const LentInput&) = delete;
  LentInput& operator=(const LentInput&) = delete;
  virtual ~LentInput();

  /// Null if `input` is not the name of one.
  static const LentInput* find(const std::string& input);
  const std::string& name() const { return name_; }
  virtual double bytes() const = 0;

 private:
  std::string name_;
};

/// With each wildcard replaced by its matches in natural order, and each "@LIST" by the inputs on
/// its lines. A name that exists stands for itself. No match, or an empty list, is an Error.
std::vector<std::string> expand_inputs(const std::vector<std::string>& inputs);

/// `input` as it must be written from elsewhere, if it was written in `folder`.
std::string input_from(const std::filesystem::path& folder, const std::string& input);

/// Puts "part2" before "part10".
bool in_natural_order(const std::filesystem::path& first, const std::filesystem::path& second);

}  // namespace skytune
