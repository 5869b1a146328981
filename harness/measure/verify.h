#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/text.h"
#include "harness/program.h"

namespace skytune {

/// How an outside program's answers are compared.
enum class Comparison {
  automatic,  ///< `table` for a table, `numbers` for CSV or given a tolerance, and else `bytes`.
  bytes,
  table,
  numbers,  ///< As text, except that numbers are compared by value and spacing is ignored.
  lines,    ///< The same lines, in any order.
  none,
};

const Choices<Comparison>& comparisons();

struct Verification {
  Comparison of_stdout = Comparison::automatic;
  Comparison of_output = Comparison::automatic;
  /// Relative. Applies to floats, never to integers.
  double tolerance = 0;

  /// Messages on stdout are not a table, even when the answer is.
  static Verification by(Comparison comparison) {
    return {.of_stdout = comparison == Comparison::table ? Comparison::automatic : comparison,
            .of_output = comparison};
  }
};

/// The first way in which the files differ, if they do.
std::optional<std::string> file_difference(const std::filesystem::path& expected,
                                           const std::filesystem::path& actual,
                                           Comparison comparison, double tolerance,
                                           const TableComparison& tables);

}  // namespace skytune
