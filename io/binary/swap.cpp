#include "io/binary/swap.h"

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "io/binary/swap.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace skytune::binary::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// A lane from each of cells that are `stride` bytes apart.
template <class D>
HWY_INLINE hn::Vec<D> load_apart(D d, const char* cells, std::size_t stride) {
  if constexpr (hn::MaxLanes(D()) == 1) {
    return hn::BitCast(d, hn::LoadU(hn::Repartition<std::uint8_t, D>(),
                                    reinterpret_cast<const std::uint8_t*>(cells)));
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_apart(half, cells + hn::MaxLanes(half) * stride, stride),
                       load_apart(half, cells, stride));
  }
}

/// Returns how many it has done: a whole number of vectors.
template <class Bits>
std::size_t gather_vectors(const char* cells, std::size_t stride, std::size_t count, char* values,
                           bool& has_nan) {
  const hn::CappedTag<Bits, 32 / sizeof(Bits)> d;
  const hn::Repartition<std::uint8_t, decltype(d)> bytes;
  const std::size_t lanes = hn::Lanes(d);
  auto nans = hn::Zero(d);
  const auto store = [&](auto stored, std::size_t i) HWY_ATTR {
    const auto vector = hn::ReverseLaneBytes(stored);
    hn::StoreU(hn::BitCast(bytes, vector), bytes,
               reinterpret_cast<std::uint8_t*>(values) + i * sizeof(Bits));
    if constexpr (sizeof(Bits) >= 4) {
      const hn::RebindToFloat<decltype(d)> reals;
      nans = hn::Or(nans,
                    hn::BitCast(d, hn::VecFromMask(reals, hn::IsNaN(hn::BitCast(reals, vector)))));
    }
  };
  std::size_t i = 0;
  if (stride == sizeof(Bits)) {
    const auto* const stored = reinterpret_cast<const std::uint8_t*>(cells);
    for (; i + lanes <= count; i += lanes)
      store(hn::BitCast(d, hn::LoadU(bytes, stored + i * stride)), i);
  } else if constexpr (sizeof(Bits) >= 4) {
    // Plain loads, joined in a register, are quicker than the CPU's own gather.
    for (; i + lanes <= count; i += lanes) store(load_apart(d, cells + i * stride, stride), i);
  }
  has_nan = !hn::AllTrue(d, hn::Eq(nans, hn::Zero(d)));
  return i;
}

std::size_t gather_simd(const char* cells, std::size_t stride, std::size_t width, std::size_t count,
                        char* values, bool& has_nan) {
  if (width == 8) return gather_vectors<std::uint64_t>(cells, stride, count, values, has_nan);
  if (width == 4) return gather_vectors<std::uint32_t>(cells, stride, count, values, has_nan);
  return width == 2 ? gather_vectors<std::uint16_t>(cells, stride, count, values, has_nan) : 0;
}

}  // namespace
}  // namespace skytune::binary::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "io/binary/layout.h"

namespace skytune::binary {
namespace {

HWY_EXPORT(gather_simd);

template <class Bits>
bool gather_scalar(const char* cells, std::size_t stride, std::size_t count, char* values) {
  bool has_nan = false;
  for (std::size_t i = 0; i < count; ++i) {
    const Bits bits = load<Bits>(cells + i * stride);
    std::memcpy(values + i * sizeof bits, &bits, sizeof bits);
    if constexpr (sizeof bits >= 4)
      has_nan |= std::isnan(std::bit_cast<hwy::MakeFloat<Bits>>(bits));
  }
  return has_nan;
}

}  // namespace

bool gather_swapped(ByteSwap method, const char* cells, std::size_t stride, std::size_t width,
                    std::size_t count, char* values) {
  bool has_nan = false;
  if (method == ByteSwap::simd && std::endian::native == std::endian::little) {
    const std::size_t done =
        HWY_DYNAMIC_DISPATCH(gather_simd)(cells, stride, width, count, values, has_nan);
    if (done == count) return has_nan;
    cells += done * stride;
    values += done * width;
    count -= done;
  }
  if (width == 8) has_nan |= gather_scalar<std::uint64_t>(cells, stride, count, values);
  if (width == 4) has_nan |= gather_scalar<std::uint32_t>(cells, stride, count, values);
  if (width == 2) gather_scalar<std::uint16_t>(cells, stride, count, values);
  if (width == 1) gather_scalar<std::uint8_t>(cells, stride, count, values);
  return has_nan;
}

}  // namespace skytune::binary
#endif
