#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/bytes.h"

namespace skytune {

/// The processes that run one job together. This class is a team of one. Member 0 leads: it alone
/// writes the output. Every member must make the same calls in the same order, one thread at a
/// time.
class Team {
 public:
  virtual ~Team() = default;

  /// The team of this process.
  static Team& current();
  /// Call it before any job. `team` must outlive them all.
  static void join(Team& team);

  virtual std::size_t size() const { return 1; }
  virtual std::size_t member() const { return 0; }
  /// The members that share this machine's memory.
  virtual std::size_t neighbours() const { return 1; }
  bool leads() const { return member() == 0; }

  /// Messages for each member, or from each. None may reach 2 GiB.
  using Mail = std::vector<std::vector<Bytes>>;
  virtual Mail exchange(Mail outgoing) { return outgoing; }

  enum class Combine { sum, bit_or, max };
  /// Replaces each value by that of the whole team. Sums wrap.
  virtual void combine(Combine /*how*/, std::span<std::uint64_t> /*values*/) {}

  /// Asks a member other than the leader for something by number. Any threads may call it.
  using Ask = std::function<Bytes(std::size_t member, std::uint64_t number)>;
  /// The leader runs `lead`, and until that ends the others give it their `answer`s.
  virtual void serve_leader(const std::function<Bytes(std::uint64_t)>& /*answer*/,
                            const std::function<void(const Ask&)>& lead) {
    lead({});
  }

  std::uint64_t combined(Combine how, std::uint64_t value) {
    combine(how, {&value, 1});
    return value;
  }
  std::uint64_t sum(std::uint64_t value) { return combined(Combine::sum, value); }
  bool any(bool condition) { return sum(condition ? 1 : 0) != 0; }

  /// Every member's values, end to end.
  template <class T>
  std::vector<T> gathered(const std::vector<T>& own) {
    std::vector<T> all;
    for (const std::vector<Bytes>& from : exchange(Mail(size(), {Bytes::of(std::span(own))})))
      all.insert(all.end(), from.front().as<T>().begin(), from.front().as<T>().end());
    return all;
  }
};

}  // namespace skytune
