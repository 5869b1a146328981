#pragma once

#include <fitsio.h>
// Arrow has an enumerator of this name.
#undef READWRITE

#include <array>
#include <memory>
#include <string>
#include <string_view>

#include "core/error.h"

namespace skytune::fits {

struct CloseFile {
  void operator()(fitsfile* file) const {
    int ignored = 0;
    fits_close_file(file, &ignored);
  }
};
using OpenFile = std::unique_ptr<fitsfile, CloseFile>;

/// Turns a cfitsio status into an Error.
inline void check(int status, std::string_view action) {
  if (status == 0) return;
  std::array<char, FLEN_STATUS> cause{};
  fits_get_errstatus(status, cause.data());
  fits_clear_errmsg();
  throw Error("cannot {}: {}", action, cause.data());
}

/// Opened by descriptor, a file needs no name, and brackets or a URL in its name mean nothing.
inline OpenFile open_descriptor(int descriptor) {
  int status = 0;
  fitsfile* opened = nullptr;
  fits_open_diskfile(&opened, fmt::format("/dev/fd/{}", descriptor).c_str(), READONLY, &status);
  check(status, "read the primary header");
  return OpenFile(opened);
}

/// Takes over a string that cfitsio allocated.
inline std::string adopt(char* text) {
  const std::string copy = text != nullptr ? text : "";
  int ignored = 0;
  fits_free_memory(text, &ignored);
  return copy;
}

}  // namespace skytune::fits
