#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/text.h"
#include "core/workload.h"
#include "jobs/match/join.h"

namespace skytune {

inline constexpr std::size_t most_tables = 32;

inline const Choices<Find> find_modes{{"best", Find::best},
                                      {"best1", Find::best1},
                                      {"best2", Find::best2},
                                      {"mutual", Find::mutual},
                                      {"all", Find::all}};

std::vector<Option> match_options();

/// What the options of `match` say, apart from those of each table.
struct MatchRequest {
  /// An Error for options that do not go together.
  explicit MatchRequest(const Arguments& arguments);

  MatchProblem problem;
  Join join;
  bool has_errors = false;
  /// Whether any option asks for proper motion.
  bool moving = false;
  /// Julian years.
  std::optional<double> epoch;
  bool pairs_only = false;
  std::string columns;
};

}  // namespace skytune
