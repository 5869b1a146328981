#include "harness/profile/symbolizer.h"

#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <map>

#include "core/error.h"
#include "harness/profile/stacks.h"

namespace skytune {
namespace {

std::string readable(const char* symbol) {
  // The compiler adds such suffixes as ".cold" and ".isra.0", and the linker "@GLIBC_2.2.5".
  std::string bare(symbol);
  bare.erase(std::min(bare.find_first_of(".@", 1), bare.size()));
  if (!bare.starts_with("_Z")) return bare;
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(bare.c_str(), nullptr, nullptr, nullptr), std::free);
  return demangled ? short_function_name(demangled.get()) : bare;
}

/// Addresses [begin, end) hold code of an inlined function.
struct InlinedRange {
  Dwarf_Addr begin;
  Dwarf_Addr end;
  Dwarf_Die function;
};

/// Lists outer functions before those inlined into them. libdw's own search by address does not
/// look inside functions for the lambdas and local classes that they hold.
void collect_inlined(Dwarf_Die parent, std::vector<InlinedRange>& ranges) {
  Dwarf_Die child;
  for (int more = dwarf_child(&parent, &child); more == 0; more = dwarf_siblingof(&child, &child)) {
    if (dwarf_tag(&child) == DW_TAG_inlined_subroutine) {
      Dwarf_Addr base = 0;
      InlinedRange range{.begin = 0, .end = 0, .function = child};
      std::ptrdiff_t next = 0;
      while ((next = dwarf_ranges(&child, next, &base, &range.begin, &range.end)) > 0)
        ranges.push_back(range);
    }
    collect_inlined(child, ranges);
  }
}

bool is_library_header(std::string_view file) {
  return std::ranges::any_of(std::array{"/c++/", "/hwy/", "intrin.h"}, [&](const char* part) {
    return file.find(part) != std::string_view::npos;
  });
}

/// Empty where it would say nothing: a lambda, or a small part of a library's headers.
std::string name_of(Dwarf_Die function) {
  const char* const file = dwarf_decl_file(&function);
  if (file != nullptr && is_library_header(file)) return "";
  Dwarf_Attribute attribute;
  if (const char* mangled =
          dwarf_formstring(dwarf_attr_integrate(&function, DW_AT_linkage_name, &attribute)))
    return readable(mangled);
  const char* const plain = dwarf_diename(&function);
  const std::string name = plain == nullptr ? "" : short_function_name(plain);
  return name.starts_with("operator") ? "" : name;
}

}  // namespace

struct Symbolizer::State {
  Dwfl_Callbacks callbacks{.find_elf = dwfl_linux_proc_find_elf,
                           .find_debuginfo = dwfl_standard_find_debuginfo};
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session{dwfl_begin(&callbacks), dwfl_end};
  std::map<const void*, std::vector<InlinedRange>> inlined_by_unit;
  std::map<std::uint64_t, std::vector<std::string>> frames_by_address;
};

Symbolizer::Symbolizer(const std::string& maps) : state_(std::make_unique<State>()) {
  std::string text = maps;
  std::FILE* const stream = fmemopen(text.data(), text.size(), "r");
  const bool failed =
      stream == nullptr || dwfl_linux_proc_maps_report(state_->session.get(), stream) != 0;
  if (stream != nullptr) std::fclose(stream);
  if (failed) throw Error("the profile's memory map cannot be read");
  dwfl_report_end(state_->session.get(), nullptr, nullptr);
}

Symbolizer::~Symbolizer() = default;

const std::vector<std::string>& Symbolizer::frames_at(std::uint64_t address) {
  std::vector<std::string>& frames = state_->frames_by_address[address];
  if (!frames.empty()) return frames;
  Dwfl_Module* const module = dwfl_addrmodule(state_->session.get(), address);
  if (module == nullptr) return frames = {"[unknown]"};

  GElf_Off offset = 0;
  GElf_Sym symbol{};
  const char* const name =
      dwfl_module_addrinfo(module, address, &offset, &symbol, nullptr, nullptr, nullptr);
  const char* const file =
      dwfl_module_info(module, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
  frames = {name != nullptr && offset < symbol.st_size
                ? readable(name)
                : fmt::format("[{}]", std::filesystem::path(file).filename().string())};

  Dwarf_Addr bias = 0;
  const Dwarf_Die* const unit = dwfl_module_addrdie(module, address, &bias);
  if (unit == nullptr) return frames;
  const auto [ranges, is_new] = state_->inlined_by_unit.try_emplace(unit->addr);
  if (is_new) collect_inlined(*unit, ranges->second);
  for (const InlinedRange& range : ranges->second) {
    if (address - bias < range.begin || address - bias >= range.end) continue;
    if (std::string inlined = name_of(range.function); !inlined.empty())
      frames.push_back(inlined.append(inlined_mark));
  }
  return frames;
}

}  // namespace skytune
