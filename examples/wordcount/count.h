#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/parallel.h"

namespace wordcount {

/// How the workers' tables become one.
enum class Reduce {
  single,       ///< One thread adds each table to the first.
  tree,         ///< Tables are merged in pairs, in parallel, until one is left.
  partitioned,  ///< Workers keep a table for each share of the keys, and shares merge in parallel.
};

/// Changes the answer.
struct Problem {
  std::size_t least_count = 1;
};

/// Must not change the answer. A row is a byte of text.
struct Tuning : skytune::Execution {
  Reduce reduce = Reduce::single;
};

/// A line of "COUNT WORD" for each word, most frequent first and then in byte order.
/// A word is a run of ASCII letters and digits, and of bytes outside ASCII.
std::string count_words(std::string_view text, const Problem& problem, const Tuning& tuning);

}  // namespace wordcount
