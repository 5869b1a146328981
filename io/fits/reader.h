#pragma once

#include <memory>
#include <string>

#include "io/input.h"
#include "io/source.h"

namespace skytune {

/// A binary or ASCII table. `file` is not gzip.
std::unique_ptr<TableSource> open_fits(SharedFile file, const std::string& part);

}  // namespace skytune
