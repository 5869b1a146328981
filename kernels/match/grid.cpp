#include "kernels/match/grid.h"

#include <algorithm>
#include <array>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/match/grid.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace skytune::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// A vector of each of these has the rows of two vectors of doubles.
using IntTag = hn::CappedTag<std::int32_t, 16>;
using HashTag = hn::RebindToUnsigned<IntTag>;
using FloatTag = hn::RebindToFloat<IntTag>;
using HalfTag = hn::Half<IntTag>;
using WideTag = hn::Rebind<double, HalfTag>;
using Ints = hn::Vec<IntTag>;
using Hashes = hn::Vec<HashTag>;
using Chosen = hn::Mask<HashTag>;

HWY_INLINE Ints ints(std::int32_t value) { return hn::Set(IntTag(), value); }
HWY_INLINE Hashes hashes(std::uint32_t value) { return hn::Set(HashTag(), value); }
HWY_INLINE Hashes bits_of(Ints values) { return hn::BitCast(HashTag(), values); }

HWY_INLINE auto floats(double value) { return hn::Set(FloatTag(), static_cast<float>(value)); }

/// A vector of rows, as it is held in memory. Only the first `lanes` are read.
struct Points {
  const double* ra;
  const double* dec;
  /// May be null.
  const std::uint64_t* keys;
  std::size_t lanes;

  template <class Tag, class T>
  HWY_INLINE auto lower(Tag tag, const T* values) const {
    return hn::LoadN(tag, values, lanes);
  }
  template <class Tag, class T>
  HWY_INLINE auto upper(Tag tag, const T* values) const {
    const std::size_t skipped = std::min(hn::Lanes(tag), lanes);
    return hn::LoadN(tag, values + skipped, lanes - skipped);
  }

  HWY_INLINE Ints steps_up(const Grid& grid) const {
    const WideTag d;
    const auto steps = [&](auto degrees) HWY_ATTR {
      return hn::DemoteInRangeTo(
          HalfTag(), hn::Mul(hn::Add(degrees, hn::Set(d, 90)), hn::Set(d, 1 / grid.step)));
    };
    return hn::Combine(IntTag(), steps(upper(d, dec)), steps(lower(d, dec)));
  }

  HWY_INLINE Ints steps_across(Ints columns) const {
    const WideTag d;
    const auto steps = [&](auto degrees, auto count) HWY_ATTR {
      return hn::DemoteInRangeTo(HalfTag(),
                                 hn::Mul(hn::Mul(degrees, hn::Set(d, 256.0 / 360)), count));
    };
    return hn::Combine(IntTag(), steps(upper(d, ra), hn::PromoteUpperTo(d, columns)),
                       steps(lower(d, ra), hn::PromoteLowerTo(d, columns)));
  }

  HWY_INLINE Hashes hashed_keys() const {
    if (keys == nullptr) return hashes(0);
    const hn::RebindToUnsigned<WideTag> d;
    const auto fold = [&](auto whole) HWY_ATTR {
      return hn::TruncateTo(hn::Half<HashTag>(), hn::Xor(whole, hn::ShiftRight<32>(whole)));
    };
    return hn::Mul(hn::Combine(HashTag(), fold(upper(d, keys)), fold(lower(d, keys))),
                   hashes(0x27d4eb2f));
  }
};

/// Where points fall along one zone, and the columns at either end of their reach.
struct Across {
  Ints steps;
  Ints west;
  Ints east;
};

HWY_INLINE Across place_in_zone(const Grid& grid, Ints zone, const Points& points) {
  const double height = 256 * grid.step;
  // A path between two points within reach, one of them in the zone, stays below `farthest`, which
  // is in right angles. The 1e-6 covers the rounding of floats.
  const auto middle = hn::Sub(hn::Mul(hn::ConvertTo(FloatTag(), zone), floats(height / 90)),
                              floats(1 - height / 180));
  const auto farthest =
      hn::Add(hn::Abs(middle), floats((128 + grid.window) * grid.step / 90 + 1e-6));
  // With p = 1 - x^2, p (0.78 + 0.2 p) is 0.5 to 3% below cos(x * 90 degrees).
  const auto p = hn::Max(hn::Sub(floats(1), hn::Mul(farthest, farthest)), floats(0));
  const auto cosine = hn::Mul(p, hn::Add(floats(0.78), hn::Mul(p, floats(0.2))));
  // Even, since tags repeat after two columns. By a pole it is 0, which puts every point at step 0
  // of a single column.
  const Ints fitting =
      hn::AndNot(ints(1), hn::ConvertInRangeTo(IntTag(), hn::Mul(cosine, floats(360 / height))));
  const Ints columns = hn::Max(fitting, ints(1));
  const Ints steps =
      hn::Min(points.steps_across(fitting), hn::Sub(hn::ShiftLeft<8>(columns), ints(1)));
  const Ints west = hn::ShiftRight<8>(hn::Sub(steps, ints(grid.window)));
  const Ints east = hn::ShiftRight<8>(hn::Add(steps, ints(grid.window)));
  return {.steps = steps,
          .west = hn::IfNegativeThenElse(west, hn::Sub(columns, ints(1)), west),
          .east = hn::IfThenZeroElse(hn::Eq(east, columns), east)};
}

