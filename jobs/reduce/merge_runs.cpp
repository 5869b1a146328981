#include "jobs/reduce/merge_runs.h"

#include <array>
#include <map>
#include <set>

#include "kernels/quantile_search.h"
#include "kernels/reduce/piles.h"

namespace skytune {
namespace {

using reduce::Groups;
using reduce::Key;
using reduce::KeyRange;
using reduce::strip_rows;
using Entries = std::vector<const Shelf::Entry*>;

/// The record of a key that has too many rows to hold. The whole team makes it by passes over its
/// rows, which stay where they are.
class LargeGroup {
 public:
  LargeGroup(Runs& runs, Key key, LongRun& run)
      : runs_(runs), layout_(runs.layout()), run_(run), key_(key) {
    for (const Shelf::Entry& entry : runs.shelf().entries()) {
      if (entry.first <= key && key <= entry.last) entries_.push_back(&entry);
    }
  }

  Groups reduce() const {
    Groups group;
    group.reset(1, layout_.width());
    group.keys()[0] = key_;
    fold(group.record(0));
    find_quantiles(group.record(0));
    return group;
  }

 private:
  void pass(
      const std::function<void(std::size_t worker, std::span<const double> words)>& visit) const {
    parallel_for(run_.execution().with_blocks_of(1), entries_.size(), [&](const Block& block) {
      const KeyedRows rows(runs_.shelf().get(*entries_[block.index]),
                           {.first = key_, .last = key_});
      if (!rows.keys.empty()) visit(block.worker, rows.words);
    });
  }

  void merge(const double* from, double* into) const { layout_.merge(1, &from, &into); }

  void fold(double* record) const {
    const std::size_t lanes = layout_.lanes();
    std::vector<double> blank(layout_.width());
    layout_.clear(blank.data(), 1);
    PerWorker<std::vector<double>> totals(run_.execution(), blank);
    pass([&](std::size_t worker, std::span<const double> words) {
      // Rows take turns among a few records, so that no addition waits for the last.
      constexpr std::size_t turns = 8;
      Groups own;
      own.reset(turns, layout_.width());
      layout_.clear(own.record(0), turns);
      std::array<double*, strip_rows> records{};
      for (std::size_t row = 0; row < strip_rows; ++row) records[row] = own.record(row % turns);
      std::vector<double> room(lanes * strip_rows);
      std::vector<const double*> starts(lanes);
      for (; !words.empty(); words = words.subspan(std::min(words.size(), room.size()))) {
        const std::size_t size = std::min(words.size() / lanes, strip_rows);
        for (std::size_t lane = 0; lane < lanes; ++lane) {
          starts[lane] = &room[lane * size];
          for (std::size_t row = 0; row < size; ++row)
            room[lane * size + row] = words[row * lanes + lane];
        }
        layout_.fold({.size = size, .keys = nullptr, .lanes = starts.data()}, records.data());
      }
      for (std::size_t turn = 0; turn < turns; ++turn)
        merge(own.record(turn), totals[worker].data());
    });
    for (std::size_t worker = 1; worker < totals.size(); ++worker)
      merge(totals[worker].data(), totals[0].data());
    const std::vector<double> all = run_.team().gathered(totals[0]);
    layout_.clear(record, 1);
    for (std::size_t at = 0; at < all.size(); at += layout_.width()) merge(&all[at], record);
  }

  void find_quantiles(double* record) const {
    std::vector<const reduce::ColumnState*> columns;
    double answers = 0;
    for (const reduce::ColumnState& column : layout_.columns()) {
      if (column.quantiles_at != 0) columns.push_back(&column);
      answers += static_cast<double>(column.quantiles.size());
    }
    // Long digits halve the passes, and take a megabyte of counters for each answer.
    const int digit_bits =
        std::min(runs_.worker_bytes(), reduce::Layout::rows(record)) > 2e6 * answers ? 16 : 8;
    std::vector<QuantileSearch> searches;
    searches.reserve(columns.size());
    for (const reduce::ColumnState* column : columns)
      searches.emplace_back(column->quantiles, digit_bits);
    while (!searches.front().is_done()) {
      std::vector<std::size_t> starts{0};
      for (const QuantileSearch& search : searches)
        starts.push_back(starts.back() + search.counters());
      PerWorker<std::vector<std::uint64_t>> counts(run_.execution(), starts.back());
      pass([&](std::size_t worker, std::span<const double> words) {
        for (std::size_t i = 0; i < searches.size(); ++i)
          searches[i].count(words.subspan(columns[i]->lane), layout_.lanes(),
                            counts[worker].data() + starts[i]);
      });
      for (std::size_t worker = 1; worker < counts.size(); ++worker)
        std::ranges::transform(counts[0], counts[worker], counts[0].begin(), std::plus());
      run_.team().combine(Team::Combine::sum, counts[0]);
      for (std::size_t i = 0; i < searches.size(); ++i)
        searches[i].narrow(counts[0].data() + starts[i]);
    }
    for (std::size_t i = 0; i < searches.size(); ++i)
      searches[i].write_results(record + columns[i]->quantiles_at);
  }

