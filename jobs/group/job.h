#pragma once

#include "jobs/table_job.h"

namespace skytune {

/// Friends of friends within one catalogue.
const TableJob& group_job();

}  // namespace skytune
