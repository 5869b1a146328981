#pragma once

#include <optional>

#include "core/parallel.h"
#include "io/formats.h"
#include "kernels/sky/synthetic.h"

namespace skytune {

/// Writes a made-up catalogue and, if asked, its partner. Neither appears unless both are written.
void generate(const SyntheticProblem& problem, const Destination& catalogue,
              const std::optional<Destination>& partner, const Execution& execution = {});

}  // namespace skytune
