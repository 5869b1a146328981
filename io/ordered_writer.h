#pragma once

#include <functional>
#include <string_view>

#include "core/buffer.h"
#include "core/output_file.h"
#include "core/parallel.h"

namespace skytune {

/// Encodes blocks of rows in parallel and writes them in order, so that pipes work too.
/// `encode` returns a block's bytes, which it may keep in the scratch buffer.
void write_in_order(OutputFile& file, const Execution& execution, std::size_t rows,
                    const std::function<std::string_view(const Block&, Buffer<char>&)>& encode);

}  // namespace skytune
