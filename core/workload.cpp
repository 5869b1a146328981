#include "core/workload.h"

#include "core/difference.h"
#include "core/input_file.h"
#include "core/text.h"

namespace skytune {

namespace fs = std::filesystem;

std::optional<std::string> Workload::difference(const fs::path& expected,
                                                const fs::path& actual) const {
  return byte_difference(expected, actual);
}

std::string Workload::describe(const fs::path& answer) const {
  return counted(fs::file_size(answer), "byte");
}

std::string Workload::problem_class(const Arguments& arguments) const {
  const double bytes = arguments.input_bytes();
  if (bytes < 8e6) return "small";
  return bytes < 256e6 ? "medium" : "large";
}

std::vector<fs::path> Arguments::input_files() const {
  std::vector<fs::path> files;
  for (const std::string& input : expand_inputs(inputs)) {
    if (LentInput::find(input) != nullptr) continue;
    const fs::path path = InputName(input).file;
    if (fs::is_directory(path)) {
      for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
        if (entry.is_regular_file()) files.push_back(entry.path());
      }
    } else if (path != "-" && !fs::is_other(path)) {
      files.push_back(path);
    }
  }
  return files;
}

std::string Arguments::given(const std::string& option) const {
  const auto found = options.find(option);
  return found == options.end() ? "" : found->second;
}

bool Arguments::is_set(const std::string& flag) const {
  return !given(flag).empty() && at_place(flag, [&] {
    return choose<bool>("value", given(flag), {{"true", true}, {"false", false}});
  });
}

double Arguments::input_bytes() const {
  double bytes = 0;
  for (const fs::path& file : input_files()) bytes += static_cast<double>(InputFile(file).size());
  for (const std::string& input : inputs) {
    if (const LentInput* const lent = LentInput::find(input)) bytes += lent->bytes();
  }
  return bytes;
}

}  // namespace skytune
