#pragma once

// A table that a team reads together.

#include <functional>
#include <memory>

#include "io/source.h"

namespace skytune {

/// This member's stretch of the rows. The stretches are in the order of the members.
std::unique_ptr<TableSource> own_share(std::unique_ptr<TableSource> source);

/// As with_final_types(), but if any member's types prove too narrow then all run `job` again.
/// `job` itself must not call on the team.
void with_agreed_types(TableSource& source, const Columns& columns, const IoTuning& tuning,
                       const std::function<void()>& job);

}  // namespace skytune
