#include "kernels/match/pair_collector.h"

#include <algorithm>
#include <utility>

#include "core/caller.h"

namespace skytune {

PairCollector::PairCollector(const Pairing& pairing, double radius, double reach,
                             bool side1_is_indexed, PairSink sink)
    : pairing_(pairing),
      side1_is_indexed_(side1_is_indexed),
      sink_(std::move(sink)),
      exact_limit_(chord_distance.score_of_angle(radius)),
      has_other_rules_(pairing.has_errors() || !pairing.side1.traits.keys.empty() ||
                       pairing.problem.min_radius > 0) {
  const Distance& distance = *pairing.tuning.distance;
  const double limit = distance.score_of_angle(radius);
  surely_inside_ = limit - distance.doubt(limit);
  surely_outside_ = limit + distance.doubt(limit);
  inlets_.reserve(pairing.tuning.workers());
  for (std::size_t worker = 0; worker < pairing.tuning.workers(); ++worker)
    inlets_.emplace_back(*this, worker, reach);
}

void PairCollector::finish() {
  for (Inlet& inlet : inlets_) {
    if (inlet.offered_ != 0) inlet.measure();
  }
}

void PairCollector::Inlet::measure() {
  // In a crowd, one block of rows can take minutes.
  if (Caller* const caller = Caller::current()) caller->check_in();
  const PairCollector& owner = *collector_;
  const Pairing& pairing = owner.pairing_;
  const std::size_t count = std::exchange(offered_, 0);
  Ends& first = owner.side1_is_indexed_ ? indexed_ : probing_;
  Ends& second = owner.side1_is_indexed_ ? probing_ : indexed_;
  const auto place = [count](const Side& side, Ends& own, const Ends& other) {
    if (side.traits.place)
      side.traits.place({own.rows.data(), count}, {other.rows.data(), count}, own.ra.data(),
                        own.dec.data());
  };
  place(pairing.side1, first, second);
  place(pairing.side2, second, first);
  pairing.tuning.distance->score(first.first(count), second.first(count), scores_.data());

  const double surely_inside = owner.surely_inside_;
  const double surely_outside = owner.surely_outside_;
  for (std::size_t i = 0; i < count; ++i) qualifies_[i] = scores_[i] <= surely_inside;
  for (std::size_t i = 0; i < count && surely_inside != surely_outside; ++i) {
    if (qualifies_[i] != (scores_[i] <= surely_outside)) [[unlikely]]
      qualifies_[i] =
          chord_distance.score_of(first.point(i), second.point(i)) <= owner.exact_limit_;
  }
  if (owner.has_other_rules_) apply_other_rules(first, second, count);

  Pair* next = kept_.data();
  for (std::size_t i = 0; i < count; ++i) {
    *next = {.row1 = first.rows[i], .row2 = second.rows[i], .score = scores_[i]};
    next += static_cast<std::size_t>(qualifies_[i]);
  }
  owner.sink_(worker_, {kept_.data(), next});
}

/// These go by the shared routine alone.
void PairCollector::Inlet::apply_other_rules(const Ends& first, const Ends& second,
                                             std::size_t count) {
  const Pairing& pairing = collector_->pairing_;
  const RowTraits& traits1 = pairing.side1.traits;
  const RowTraits& traits2 = pairing.side2.traits;
  Numbers exact = scores_;
  if (pairing.tuning.distance->relative_error != 0)
    chord_distance.score(first.first(count), second.first(count), exact.data());
  const double least = chord_distance.score_of_angle(std::min(pairing.problem.min_radius, 180.0));
  for (std::size_t i = 0; i < count; ++i)
    qualifies_[i] &= exact[i] >= least && traits1.key(first.rows[i]) == traits2.key(second.rows[i]);
  if (!pairing.has_errors()) return;

  // The score of an angle is that of two points so far apart on the equator.
  static constexpr Numbers zeros{};
  Numbers angles{};
  Numbers limits{};
  // Apart from the sums, so that many cache misses overlap.
  for (std::size_t i = 0; i < count; ++i) {
    angles[i] = traits1.error(first.rows[i]);
    limits[i] = traits2.error(second.rows[i]);
  }
  for (std::size_t i = 0; i < count; ++i) angles[i] = pairing.limit_for(angles[i], limits[i]);
  chord_distance.score(Positions{zeros, zeros}.slice(0, count),
                       Positions{angles, zeros}.slice(0, count), limits.data());
  for (std::size_t i = 0; i < count; ++i) qualifies_[i] &= exact[i] <= limits[i];
}

}  // namespace skytune
