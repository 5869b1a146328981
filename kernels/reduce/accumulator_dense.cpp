#include <algorithm>
#include <atomic>
#include <bit>
#include <mutex>

#include "kernels/arena.h"
#include "kernels/reduce/tables.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/reduce/accumulator_dense.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace skytune::reduce::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// For keys and sizes of record below 2^32.
void locate_in_array(std::span<const Key> keys, double* first, std::size_t width,
                     double** records) {
  static_assert(sizeof(double*) == sizeof(Key));
  const hn::ScalableTag<Key> d;
  const hn::Repartition<std::uint32_t, decltype(d)> halves;
  const hn::Repartition<std::uint8_t, decltype(d)> bytes;
  const auto start = hn::Set(d, reinterpret_cast<std::uintptr_t>(first));
  const auto size = hn::Set(halves, static_cast<std::uint32_t>(width * sizeof(double)));
  std::size_t i = 0;
  for (; i + hn::Lanes(d) <= keys.size(); i += hn::Lanes(d)) {
    const auto offsets = hn::MulEven(hn::BitCast(halves, hn::LoadU(d, &keys[i])), size);
    hn::StoreU(hn::BitCast(bytes, hn::Add(start, offsets)), bytes,
               reinterpret_cast<std::uint8_t*>(records + i));
  }
  for (; i < keys.size(); ++i) records[i] = first + keys[i] * width;
}

}  // namespace skytune::reduce::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace skytune::reduce {
namespace {

HWY_EXPORT(locate_in_array);

/// A page holds the records of 2^shift keys, in about 64 kB.
struct Pages {
  std::size_t width;
  int shift;
  std::vector<std::atomic<double*>> starts;

  Key keys_each() const { return Key{1} << shift; }
};

class DensePartial : public Partial {
 public:
  explicit DensePartial(const Pages& pages) : pages_(pages) {}

  void read(KeyRange range, Groups& groups) const override {
    const std::size_t width = pages_.width;
    const std::size_t first = range.first >> pages_.shift;
    const std::size_t end = std::min<Key>(range.last >> pages_.shift, pages_.starts.size() - 1) + 1;
    std::size_t present = 0;
    for (std::size_t page = first; page < end; ++page)
      present += pages_.starts[page] != nullptr ? 1 : 0;
    groups.reset(present << pages_.shift, width);

    std::size_t size = 0;
    for (std::size_t page = first; page < end; ++page) {
      const double* const start = pages_.starts[page];
      if (start == nullptr) continue;
      const Key base = Key{page} << pages_.shift;
      const Key last = std::min(range.last - base, pages_.keys_each() - 1);
      for (Key i = std::max(range.first, base) - base; i <= last; ++i) {
        groups.keys()[size] = base + i;
        copy_record(start + i * width, width, groups.record(size));
        size += static_cast<std::size_t>(Layout::rows(start + i * width) > 0);
      }
    }
    groups.shorten(size);
  }

  void add_cuts(std::vector<Key>& cuts) const override {
    // The same keys for every worker's table, so that their cuts coincide.
    for (std::size_t page = 0; page < pages_.starts.size(); ++page) {
      if (pages_.starts[page] != nullptr)
        cuts.push_back((Key{page} << pages_.shift) / part_groups * part_groups);
    }
  }

 private:
  const Pages& pages_;
};

class DenseTable {
 public:
  DenseTable(const Setup& setup, std::size_t tables)
      : layout_(setup.layout),
        arena_(tables, memory_advice),
        pages_{.width = layout_.width(),
               .shift = static_cast<int>(std::bit_width(4096 / layout_.width()))} {
    pages_.starts = std::vector<std::atomic<double*>>((setup.last_key >> pages_.shift) + 1);
    is_flat_ = pages_.starts.size() * page_words() <= (std::size_t{2} << 20);
  }

  void locate(const Rows& rows, double** records) {
    if (is_flat_) {
      double* first = pages_.starts[0].load(std::memory_order_acquire);
      if (first == nullptr) first = make_page(0);
      HWY_DYNAMIC_DISPATCH(locate_in_array)({rows.keys, rows.size}, first, pages_.width, records);
      return;
    }
    const std::atomic<double*>* const starts = pages_.starts.data();
    const int shift = pages_.shift;
    const Key mask = pages_.keys_each() - 1;
    const std::size_t width = pages_.width;
    const Key* const keys = rows.keys;
    for (std::size_t i = 0, size = rows.size; i < size; ++i) {
      const Key key = keys[i];
      double* start = starts[key >> shift].load(std::memory_order_acquire);
      if (start == nullptr) [[unlikely]]
        start = make_page(key >> shift);
      records[i] = start + (key & mask) * width;
    }
  }

  std::unique_ptr<const Partial> finish() const { return std::make_unique<DensePartial>(pages_); }

 private:
  std::size_t page_words() const { return pages_.keys_each() * pages_.width; }

  [[gnu::noinline]] double* make_page(std::size_t page) {
    const std::scoped_lock lock(mutex_);
    if (pages_.starts[page] == nullptr) {
      const std::size_t count = is_flat_ ? pages_.starts.size() : 1;
      auto* const start = arena_.take<double>(count * page_words());
      layout_.clear(start, count * pages_.keys_each());
      for (std::size_t i = count; i-- > 0;) pages_.starts[page + i] = start + i * page_words();
    }
    return pages_.starts[page];
  }

  const Layout& layout_;
  Arena arena_;
  std::mutex mutex_;
  Pages pages_;
  /// A table of up to 16 MB makes all of its pages at once, end to end, and need not look them up.
  bool is_flat_ = false;
};

}  // namespace

std::unique_ptr<Accumulator> dense_accumulator(const Setup& setup) {
  return std::make_unique<Tables<DenseTable>>(setup);
}

}  // namespace skytune::reduce
#endif
