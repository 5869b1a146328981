#include "count.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <unordered_map>
#include <vector>

#include "core/stages.h"

namespace wordcount {
namespace {

using skytune::Block;
using Table = std::unordered_map<std::string_view, std::size_t>;
/// One table for each share of the keys.
using Shares = std::vector<Table>;

bool in_word(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return byte >= 0x80 || std::isalnum(byte) != 0;
}

/// Counts the words that start in the block, wherever they end.
void count_block(std::string_view text, const Block& block, Shares& shares) {
  for (std::size_t start = block.begin; start < block.end; ++start) {
    if (!in_word(text[start]) || (start > 0 && in_word(text[start - 1]))) continue;
    std::size_t end = start;
    while (end < text.size() && in_word(text[end])) ++end;
    const std::string_view word = text.substr(start, end - start);
    ++shares[shares.size() == 1 ? 0 : std::hash<std::string_view>{}(word) % shares.size()][word];
    start = end;
  }
}

void absorb(Table& into, Table& from) {
  for (const auto& [word, count] : from) into[word] += count;
  from = Table();
}

/// Leaves the totals with worker 0.
void reduce(skytune::PerWorker<Shares>& tables, const Tuning& tuning) {
  const skytune::Execution one_each = tuning.with_blocks_of(1);
  if (tuning.reduce == Reduce::tree) {
    for (std::size_t gap = 1; gap < tables.size(); gap *= 2) {
      const std::size_t pairs = (tables.size() + gap - 1) / (2 * gap);
      parallel_for(one_each, pairs, [&](const Block& pair) {
        absorb(tables[2 * gap * pair.index][0], tables[2 * gap * pair.index + gap][0]);
      });
    }
    return;
  }
  // With one share, this is the single-threaded merge.
  parallel_for(one_each, tables[0].size(), [&](const Block& share) {
    for (std::size_t worker = 1; worker < tables.size(); ++worker) {
      absorb(tables[0][share.index], tables[worker][share.index]);
    }
  });
}

std::string list_words(Shares& totals, std::size_t least_count) {
  std::vector<std::pair<std::string_view, std::size_t>> words;
  for (Table& table : totals) {
    std::ranges::copy_if(table, std::back_inserter(words),
                         [&](const auto& word) { return word.second >= least_count; });
    table = Table();
  }
  std::ranges::sort(words, [](const auto& a, const auto& b) {
    return std::tie(b.second, a.first) < std::tie(a.second, b.first);
  });
  std::string lines;
  for (const auto& [word, count] : words)
    fmt::format_to(std::back_inserter(lines), "{} {}\n", count, word);
  return lines;
}

}  // namespace

std::string count_words(std::string_view text, const Problem& problem, const Tuning& tuning) {
  const std::size_t shares = tuning.reduce == Reduce::partitioned ? 4 * tuning.workers() : 1;
  skytune::PerWorker<Shares> tables(tuning, shares);
  {
    const skytune::Stage stage("map");
    parallel_for(tuning, text.size(),
                 [&](const Block& block) { count_block(text, block, tables[block.worker]); });
  }
  {
    const skytune::Stage stage("reduce");
    reduce(tables, tuning);
  }
  const skytune::Stage stage("list");
  return list_words(tables[0], problem.least_count);
}

}  // namespace wordcount
