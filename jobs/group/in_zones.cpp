#include "jobs/group/in_zones.h"

#include "core/stages.h"
#include "jobs/zones/bins.h"
#include "jobs/zones/parts.h"
#include "jobs/zones/zone_groups.h"
#include "jobs/zones/zone_search.h"
#include "kernels/select.h"

namespace skytune {
namespace {

/// The rows that have a friend, each with its ZoneGroups::Labels, in a bin for each part.
class ZonedFriends {
 public:
  ZonedFriends(const MatchInput& input, const MatchProblem& problem, const MatchTuning& tuning,
               LongRun& run)
      : parts(output_ranges(input, run)), problem_(problem), tuning_(tuning) {
    tally.rows = input.shares().back();
    const auto restart = [&] {
      shelf_.emplace(run.cache(), arrow::schema({arrow::field("", arrow::uint32()),
                                                 arrow::field("", arrow::uint32()),
                                                 arrow::field("", arrow::int64())}));
      groups_.emplace(tally.rows);
    };
    const ZoneWork work{.restart = restart,
                        .search = [this](const Zone& zone) { search(zone.tables.front()); }};
    tally.gaps = search_in_zones(std::array{&input}, {.keys_are_text = input.has_text_key()},
                                 problem, std::nullopt, tuning, run, work)
                     .front();

    const Stage stage("join");
    const MemoryCap cap(run.work_bytes());
    groups_->finish(run.team());
    send_bins(*shelf_, run.team(), run.work_bytes(),
              [&](std::size_t part) { return parts.member_for(part); });
    std::size_t grouped = 0;
    for (const Shelf::Entry& entry : shelf_->entries()) grouped += entry.rows;
    tally.alone = tally.rows - run.team().sum(grouped);
    tally.groups = groups_->count();
  }

  /// Of the rows of a part.
  Friends friends_in(std::size_t part, std::size_t begin, std::size_t end) {
    Friends friends;
    friends.groups.ids =
        tabulate(one_thread, end - begin, [](std::size_t) { return std::int32_t{0}; });
    friends.groups.sizes =
        tabulate(one_thread, end - begin, [](std::size_t) { return std::int64_t{0}; });
    friends.leads = tabulate(one_thread, end - begin, [](std::size_t) { return std::uint8_t{1}; });
    for (const Shelf::Entry& entry : shelf_->entries_at(part)) {
      const std::vector<Column> labels = shelf_->get(entry)->column_data();
      for (std::size_t i = 0; const Row row : std::span(labels[0]->GetValues<Row>(1), entry.rows)) {
        const ZoneGroups::Group group = groups_->look_up(labels[1]->GetValues<Row>(1)[i],
                                                         labels[2]->GetValues<std::int64_t>(1)[i]);
        friends.groups.ids[row - begin] = group.id;
        friends.groups.sizes[row - begin] = group.size;
        friends.leads[row - begin] = static_cast<std::uint8_t>(group.root == row);
        ++i;
      }
    }
    return friends;
  }

  RowRanges parts;
  GroupTally tally;

 private:
  void search(const ZoneRows& zone) {
    const Groups found = friends_among(zone.rows, problem_, tuning_).groups;
    const Stage stage("deal");
    const auto is_foreign = [&](std::size_t row) { return zone.places[row] == ZoneRows::foreign; };
    std::vector<ZoneGroups::Link> links;
    for (std::size_t row = 0; row < zone.numbers.size(); ++row) {
      if (zone.places[row] != ZoneRows::inner && found.ids[row] != 0)
        links.push_back({.item = row, .table = 0, .row = zone.numbers[row]});
    }
    ZoneGroups::Labels labels = groups_->add(found, zone.numbers, links, is_foreign);
    const Dealt dealt(zone.numbers.size(), parts.count(), [&](std::size_t row) {
      return found.ids[row] == 0 || is_foreign(row) ? Dealt::Bins()
                                                    : parts.bin_of(zone.numbers[row]);
    });
    const std::vector<Column> columns{zone.rows.table->column_data(0),
                                      to_column(std::move(labels.roots)),
                                      to_column(std::move(labels.sizes))};
    put_in_bins(*shelf_, dealt, {{.columns = columns, .picks = dealt.picks}}, 0);
  }

  MatchProblem problem_;
  MatchTuning tuning_;
  std::optional<Shelf> shelf_;
  std::optional<ZoneGroups> groups_;
};

}  // namespace

GroupTally group_in_zones(MatchInput& input, const GroupOutput& columns,
                          const MatchProblem& problem, const MatchTuning& tuning,
                          TableOutput* output, LongRun& run) {
  {
    const Stage stage("read");
    input.store(run);
  }
  ZonedFriends found(input, problem, tuning, run);
  input.report(found.tally.gaps, found.tally.rows);
  const auto view_of = [&](std::size_t part, std::size_t begin, std::size_t end) {
    return columns.view(input.read(input.wanted(), begin, end), found.friends_in(part, begin, end),
                        one_thread);
  };
  TableInParts table;
  table.none = view_of(SIZE_MAX, 0, 0);
  table.add(found.parts);
  table.make = [&](std::size_t part) {
    return view_of(part, found.parts.begin(part), found.parts.end(part));
  };
  write_parts(table, output, run);
  return found.tally;
}

}  // namespace skytune