/// The lowest bit is the zone's, so that cells of adjacent zones never share a hash.
HWY_INLINE Hashes hash_cell(Ints zone, Ints column, Hashes key, Hashes mask) {
  Hashes hash = hn::Add(hn::Mul(hn::Add(bits_of(zone), key), hashes(0x9e3779b1)), bits_of(column));
  hash = hn::Mul(hn::Xor(hash, hn::ShiftRight<15>(hash)), hashes(0x85ebca6b));
  hash = hn::Mul(hn::Xor(hash, hn::ShiftRight<13>(hash)), hashes(0xc2b2ae35));
  hash = hn::Xor(hash, hn::ShiftRight<16>(hash));
  return hn::OrAnd(hn::And(bits_of(zone), hashes(1)), hash, mask);
}

/// Lists vectors of rows. It holds copies, which the compiler knows that its stores cannot change.
struct Lister {  // NOLINT(*-member-init): an aggregate.
  Grid grid;
  std::uint32_t mask;
  std::uint32_t* tags;
  std::uint32_t* spare_hashes;
  Row* listed_rows;
  std::size_t size = 0;

  HWY_INLINE void add(Hashes rows, Hashes hash, Ints across, Ints up, Chosen chosen) {
    const HashTag d;
    const Hashes steps = hn::OrAnd(hn::ShiftLeft<7>(hn::And(bits_of(across), hashes(510))),
                                   hn::ShiftRight<1>(bits_of(up)), hashes(255));
    hn::StoreU(hn::Compress(hn::Or(hn::ShiftLeft<16>(hash), steps), chosen), d, tags + size);
    hn::StoreU(hn::Compress(hn::ShiftRight<16>(hash), chosen), d, spare_hashes + size);
    hn::StoreU(hn::Compress(rows, chosen), d, listed_rows + size);
    size += hn::CountTrue(d, chosen);
  }

  HWY_INLINE Ints south_of(Ints up) const {
    return hn::ShiftRight<8>(hn::Max(hn::Sub(up, ints(grid.window)), ints(0)));
  }
  HWY_INLINE Ints north_of(Ints up) const {
    return hn::ShiftRight<8>(hn::Add(up, ints(grid.window)));
  }

  HWY_INLINE void in_own_cell(const Points& points, Hashes rows, Chosen wanted) {
    const Ints up = points.steps_up(grid);
    const Ints zone = hn::ShiftRight<8>(up);
    const Ints across = place_in_zone(grid, zone, points).steps;
    add(rows, hash_cell(zone, hn::ShiftRight<8>(across), points.hashed_keys(), hashes(mask)),
        across, up, wanted);
  }

  /// Returns those that reach other cells too.
  HWY_INLINE Chosen in_south_west_cell(const Points& points, Hashes rows, Chosen wanted) {
    const Ints up = points.steps_up(grid);
    const Ints south = south_of(up);
    const Across across = place_in_zone(grid, south, points);
    add(rows, hash_cell(south, across.west, points.hashed_keys(), hashes(mask)), across.steps, up,
        wanted);
    const auto reaches_out = hn::Or(hn::Ne(north_of(up), south), hn::Ne(across.east, across.west));
    return hn::And(wanted, hn::RebindMask(HashTag(), reaches_out));
  }

  HWY_INLINE void in_other_cells(const Points& points, Hashes rows, Chosen wanted) {
    const Ints up = points.steps_up(grid);
    const Hashes key = points.hashed_keys();
    const auto in_zone = [&](Ints zone, Chosen chosen, bool with_west) HWY_ATTR {
      const Across across = place_in_zone(grid, zone, points);
      const Hashes west = hash_cell(zone, across.west, key, hashes(mask));
      const Hashes east = hash_cell(zone, across.east, key, hashes(mask));
      if (with_west) add(rows, west, across.steps, up, chosen);
      add(rows, east, across.steps, up, hn::And(chosen, hn::Ne(east, west)));
    };
    const Ints south = south_of(up);
    const Ints north = north_of(up);
    in_zone(south, wanted, false);
    in_zone(north, hn::And(wanted, hn::Ne(bits_of(north), bits_of(south))), true);
  }
};

