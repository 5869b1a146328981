#include "kernels/match/tag_table.h"

#include <algorithm>
#include <array>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/match/tag_table.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace skytune::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// A bucket nearly always fits one vector, so the scan has no branch that depends on a hit.
void scan_buckets(const TagTable::Layout& table, std::span<const Entry> probing, int window,
                  PairCollector::Inlet& inlet) {
  const hn::CappedTag<std::uint32_t, 16> d;
  const hn::Repartition<std::uint8_t, decltype(d)> bytes;
  const auto lanes = static_cast<std::uint32_t>(hn::Lanes(d));
  // Byte by byte and modulo 256, tag - probe + margin must be at most twice the margin, which is
  // the window for the two steps and nothing for the hash.
  const auto margin = hn::BitCast(bytes, hn::Set(d, 0x0101 * static_cast<std::uint32_t>(window)));
  const auto widest = hn::Add(margin, margin);

  constexpr std::size_t most_hits = 256;
  std::array<std::uint32_t, most_hits + 16> hit_positions;  // NOLINT(*-member-init)
  std::array<std::uint32_t, most_hits + 16> hit_probes;     // NOLINT(*-member-init)
  std::size_t hits = 0;
  const auto offer_hits = [&] {
    for (std::size_t i = 0; i < hits; ++i) {
      const Entry& indexed = *table.entries[hit_positions[i]];
      const Entry& probe = probing[hit_probes[i]];
      inlet.offer(indexed.row, indexed.point, probe.row, probe.point);
    }
    hits = 0;
  };

  const std::uint32_t* const starts = table.starts.data();
  const std::uint32_t* const tags = table.tags.data();
  const int shift = table.bucket_shift;
  for (std::uint32_t probe = 0; probe < probing.size(); ++probe) {
    const std::uint32_t tag = probing[probe].tag;
    const auto lowest = hn::Sub(hn::BitCast(bytes, hn::Set(d, tag)), margin);
    std::uint32_t position = starts[tag >> shift];
    const std::uint32_t end = starts[(tag >> shift) + 1];
    do {
      const auto offsets = hn::Sub(hn::BitCast(bytes, hn::LoadU(d, tags + position)), lowest);
      const auto excess = hn::BitCast(d, hn::SaturatedSub(offsets, widest));
      const auto positions = hn::Add(hn::Iota(d, 0), hn::Set(d, position));
      const auto near = hn::And(hn::Eq(excess, hn::Zero(d)), hn::Lt(positions, hn::Set(d, end)));
      hn::StoreU(hn::Compress(positions, near), d, &hit_positions[hits]);
      hn::StoreU(hn::Set(d, probe), d, &hit_probes[hits]);
      hits += hn::CountTrue(d, near);
      if (hits >= most_hits) offer_hits();
      position += lanes;
    } while (position < end);
  }
  offer_hits();
}

}  // namespace skytune::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skytune {

HWY_EXPORT(scan_buckets);

void TagTable::fill(const Partitioned<Entry>::Runs& entries) {
  const std::size_t count = entries.records();
  const int bucket_bits = std::clamp(static_cast<int>(std::bit_width(count / 2)), 1, 16);
  const std::size_t buckets = std::size_t{1} << bucket_bits;
  const int shift = layout_.bucket_shift = 32 - bucket_bits;
  constexpr std::size_t padding = 16;
  layout_.starts.make_room(buckets + 1);
  layout_.tags.make_room(count + padding);
  layout_.entries.make_room(count);
  std::uint32_t* const tags = layout_.tags.data();
  const Entry** const sorted = layout_.entries.data();
  std::fill_n(tags + count, padding, 0);
  counting_sort(
      std::span(layout_.starts.data(), buckets + 1), entries,
      [=](const Entry& entry) { return entry.tag >> shift; },
      [=](const Entry& entry, std::size_t position) {
        tags[position] = entry.tag;
        sorted[position] = &entry;
      });
}

void TagTable::probe(std::span<const Entry> probing, int window,
                     PairCollector::Inlet& inlet) const {
  HWY_DYNAMIC_DISPATCH(scan_buckets)(layout_, probing, window, inlet);
}

}  // namespace skytune
#endif
