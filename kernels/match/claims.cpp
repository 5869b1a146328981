#include "kernels/match/claims.h"

#include <algorithm>
#include <array>
#include <atomic>

#include "kernels/match/nearest_first.h"
#include "kernels/select.h"

namespace skytune {
namespace {

constexpr std::uint64_t unclaimed = UINT64_MAX;

/// std::popcount is a call into a library on the baseline CPU.
Row count_bits(std::uint64_t word) {
  word -= (word >> 1) & 0x5555555555555555;
  word = (word & 0x3333333333333333) + ((word >> 2) & 0x3333333333333333);
  return static_cast<Row>((((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101) >> 56);
}

}  // namespace

RowSet repeated_rows2(const Pairing& pairing, std::span<const Pair> pairs) {
  return RowSet::repeated(pairing.side2.size(), pairs.size(), pairing.tuning,
                          [pairs](std::size_t i) { return pairs[i].row2; });
}

Claims::Claims(const Pairing& pairing, std::span<const Pair> pairs)
    : pairing_(pairing),
      pairs_(pairs),
      shared_(repeated_rows2(pairing, pairs)),
      ranks_((pairing.side2.size() + 63) / 64) {
  Row count = 0;
  for (std::size_t word = 0; word < ranks_.size(); ++word) {
    ranks_[word] = count;
    count += count_bits(shared().words[word]);
  }
  claims_ = tabulate(pairing.tuning, count, [](std::size_t) { return unclaimed; });
}

std::span<Row> Claims::make(std::span<Row> places) {
  constexpr std::size_t batch = 128;
  // NOLINTBEGIN(*-member-init): filled before they are read.
  std::array<Claim*, batch> homes;
  std::array<Claim, batch> claims;
  // NOLINTEND(*-member-init)
  const std::uint64_t* const words = shared().words;
  std::size_t losers = 0;
  for (std::size_t begin = 0; begin < places.size(); begin += batch) {
    const std::size_t count = std::min(batch, places.size() - begin);
    for (std::size_t i = 0; i < count; ++i) {
      const Pair& pair = pairs_[places[begin + i]];
      const std::uint64_t below = (std::uint64_t{1} << (pair.row2 % 64)) - 1;
      homes[i] = &claims_[ranks_[pair.row2 / 64] + count_bits(words[pair.row2 / 64] & below)];
      __builtin_prefetch(homes[i], 1);
      claims[i] = (rough_score(pair.score) << 32) | places[begin + i];
    }
    for (std::size_t i = 0; i < count; ++i) {
      const std::atomic_ref home(*homes[i]);
      const Claim own = claims[i];
      Claim held = home.load(std::memory_order_acquire);
      Claim winner = 0;
      do {
        winner = std::min(own, held);
        if (are_close(own >> 32, held >> 32)) [[unlikely]] {
          const auto pair_of = [&](Claim claim) { return pairs_[static_cast<Row>(claim)]; };
          winner = pairing_.is_nearer(pair_of(own), pair_of(held)) ? own : held;
        }
      } while (!home.compare_exchange_weak(held, winner, std::memory_order_acq_rel));
      claims[i] = own ^ held ^ winner;
    }
    for (const Claim loser : std::span(claims).first(count)) {
      places[losers] = static_cast<Row>(loser);
      losers += static_cast<std::size_t>(loser != unclaimed);
    }
  }
  return places.first(losers);
}

}  // namespace skytune
