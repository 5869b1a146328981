#include "harness/profile/gperftools.h"

#include <algorithm>
#include <cstring>
#include <span>
#include <sstream>

#include "core/input_file.h"
#include "core/text.h"
#include "harness/profile/symbolizer.h"

namespace skytune {
namespace {

namespace fs = std::filesystem;

/// `addresses` start at the innermost frame, which is a return address too unless `interrupted`.
std::vector<std::string> name_stack(Symbolizer& symbols, std::span<const std::uintptr_t> addresses,
                                    bool interrupted) {
  std::vector<std::string> frames;
  for (std::size_t i = addresses.size(); i-- > 0;) {
    // A return address is one past its call, and may lie in the next line or function.
    const std::uintptr_t address = addresses[i] - (i == 0 && interrupted ? 0 : 1);
    std::ranges::copy(symbols.frames_at(address), std::back_inserter(frames));
  }
  if (frames.empty()) frames.emplace_back("[unknown]");
  return frames;
}

/// The profiler puts a "build=" line before the map, and libdwfl takes map lines alone.
std::string map_lines(std::string_view text) {
  std::string maps;
  for (const std::string& line : split(text, '\n')) {
    if (line.find('/') != std::string::npos && line.find('-') < line.find(' ') &&
        !line.starts_with("build"))
      maps += line + "\n";
  }
  return maps;
}

/// "  3: 4096 [  9: 12288] @ 0x1 0x2" gives the bytes in use and allocated, then the rest.
std::istringstream heap_fields(std::string line, double& in_use, double& allocated) {
  std::ranges::replace_if(
      line, [](char c) { return std::string_view(":[]@").find(c) != std::string_view::npos; }, ' ');
  std::istringstream fields(line);
  double blocks = 0;
  fields >> blocks >> in_use >> blocks >> allocated;
  return fields;
}

constexpr std::string_view heap_heading = "heap profile:";

}  // namespace

void add_cpu_profile(const fs::path& file, Stacks& stacks) {
  // Machine words: a header of 5; then a count, a depth and that many addresses for each stack;
  // then 0, 1, 0. The memory map follows as text.
  const std::string bytes = InputFile(file).text();
  std::vector<std::uintptr_t> words(bytes.size() / sizeof(std::uintptr_t));
  if (words.size() < 8) return;
  std::memcpy(words.data(), bytes.data(), words.size() * sizeof(std::uintptr_t));

  std::vector<std::size_t> records;
  std::size_t next = 5;
  for (; next + 2 < words.size() && words[next] != 0; next += 2 + words[next + 1]) {
    if (words[next + 1] > words.size() - next - 2) return;
    records.push_back(next);
  }
  if (next + 3 >= words.size() || records.empty()) return;
  Symbolizer symbols(
      map_lines(std::string_view(bytes).substr((next + 3) * sizeof(std::uintptr_t))));
  for (const std::size_t record : records) {
    stacks[name_stack(symbols, std::span(words).subspan(record + 2, words[record + 1]), true)] +=
        static_cast<double>(words[record]);
  }
}

double heap_bytes_in_use(const fs::path& file) {
  double in_use = 0;
  double allocated = 0;
  heap_fields(InputFile(file).text(heap_heading.size(), 100), in_use, allocated);
  return in_use;
}

HeapStacks read_heap_profile(const fs::path& file) {
  const std::string text = InputFile(file).text();
  const std::size_t map_start = text.find("MAPPED_LIBRARIES:");
  HeapStacks stacks;
  if (map_start == std::string::npos) return stacks;
  Symbolizer symbols(map_lines(std::string_view(text).substr(map_start)));
  for (const std::string& line : split(std::string_view(text).substr(0, map_start), '\n')) {
    if (line.empty() || line.starts_with(heap_heading)) continue;
    double in_use = 0;
    double allocated = 0;
    std::istringstream fields = heap_fields(line, in_use, allocated);
    std::vector<std::uintptr_t> addresses;
    for (std::uintptr_t address = 0; fields >> std::hex >> address;) addresses.push_back(address);

    // Charge the code that wanted the memory, not the container or allocator that fetched it.
    std::vector<std::string> frames = name_stack(symbols, addresses, false);
    const auto is_allocator = [](const std::string& frame) {
      const auto starts = [&](const char* prefix) { return frame.starts_with(prefix); };
      return std::ranges::any_of(
          std::array{"std::", "__gnu_cxx::", "tc_", "tcmalloc::", "operator new", "_M_",
                     "skytune::allocate", "skytune::Buffer::", "Buffer "},
          starts);
    };
    while (frames.size() > 1 && is_allocator(frames.back())) frames.pop_back();
    if (in_use > 0) stacks.in_use[frames] += in_use;
    if (allocated > 0) stacks.allocated[frames] += allocated;
  }
  return stacks;
}

}  // namespace skytune
