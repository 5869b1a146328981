// The accumulators that look each key up in a map: a tree, or a hash table.

#include <ankerl/unordered_dense.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include "core/memory_cap.h"
#include "kernels/arena.h"
#include "kernels/reduce/tables.h"

namespace skytune::reduce {
namespace {

template <class Map>
class MapTable {
 public:
  MapTable(const Setup& setup, std::size_t tables)
      : layout_(setup.layout), arena_(tables, memory_advice) {}

  std::size_t size() const { return size_.load(std::memory_order_relaxed); }

  /// Threads that share a map take turns at it, a strip at a time.
  void locate(const Rows& rows, double** records) {
    const std::scoped_lock lock(mutex_);
    for (std::size_t i = 0; i < rows.size; ++i) {
      const auto found = map_.find(rows.keys[i]);
      records[i] = found != map_.end() ? found->second : insert(rows.keys[i]);
    }
    // A node of the map, and its entry when it is sorted.
    if (map_.size() != size()) charge_.add(80 * (map_.size() - size()));
    size_.store(map_.size(), std::memory_order_relaxed);
  }

  std::unique_ptr<const Partial> finish() {
    std::vector<std::pair<Key, double*>> entries(map_.begin(), map_.end());
    map_ = Map();
    if (!std::ranges::is_sorted(entries)) std::ranges::sort(entries);
    Groups groups;
    groups.reset(entries.size(), layout_.width());
    for (std::size_t i = 0; i < entries.size(); ++i) {
      groups.keys()[i] = entries[i].first;
      copy_record(entries[i].second, layout_.width(), groups.record(i));
    }
    arena_ = Arena(1, memory_advice);
    return partial_of(std::move(groups));
  }

 private:
  double* insert(Key key) {
    auto* const record = arena_.take<double>(layout_.width());
    layout_.clear(record, 1);
    map_.emplace(key, record);
    return record;
  }

  const Layout& layout_;
  Arena arena_;
  MemoryCharge charge_;
  std::mutex mutex_;
  Map map_;
  std::atomic<std::size_t> size_ = 0;
};

using HashTables = Tables<MapTable<ankerl::unordered_dense::map<Key, double*>>>;

class HashThenSort : public Accumulator {
 public:
  explicit HashThenSort(const Setup& setup)
      : most_keys_((std::size_t{2} << 20) / (setup.layout.width() + 3)),
        hash_(setup),
        sort_(sort_accumulator(setup)) {}

  void add(std::size_t worker, const Rows& rows) override {
    (hash_.table_of(worker).size() < most_keys_ ? hash_ : *sort_).add(worker, rows);
  }

  Partials finish() override {
    Partials partials = hash_.finish();
    std::ranges::move(sort_->finish(), std::back_inserter(partials));
    return partials;
  }

 private:
  /// As many as take 16 MB.
  std::size_t most_keys_;
  HashTables hash_;
  std::unique_ptr<Accumulator> sort_;
};

}  // namespace

std::unique_ptr<Accumulator> tree_accumulator(const Setup& setup) {
  return std::make_unique<Tables<MapTable<std::map<Key, double*>>>>(setup);
}

std::unique_ptr<Accumulator> hash_accumulator(const Setup& setup) {
  return std::make_unique<HashTables>(setup);
}

std::unique_ptr<Accumulator> hash_then_sort_accumulator(const Setup& setup) {
  return std::make_unique<HashThenSort>(setup);
}

}  // namespace skytune::reduce
