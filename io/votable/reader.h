#pragma once

#include <memory>
#include <string>

#include "io/input.h"
#include "io/source.h"

namespace skytune {

/// `part` picks a table by its number from 1, its ID or its name. The file may be gzip.
std::unique_ptr<TableSource> open_votable(SharedFile file, const std::string& part);

}  // namespace skytune
