#include "kernels/match/grid.h"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/match/grid.cpp"
#include <hwy/foreach_target.h>

#include "kernels/math/trig-inl.h"

HWY_BEFORE_NAMESPACE();
namespace skytune::HWY_NAMESPACE {
namespace {

using IntTag = hn::Rebind<std::int32_t, DoubleTag>;
using HashTag = hn::Rebind<std::uint32_t, DoubleTag>;
using Ints = hn::Vec<IntTag>;
using Hashes = hn::Vec<HashTag>;
using Chosen = hn::Mask<HashTag>;

HWY_INLINE Ints ints(std::int32_t value) { return hn::Set(IntTag(), value); }
HWY_INLINE Hashes hashes(std::uint32_t value) { return hn::Set(HashTag(), value); }
HWY_INLINE Hashes bits_of(Ints values) { return hn::BitCast(HashTag(), values); }

/// Where points fall along one zone.
struct Across {
  Ints steps;
  Ints columns;
};

HWY_INLINE Across place_in_zone(const Grid& grid, Ints zone, Doubles ra) {
  const double height = 256 * grid.step;
  // A path between two points within reach, one of them in the zone, stays below `farthest`.
  const Doubles middle = hn::Sub(hn::Mul(hn::PromoteTo(DoubleTag(), zone), splat(height / 90)),
                                 splat(1 - height / 180));
  const Doubles farthest = hn::Add(hn::Abs(middle), splat((128 + grid.window) * grid.step / 90));
  // With p = 1 - x^2, p (0.78 + 0.2 p) is 0 to 3% below cos(x * 90 degrees).
  const Doubles p = hn::Max(hn::Sub(splat(1), hn::Mul(farthest, farthest)), splat(0));
  const Doubles cosine = hn::Mul(p, hn::Add(splat(0.78), hn::Mul(p, splat(0.2))));
  // By a pole this is 0, which puts every point at step 0 of a single column.
  const Doubles columns = hn::Floor(hn::Mul(cosine, splat(360 / height)));
  const Ints whole_columns = hn::Max(hn::DemoteInRangeTo(IntTag(), columns), ints(1));
  const Ints steps =
      hn::DemoteInRangeTo(IntTag(), hn::Mul(hn::Mul(ra, splat(256.0 / 360)), columns));
  return {.steps = hn::Min(steps, hn::Sub(hn::ShiftLeft<8>(whole_columns), ints(1))),
          .columns = whole_columns};
}

/// The lowest bit is the zone's, so that cells of adjacent zones never share a hash.
HWY_INLINE Hashes hash_cell(Ints zone, Ints column, Hashes key, Hashes mask) {
  Hashes hash = hn::Add(hn::Mul(hn::Add(bits_of(zone), key), hashes(0x9e3779b1)), bits_of(column));
  hash = hn::Mul(hn::Xor(hash, hn::ShiftRight<15>(hash)), hashes(0x85ebca6b));
  hash = hn::Mul(hn::Xor(hash, hn::ShiftRight<13>(hash)), hashes(0xc2b2ae35));
  hash = hn::Xor(hash, hn::ShiftRight<16>(hash));
  return hn::OrAnd(hn::And(bits_of(zone), hashes(1)), hash, mask);
}

HWY_INLINE Hashes hash_keys(const std::uint64_t* keys, std::size_t lanes) {
  const auto whole = hn::LoadN(hn::RebindToUnsigned<DoubleTag>(), keys, lanes);
  return hn::Mul(hn::TruncateTo(HashTag(), hn::Xor(whole, hn::ShiftRight<32>(whole))),
                 hashes(0x27d4eb2f));
}

template <ListIn cells>
void list_block(const Grid& grid_in, const Side& side, const Block& block, std::uint32_t spare_mask,
                Listings& listings) {
  const HashTag d;
  const Grid grid = grid_in;
  const double* const ras = &side.positions.ra[block.begin];
  const double* const decs = &side.positions.dec[block.begin];
  const std::uint8_t* const wanted_bytes = &side.wanted[block.begin];
  const std::uint64_t* const keys =
      side.traits.keys.empty() ? nullptr : &side.traits.keys[block.begin];
  const auto first_row = static_cast<Row>(block.begin);
  std::uint32_t* const tags = listings.tags.data();
  std::uint32_t* const spare_hashes = listings.spare_hashes.data();
  Row* const listed_rows = listings.rows.data();
  std::size_t size = 0;

  for_each_vector(block.size(), [&](std::size_t i, std::size_t lanes) HWY_ATTR {
    const hn::Rebind<std::uint8_t, DoubleTag> bytes;
    const Chosen wanted =
        hn::Ne(hn::PromoteTo(d, hn::LoadN(bytes, wanted_bytes + i, lanes)), hashes(0));
    if (hn::AllFalse(d, wanted)) return;
    const Hashes mask = hashes((spare_mask << 16) | 0xfffe);
    const Hashes key = keys == nullptr ? hashes(0) : hash_keys(keys + i, lanes);
    const Hashes rows = hn::Iota(d, first_row + static_cast<Row>(i));
    const Doubles ra = hn::LoadN(DoubleTag(), ras + i, lanes);
    const Doubles from_south = hn::Add(hn::LoadN(DoubleTag(), decs + i, lanes), splat(90));
    const Ints up = hn::DemoteInRangeTo(IntTag(), hn::Mul(from_south, splat(1 / grid.step)));

    const auto list = [&](Hashes hash, Ints across, Chosen chosen) HWY_ATTR {
      const Hashes steps = hn::OrAnd(hn::ShiftLeft<8>(hn::And(bits_of(across), hashes(255))),
                                     bits_of(up), hashes(255));
      hn::StoreU(hn::Compress(hn::Or(hn::ShiftLeft<16>(hash), steps), chosen), d, tags + size);
      hn::StoreU(hn::Compress(hn::ShiftRight<16>(hash), chosen), d, spare_hashes + size);
      hn::StoreU(hn::Compress(rows, chosen), d, listed_rows + size);
      size += hn::CountTrue(d, chosen);
    };

    if constexpr (cells == ListIn::own_cell) {
      const Ints zone = hn::ShiftRight<8>(up);
      const Ints across = place_in_zone(grid, zone, ra).steps;
      list(hash_cell(zone, hn::ShiftRight<8>(across), key, mask), across, wanted);
    } else {
      const Ints window = ints(grid.window);
      const auto list_in_zone = [&](Ints zone, Chosen chosen) HWY_ATTR {
        const Across across = place_in_zone(grid, zone, ra);
        Ints west = hn::ShiftRight<8>(hn::Sub(across.steps, window));
        Ints east = hn::ShiftRight<8>(hn::Add(across.steps, window));
        west = hn::IfNegativeThenElse(west, hn::Sub(across.columns, ints(1)), west);
        east = hn::IfThenZeroElse(hn::Eq(east, across.columns), east);
        const Hashes west_hash = hash_cell(zone, west, key, mask);
        const Hashes east_hash = hash_cell(zone, east, key, mask);
        list(west_hash, across.steps, chosen);
        list(east_hash, across.steps, hn::And(chosen, hn::Ne(east_hash, west_hash)));
      };
      const Ints south = hn::ShiftRight<8>(hn::Max(hn::Sub(up, window), ints(0)));
      const Ints north = hn::ShiftRight<8>(hn::Add(up, window));
      list_in_zone(south, wanted);
      list_in_zone(north, hn::And(wanted, hn::Ne(bits_of(north), bits_of(south))));
    }
  });
  listings.size = size;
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
