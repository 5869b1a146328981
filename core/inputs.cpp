#include "core/inputs.h"

#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "core/input_file.h"
#include "core/text.h"

namespace skytune {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_list_bytes = std::size_t{1} << 28;

thread_local std::vector<const LentInput*> lent_inputs;

bool is_there(const fs::path& path) { return access(path.c_str(), F_OK) == 0; }

void add_matches(const std::string& input, std::vector<std::string>& expanded) {
  const InputName name(input);
  if (name.file.native().find_first_of("*?[") == std::string::npos || is_there(name.file)) {
    expanded.push_back(input);
    return;
  }
  glob_t found{};
  glob(name.file.c_str(), GLOB_NOSORT, nullptr, &found);
  std::vector<std::string> files(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  if (files.empty()) throw Error("{}: matches no file", name.file.string());
  std::ranges::sort(files, in_natural_order);
  for (const std::string& file : files)
    expanded.push_back(name.part.empty() ? file : file + '#' + name.part);
}

void add_listed(const fs::path& list, std::vector<std::string>& expanded) {
  const InputFile file(list);
  std::string text = file.text(0, most_list_bytes);
  if (file.size() > most_list_bytes || text.find('\0') != std::string::npos)
    throw Error("{}: is not a list of file names in UTF-8, of under 256 MiB", list.string());
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  const std::size_t before = expanded.size();
  const std::string folder = list.parent_path() / "";
  std::size_t number = 0;
  for (std::string line : split(replaced(replaced(text, "\r\n", "\n"), "\r", "\n"), '\n')) {
    ++number;
    if (line.size() > 1 && line.front() == '"' && line.back() == '"')
      line = line.substr(1, line.size() - 2);
    if (line.empty() || line.starts_with('#')) continue;
    // There may be many thousands, and nearly all are plain names.
    std::string input = line.starts_with('/') ? line : folder + line;
    if (access(input.c_str(), F_OK) == 0) {
      expanded.push_back(std::move(input));
      continue;
    }
    at_place(fmt::format("{}: line {}", list.string(), number), [&] {
      add_matches(input, expanded);
      if (!is_there(InputName(expanded.back()).file))
        throw Error("there is no {} (names are relative to the list)", expanded.back());
    });
  }
  if (expanded.size() == before) throw Error("{}: lists no files", list.string());
}

}  // namespace

InputName::InputName(const std::string& input) : file(input) {
  const std::size_t mark = input.rfind('#');
  if (mark == std::string::npos || is_there(file)) return;
  // VizieR's tables have names such as II/246/out.
  if (input.find('/', mark) != std::string::npos && !is_there(input.substr(0, mark))) return;
  file = input.substr(0, mark);
  part = input.substr(mark + 1);
}

LentInput::LentInput(std::string name) : name_(std::move(name)) { lent_inputs.push_back(this); }

LentInput::~LentInput() { std::erase(lent_inputs, this); }

const LentInput* LentInput::find(const std::string& input) {
  const auto found =
      std::ranges::find(lent_inputs.rbegin(), lent_inputs.rend(), input, &LentInput::name);
  return found == lent_inputs.rend() ? nullptr : *found;
}

std::vector<std::string> expand_inputs(const std::vector<std::string>& inputs) {
  std::vector<std::string> expanded;
  for (const std::string& input : inputs) {
    if (input.starts_with('@') && !is_there(input)) {
      add_listed(input.substr(1), expanded);
    } else {
      add_matches(input, expanded);
    }
  }
  return expanded;
}

std::string input_from(const fs::path& folder, const std::string& input) {
  const bool is_list = input.starts_with('@') && !is_there(folder / input);
  return (is_list ? "@" : "") +
         (folder / input.substr(is_list ? 1 : 0)).lexically_normal().string();
}

bool in_natural_order(const fs::path& first, const fs::path& second) {
  return strverscmp(first.c_str(), second.c_str()) < 0;
}

}  // namespace skytune