/// Most rows reach one cell alone, so the others are set aside and then listed together.
template <ListIn cells>
HWY_FLATTEN void list_block(const Grid& grid, const Side& side, const Block& block,
                            std::uint32_t spare_mask, Listings& listings) {
  const HashTag d;
  const std::size_t whole = hn::Lanes(d);
  const double* const ras = side.positions.ra.data();
  const double* const decs = side.positions.dec.data();
  const std::uint8_t* const wanted_bytes = side.wanted.data();
  const std::uint64_t* const keys = side.traits.keys.empty() ? nullptr : side.traits.keys.data();
  Lister lister{.grid = grid,
                .mask = (spare_mask << 16) | 0xfffe,
                .tags = listings.tags.data(),
                .spare_hashes = listings.spare_hashes.data(),
                .listed_rows = listings.rows.data()};

  constexpr std::size_t stretch = 1024;
  constexpr std::size_t room = stretch + hn::MaxLanes(d);
  // NOLINTBEGIN(*-member-init)
  std::array<Row, room> aside;
  std::array<double, room> aside_ras;
  std::array<double, room> aside_decs;
  std::array<std::uint64_t, room> aside_keys;
  // NOLINTEND(*-member-init)
  for (std::size_t begin = block.begin; begin < block.end; begin += stretch) {
    std::size_t count = 0;
    const auto list = [&](std::size_t row, std::size_t lanes) HWY_ATTR {
      const hn::Rebind<std::uint8_t, HashTag> bytes;
      const Chosen wanted =
          hn::Ne(hn::PromoteTo(d, hn::LoadN(bytes, wanted_bytes + row, lanes)), hashes(0));
      if (hn::AllFalse(d, wanted)) return;
      const Points points{ras + row, decs + row, keys == nullptr ? nullptr : keys + row, lanes};
      const Hashes rows = hn::Iota(d, static_cast<Row>(row));
      if constexpr (cells == ListIn::own_cell) {
        lister.in_own_cell(points, rows, wanted);
      } else {
        const Chosen reaching = lister.in_south_west_cell(points, rows, wanted);
        hn::StoreU(hn::Compress(rows, reaching), d, &aside[count]);
        count += hn::CountTrue(d, reaching);
      }
    };
    const std::size_t end = std::min(begin + stretch, block.end);
    std::size_t row = begin;
    for (; row + whole <= end; row += whole) list(row, whole);
    if (row < end) list(row, end - row);

    for (std::size_t i = 0; i < count + whole && count > 0; ++i) {
      aside[i] = aside[std::min(i, count - 1)];
      aside_ras[i] = ras[aside[i]];
      aside_decs[i] = decs[aside[i]];
      if (keys != nullptr) aside_keys[i] = keys[aside[i]];
    }
    for (std::size_t i = 0; i < count; i += whole) {
      lister.in_other_cells(
          {&aside_ras[i], &aside_decs[i], keys == nullptr ? nullptr : &aside_keys[i], whole},
          hn::LoadU(d, &aside[i]), hn::FirstN(d, count - i));
    }
  }
  listings.size = lister.size;
}

}  // namespace

void list_in_cells(const Grid& grid, const Side& side, const Block& block, ListIn cells,
                   std::uint32_t spare_mask, Listings& listings) {
  const bool own_cell = cells == ListIn::own_cell;
  const std::size_t room = (own_cell ? 1 : 4) * block.size() + hn::Lanes(HashTag());
  listings.tags.make_room(room);
  listings.spare_hashes.make_room(room);
  listings.rows.make_room(room);
  (own_cell ? list_block<ListIn::own_cell>
            : list_block<ListIn::cells_in_reach>)(grid, side, block, spare_mask, listings);
}

}  // namespace skytune::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skytune {

Grid::Grid(double reach, double density) {
  // Large cells list fewer rows twice, and small ones hold fewer rows to scan. Aim at 16 rows a
  // cell, within 4 to 32 reaches: that bounds the scan per true pair on any sky.
  const double side = std::sqrt(16 / density);
  window = static_cast<int>(std::clamp(256 * reach / side, 8.0, 64.0));
  // The 0.01 absorbs rounding. The least step keeps a whole turn of RA within 2^31 steps.
  step = std::max(reach / (window - 0.01), 2e-7);
}

HWY_EXPORT(list_in_cells);

void list_rows(const Grid& grid, const Side& side, const Block& block, ListIn cells,
               std::uint32_t spare_mask, Listings& listings) {
  HWY_DYNAMIC_DISPATCH(list_in_cells)(grid, side, block, cells, spare_mask, listings);
}

}  // namespace skytune
#endif