  Runs& runs_;
  const reduce::Layout& layout_;
  LongRun& run_;
  Key key_;
  Entries entries_;
};

class Merger {
 public:
  Merger(Runs& runs, LongRun& run)
      : runs_(runs), layout_(runs.layout()), run_(run), team_(run.team()) {
    const std::vector<Shelf::Entry>& own = runs.shelf().entries();
    labels_ = team_.gathered(std::vector<Shelf::Label>(own.begin(), own.end()));
    std::ranges::sort(labels_, {}, &Shelf::Label::last);
    std::size_t total = 0;
    for (const Shelf::Label& label : labels_) total += label.rows;
    // A row as it is loaded and gathered, its rank, and its record. A part may come out twice as
    // large.
    const auto row_bytes = static_cast<double>(16 * runs.width() + 48 + 8 * layout_.width());
    most_rows_ = std::min({static_cast<std::size_t>(runs.worker_bytes() / 2 / row_bytes),
                           run.most_partition_rows(),
                           team_.size() == 1 ? total : total / team_.size() / 4}) +
                 1;
    if (!runs.holds_records()) reduce_large_groups();
    cut_parts();
  }

  void merge(Shelf& answer) {
    Shelf& shelf = runs_.shelf();
    shelf.redistribute(team_, run_.work_bytes(), [&](const Shelf::Label& label) {
      return is_done(label) ? Shelf::Members()
                            : Shelf::Members{.first = member_for(part_of(label.first)),
                                             .end = member_for(part_of(label.last)) + 1};
    });
    std::vector<Entries> in_parts(starts_.size());
    for (const Shelf::Entry& entry : shelf.entries()) {
      for (std::size_t part = part_of(entry.first), last = part_of(entry.last); part <= last;
           ++part)
        in_parts[part].push_back(&entry);
    }
    PerWorker<Room> rooms(run_.execution());
    parallel_for(run_.execution().with_blocks_of(1), starts_.size(), [&](const Block& block) {
      const std::size_t part = block.index;
      if (member_for(part) != team_.member()) return;
      const auto large = large_groups_.find(starts_[part]);
      const KeyRange range{.first = starts_[part],
                           .last = part + 1 < starts_.size() ? starts_[part + 1] - 1 : UINT64_MAX};
      if (large == large_groups_.end()) reduce_part(in_parts[part], range, rooms[block.worker]);
      put_groups(answer, large == large_groups_.end() ? rooms[block.worker].groups : large->second,
                 reduce::part_groups);
    });
  }

 private:
  struct Room {
    std::vector<Key> keys;
    std::vector<double> words;
    Groups groups;
  };

  void reduce_large_groups() {
    std::map<Key, std::size_t> rows;
    for (const Shelf::Label& label : labels_) {
      if (label.first == label.last) rows[label.first] += label.rows;
    }
    for (const auto& [key, count] : rows) {
      if (count > most_rows_) large_groups_.emplace(key, LargeGroup(runs_, key, run_).reduce());
    }
  }

  bool is_done(const Shelf::Label& label) const {
    return label.first == label.last && large_groups_.contains(label.first);
  }

  /// A large group is a part of its own.
  void cut_parts() {
    // Small parts stay in cache, but each must read the batches that span its ends.
    const std::size_t part_rows =
        std::min(std::max<std::size_t>(4 * team_.sum(runs_.overlap_rows()), 32768), most_rows_);
    std::set<Key> starts{0};
    std::size_t rows = 0;
    for (const Shelf::Label& label : labels_) {
      if (is_done(label)) starts.insert(label.first);
      rows += label.rows;
      if (is_done(label) || rows >= part_rows) {
        starts.insert(label.last + 1);
        rows = 0;
      }
    }
    starts_.assign(starts.begin(), starts.end());
  }

  std::size_t part_of(Key key) const {
    return static_cast<std::size_t>(std::ranges::upper_bound(starts_, key) - starts_.begin()) - 1;
  }
  std::size_t member_for(std::size_t part) const { return part * team_.size() / starts_.size(); }

  void reduce_part(const Entries& entries, KeyRange range, Room& room) const {
    room.keys.clear();
    room.words.clear();
    for (const Shelf::Entry* entry : entries) {
      const KeyedRows some(runs_.shelf().get(*entry), range);
      room.keys.insert(room.keys.end(), some.keys.begin(), some.keys.end());
      room.words.insert(room.words.end(), some.words.begin(), some.words.end());
    }
    if (runs_.holds_records()) {
      reduce::merge_records(layout_, room.keys, room.words.data(), room.groups);
    } else {
      reduce::reduce_rows(layout_, room.keys, room.words.data(), room.groups);
    }
  }

  Runs& runs_;
  const reduce::Layout& layout_;
  LongRun& run_;
  Team& team_;
  /// Of the whole team, in the order of their last keys.
  std::vector<Shelf::Label> labels_;
  std::size_t most_rows_ = 0;
  std::map<Key, Groups> large_groups_;
  /// The first key of each part.
  std::vector<Key> starts_;
};

}  // namespace

void merge_runs(Runs& runs, Shelf& answer, LongRun& run) { Merger(runs, run).merge(answer); }

}  // namespace skytune
