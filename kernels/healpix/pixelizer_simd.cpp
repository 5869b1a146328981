#include <cmath>

#include "kernels/healpix/interleave.h"
#include "kernels/healpix/pixelizer.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/healpix/pixelizer_simd.cpp"
#include <hwy/foreach_target.h>

#include "kernels/math/trig-inl.h"

HWY_BEFORE_NAMESPACE();
namespace skytune::HWY_NAMESPACE {
namespace {

using CellTag = hn::RebindToUnsigned<DoubleTag>;
using Cells = hn::Vec<CellTag>;

struct LatticePoints {
  Doubles down;
  Doubles up;
};

/// The whole parts of the coordinates that lattice.h defines.
HWY_INLINE LatticePoints to_lattice(Doubles ra, Doubles dec, Doubles n) {
  const Doubles one = splat(1);
  const Doubles height = hn::Abs(dec);
  const auto in_cap = hn::Gt(height, splat(healpix::cap_latitude));
  // One short sine serves both zones, since sqrt(3 (1 - |z|)) = sqrt(6) sin(colatitude / 2).
  const Doubles sine =
      sin_to_45(hn::IfThenElse(in_cap, hn::Mul(hn::Sub(splat(90), height), splat(0.5)), height));
  const Doubles t = hn::Div(ra, splat(90));

  const Doubles middle = hn::Add(t, splat(0.5));
  const Doubles lift = hn::Mul(sine, splat(0.75));
  const Doubles belt_low = hn::Floor(hn::Mul(n, hn::Sub(middle, lift)));
  // Rounding at the belt's rim must not reach the gap between two faces of a cap.
  const Doubles belt_high =
      hn::Min(hn::Floor(hn::Mul(n, hn::Add(middle, lift))), hn::Add(belt_low, n));

  const Doubles q = hn::Floor(t);
  const Doubles across = hn::Sub(t, q);
  const Doubles width = hn::Mul(n, hn::Mul(sine, splat(2.449489742783178)));
  const Doubles last = hn::Sub(n, one);
  const Doubles from_west = hn::Min(hn::Floor(hn::Mul(width, across)), last);
  const Doubles from_east = hn::Min(hn::Floor(hn::Mul(width, hn::Sub(one, across))), last);
  const Doubles start = hn::Mul(q, n);
  const Doubles end = hn::Add(start, hn::Add(n, last));

  const Doubles low = hn::IfThenElse(in_cap, hn::Add(start, from_west), belt_low);
  const Doubles high = hn::IfThenElse(in_cap, hn::Sub(end, from_east), belt_high);
  const auto south = hn::Lt(dec, splat(0));
  return {.down = hn::IfThenElse(south, high, low), .up = hn::IfThenElse(south, low, high)};
}

/// For whole numbers in [0, 2^52). Adding 2^52 leaves them in the low bits, on any instruction set.
HWY_INLINE Cells to_integer(Doubles whole) {
  const Doubles shift = splat(0x1p52);
  return hn::BitCast(CellTag(), hn::Xor(hn::Add(whole, shift), shift));
}

HWY_INLINE Cells spread_bits(Cells bits) {
  HWY_UNROLL(5)
  for (int k = 4; k >= 0; --k) {
    bits = hn::And(hn::Or(bits, hn::ShiftLeftSame(bits, 1 << k)),
                   hn::Set(CellTag(), healpix::alternate_bits[static_cast<std::size_t>(k)]));
  }
  return bits;
}

/// healpix::cell_at, a vector at a time.
HWY_INLINE Cells to_cells(const LatticePoints& points, int order) {
  const CellTag d;
  const Cells last = hn::Set(d, (healpix::Cell{1} << order) - 1);
  const Cells down = to_integer(points.down);
  const Cells up = to_integer(points.up);
  const Cells column = hn::ShiftRightSame(down, order);
  const Cells row = hn::ShiftRightSame(up, order);
  const Cells band = hn::Sub(hn::Add(column, hn::Set(d, 1)), row);
  // Row and column differ by at most one, so their mean rounds down to the lesser.
  const Cells quadrant = hn::And(hn::ShiftRight<1>(hn::Add(column, row)), hn::Set(d, 3));
  const Cells face = hn::Or(hn::ShiftLeft<2>(band), quadrant);
  return hn::Or3(hn::ShiftLeftSame(face, 2 * order), spread_bits(hn::And(up, last)),
                 hn::ShiftLeft<1>(spread_bits(hn::AndNot(down, last))));
}

}  // namespace

void pixelize(Positions positions, int order, healpix::Cell* cells) {
  const DoubleTag d;
  const double n = std::ldexp(1.0, order);
  for_each_vector(positions.size(), [&](std::size_t i, std::size_t lanes) HWY_ATTR {
    const LatticePoints points = to_lattice(hn::LoadN(d, &positions.ra[i], lanes),
                                            hn::LoadN(d, &positions.dec[i], lanes), splat(n));
    hn::StoreN(to_cells(points, order), CellTag(), cells + i, lanes);
  });
}

}  // namespace skytune::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skytune {

HWY_EXPORT(pixelize);

void healpix::pixelize_simd(Positions positions, int order, Cell* cells) {
  HWY_DYNAMIC_DISPATCH(pixelize)(positions, order, cells);
}

}  // namespace skytune
#endif
