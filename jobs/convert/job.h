#pragma once

#include "jobs/table_job.h"

namespace skytune {

/// Tables of any format in, and their rows out as one table of any other.
const TableJob& convert_job();

}  // namespace skytune
