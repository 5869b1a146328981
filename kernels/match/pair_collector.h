#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <vector>

#include "core/buffer.h"
#include "kernels/match/distance.h"
#include "kernels/match/partitioned.h"
#include "kernels/match/search.h"

namespace skytune {

struct Pair {
  Row row1;
  Row row2;
  /// From the Distance in use.
  double score;
};

/// Takes candidate pairs from an index, measures them in batches, and keeps those within the
/// radius.
class PairCollector {
 public:
  struct Settings {
    const Distance& distance;
    /// Degrees.
    double radius;
    bool table1_is_indexed;
    std::size_t table1_rows;
    /// More pairs than this is an Error.
    std::size_t pair_limit;
    Execution execution;
  };

  /// One worker's way in.
  class Inlet {
   public:
    Inlet(PairCollector& collector, std::size_t worker) : collector_(&collector), worker_(worker) {}

    void offer(Row indexed_row, Point indexed, Row probing_row, Point probing) {
      indexed_.set(offered_, indexed_row, indexed);
      probing_.set(offered_, probing_row, probing);
      if (++offered_ == batch_size) measure();
    }

   private:
    friend class PairCollector;
    static constexpr std::size_t batch_size = 256;
    struct Ends {
      void set(std::size_t i, Row row, Point point) {
        rows[i] = row;
        ra[i] = point.ra;
        dec[i] = point.dec;
      }
      Point point(std::size_t i) const { return {.ra = ra[i], .dec = dec[i]}; }
      Positions first(std::size_t count) const {
        return Positions{.ra = ra, .dec = dec}.slice(0, count);
      }
      std::array<Row, batch_size> rows{};
      std::array<double, batch_size> ra{};
      std::array<double, batch_size> dec{};
    };

    void measure();
    void store();

    PairCollector* collector_;
    std::size_t worker_;
    Ends indexed_;
    Ends probing_;
    std::size_t offered_ = 0;
    Buffer<Pair> kept_;
    std::size_t kept_count_ = 0;
  };

  explicit PairCollector(const Settings& settings);
  PairCollector(const PairCollector&) = delete;
  PairCollector& operator=(const PairCollector&) = delete;

  Inlet& inlet(std::size_t worker) { return inlets_[worker]; }

  /// Every pair within the radius, ordered by row1 and then row2. Call it once, at the end.
  Buffer<Pair> ordered_pairs();

 private:
  Settings settings_;
  /// Scores up to the first are within the radius, and those above the second are not.
  double surely_inside_;
  double surely_outside_;
  double exact_limit_;
  /// Pairs are partitioned by row1 >> row_shift_.
  int row_shift_;
  Partitioned<Pair> pairs_;
  std::atomic<std::size_t> pair_count_ = 0;
  std::vector<Inlet> inlets_;
};

}  // namespace skytune
