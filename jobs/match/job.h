#pragma once

#include "jobs/table_job.h"

namespace skytune {

/// Two catalogues in, and their matched rows out.
const TableJob& match_job();

}  // namespace skytune
