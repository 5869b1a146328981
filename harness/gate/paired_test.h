#pragma once

#include <cstddef>
#include <vector>

#include "core/text.h"
#include "harness/search/fit.h"

namespace skytune {

enum class Change { unknown, regression, improvement, none };
inline const Choices<Change> change_names{{"inconclusive", Change::unknown},
                                          {"regression", Change::regression},
                                          {"improvement", Change::improvement},
                                          {"no regression", Change::none}};

/// Reads a verdict off new/base and its interval. `threshold` is 0.05 for 5%.
Change change_shown_by(const Ratio& ratio, double threshold);

/// A test of new against base that may be looked at after every pair.
///
/// The order within a pair is random, so its log ratio is symmetric about the true one however the
/// machine drifts. For each candidate ratio, a gambler bets on which side of it the next pair will
/// fall. Against the true ratio the game is fair, and by Ville's inequality her wealth ever reaches
/// 1 / `error_rate` with at most that chance. The interval is the ratios that she has not beaten.
class PairedTest {
 public:
  /// `error_rate` is the chance, for each end of the interval, that it ever excludes the truth.
  PairedTest(double threshold, double error_rate);

  void add(double base, double candidate);
  std::size_t pairs() const { return pairs_.size(); }

  /// Huber's estimate. With too few pairs the interval is from 0 to infinity.
  Ratio ratio() const;
  /// change_shown_by(ratio()), found without computing the interval.
  Change change() const;
  /// Whether more pairs could add nothing. A likely improvement is followed until it is shown.
  bool is_settled() const;

  /// With fewer, not even the plainest change can be shown.
  std::size_t least_pairs() const;
  /// Roughly how many a verdict would take in all.
  std::size_t pairs_needed() const;

 private:
  struct Pair {
    double log_ratio;
    /// Differences beyond this count as if they were at it. It depends on earlier pairs alone.
    double scale;

    /// From -1 to 1, and odd about `centre`.
    double payoff(double centre) const;
  };

  /// Whether the true log ratio is shown to be above `centre` (side +1), or below it (side -1).
  bool excludes(double centre, int side) const;
  /// Positive where the estimate is above `centre`.
  double pull(double centre) const;

  double log_threshold_;
  double half_threshold_;
  double error_rate_;
  std::vector<Pair> pairs_;
};

}  // namespace skytune
