#pragma once

#include <map>
#include <memory>
#include <string>

#include "io/input.h"
#include "io/source.h"

namespace skytune {

/// The kinds of cell seen so far under each name, in lower case. The files of one table share it.
using SeenKinds = std::map<std::string, unsigned>;

/// CSV and its kin, ECSV or a VizieR export, perhaps in gzip.
std::unique_ptr<TableSource> open_text_table(SharedFile file, const std::string& part,
                                             std::shared_ptr<SeenKinds> seen);

}  // namespace skytune
