#include "jobs/reduce/reducer.h"

#include "jobs/reduce/merge_runs.h"

namespace skytune {
namespace {

using reduce::Groups;
using reduce::KeyRange;

class InMemory : public Reducer {
 public:
  InMemory(const reduce::Problem& problem, const reduce::Tuning& tuning)
      : reduction_(problem, tuning) {}

  void add(std::size_t worker, const reduce::Rows& rows) override { reduction_.add(worker, rows); }
  void finish() override { reduction_.finish(); }
  void hand_over(const std::function<void(const ReducedGroups&)>& lead) override {
    lead({.layout = reduction_.layout(),
          .parts = reduction_.parts(),
          .read = std::bind_front(&reduce::Reduction::read, &reduction_)});
  }

 private:
  reduce::Reduction reduction_;
};

class InRuns : public Reducer {
 public:
  InRuns(const reduce::Problem& problem, const reduce::Tuning& tuning, LongRun& run, double share)
      : run_(run), layout_(problem.columns), answer_(run.cache(), group_schema(layout_.width())) {
    runs_.emplace(problem, tuning, run, share);
  }

  void add(std::size_t worker, const reduce::Rows& rows) override { runs_->add(worker, rows); }
  void keep_in(const std::filesystem::path& journal, std::size_t bytes) override {
    runs_->shelf().keep_in(journal, bytes);
  }
  std::size_t make_durable() override {
    runs_->flush();
    return runs_->shelf().make_durable();
  }

  void finish() override {
    runs_->flush();
    LongRun::end_stage();
    merge_runs(*runs_, answer_, run_);
    runs_.reset();
    LongRun::end_stage();
  }

  void hand_over(const std::function<void(const ReducedGroups&)>& lead) override {
    struct Held {
      KeyRange keys;
      std::size_t rows;
      std::size_t member;
    };
    std::vector<Held> held;
    for (const Shelf::Entry& entry : answer_.entries())
      held.push_back(
          {{.first = entry.first, .last = entry.last}, entry.rows, run_.team().member()});
    held = run_.team().gathered(held);
    std::vector<KeyRange> parts;
    std::ranges::transform(held, std::back_inserter(parts), &Held::keys);

    answer_.serve_leader(run_.team(), [&](const Shelf::Fetch& fetch) {
      const auto read = [&](KeyRange range, Groups& groups) {
        const std::span some(
            std::ranges::partition_point(
                held, [&](const Held& each) { return each.keys.last < range.first; }),
            std::ranges::partition_point(
                held, [&](const Held& each) { return each.keys.first <= range.last; }));
        std::size_t size = 0;
        for (const Held& each : some) size += each.rows;
        groups.reset(size, layout_.width());
        size = 0;
        for (const Held& each : some) {
          const KeyedRows rows(fetch(each.member, each.keys.first), range);
          std::ranges::copy(rows.keys, groups.keys() + size);
          std::ranges::copy(rows.words, groups.record(size));
          size += rows.keys.size();
        }
        groups.shorten(size);
      };
      lead({.layout = layout_, .parts = parts, .read = read});
    });
  }

 private:
  LongRun& run_;
  reduce::Layout layout_;
  std::optional<Runs> runs_;
  Shelf answer_;
};

}  // namespace

void with_reducers(LongRun& run, double memory_share,
                   const std::function<void(const MakeReducer&)>& job) {
  const auto in_memory = [&] {
    job([](const reduce::Problem& problem, const reduce::Tuning& tuning, double) {
      return std::make_unique<InMemory>(problem, tuning);
    });
  };
  if (!run.has_checkpoint() && run.in_memory(in_memory, memory_share)) return;
  job([&](const reduce::Problem& problem, const reduce::Tuning& tuning, double share) {
    return std::make_unique<InRuns>(problem, tuning, run, share);
  });
}

}  // namespace skytune
