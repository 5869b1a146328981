#include "harness/history/series.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "harness/history/steps.h"
#include "harness/json.h"
#include "harness/search/statistics.h"

namespace skytune {
namespace {

constexpr double least_step = 0.025;
constexpr std::size_t most_commits = 20'000;

std::vector<HistoryPoint> one_for_each_commit(const std::vector<const HistoryPoint*>& points) {
  std::map<std::string, std::size_t> places;
  std::vector<HistoryPoint> merged;
  std::vector<std::vector<double>> values;
  for (const HistoryPoint* point : points) {
    const std::size_t place = places.emplace(point->commit.id, places.size()).first->second;
    merged.resize(places.size());
    values.resize(places.size());
    values[place].push_back(point->value);
    merged[place] = *point;
  }
  for (std::size_t i = 0; i < merged.size(); ++i) merged[i].value = median(values[i]);
  merged.erase(merged.begin(),
               merged.end() - static_cast<std::ptrdiff_t>(std::min(merged.size(), most_commits)));
  return merged;
}

std::vector<Step> steps_in(const std::vector<HistoryPoint>& points) {
  std::map<std::size_t, Step> steps;
  std::vector<double> values;
  std::ranges::transform(points, std::back_inserter(values), &HistoryPoint::value);
  std::vector<std::size_t> edges = find_steps(values, least_step);
  edges.insert(edges.begin(), 0);
  edges.push_back(values.size());
  const auto level = [&](std::size_t number) {
    return median({values.begin() + static_cast<std::ptrdiff_t>(edges[number]),
                   values.begin() + static_cast<std::ptrdiff_t>(edges[number + 1])});
  };
  for (std::size_t i = 1; i + 1 < edges.size(); ++i) {
    const HistoryPoint& first = points[edges[i]];
    Step step{.from = points[edges[i] - 1].commit.id,
              .to = first.commit.id,
              .place = edges[i],
              .ratio = level(i) / level(i - 1)};
    if (first.base_commit == step.from && first.change == Change::none &&
        (step.ratio > first.ratio.high || step.ratio < first.ratio.low))
      step.evidence = Step::Evidence::machine;
    steps[step.place] = step;
  }

  // Against a fixed base, such as the last release, only the first commit to differ is a step.
  std::map<std::string, Change> last_against;
  for (std::size_t place = 0; place < points.size(); ++place) {
    const HistoryPoint& point = points[place];
    if (point.base_commit.empty() || point.change == Change::unknown) continue;
    const auto earlier = last_against.find(point.base_commit);
    const bool follows_same_base =
        earlier != last_against.end() && points[place - 1].base_commit == point.base_commit;
    const bool is_news = point.change != Change::none &&
                         (earlier == last_against.end() || earlier->second != point.change);
    last_against[point.base_commit] = point.change;
    if (!is_news) continue;
    steps[place] = {
        .from = follows_same_base ? points[place - 1].commit.id : point.base_commit,
        .to = point.commit.id,
        .place = place,
        .ratio = point.ratio.value / (follows_same_base ? points[place - 1].ratio.value : 1),
        .evidence = Step::Evidence::paired,
        .accepted = point.accepted};
  }
  std::vector<Step> ordered;
  ordered.reserve(steps.size());
  for (const auto& entry : steps) ordered.push_back(entry.second);
  return ordered;
}

std::string short_id(const std::string& id) {
  return id.size() >= 40 && id.find_first_not_of("0123456789abcdef") == std::string::npos
             ? id.substr(0, 10)
             : id;
}

}  // namespace

std::string Step::range() const { return short_id(from) + ".." + short_id(to); }

std::string Step::evidence_in_words() const {
  if (evidence == Evidence::machine) return "the machine changed, not the code";
  if (evidence == Evidence::levels) return "a new level in the series";
  return accepted ? "measured side by side, and accepted" : "measured side by side";
}

std::vector<Series> series_of(const std::vector<HistoryPoint>& points) {
  std::map<std::tuple<std::string, std::string, std::string>, std::vector<const HistoryPoint*>>
      groups;
  for (const HistoryPoint& point : points) {
    if (!point.commit.dirty && point.value > 0)
      groups[{point.machine, point.name, point.metric}].push_back(&point);
  }
  std::vector<Series> all;
  for (const auto& [key, group] : groups) {
    Series& series = all.emplace_back(std::get<0>(key), std::get<1>(key), std::get<2>(key),
                                      one_for_each_commit(group));
    series.steps = steps_in(series.points);
  }
  return all;
}

std::string history_json(const std::string& file, const std::vector<Series>& all) {
  Json document{{"format", 1}, {"kind", "history"}, {"file", file}, {"series", Json::array()}};
  for (const Series& series : all) {
    Json entry{{"machine", series.machine},
               {"name", series.name},
               {"metric", series.metric},
               {"steps", Json::array()}};
    for (const HistoryPoint& point : series.points)
      entry["points"].push_back(
          {{"commit", point.commit.id}, {"time", point.commit.time}, {"value", point.value}});
    for (const Step& step : series.steps) {
      entry["steps"].push_back({{"from", step.from},
                                {"to", step.to},
                                {"range", step.range()},
                                {"place", step.place},
                                {"ratio", step.ratio},
                                {"in_code", step.evidence != Step::Evidence::machine},
                                {"evidence", step.evidence_in_words()}});
    }
    document["series"].push_back(entry);
  }
  return to_text(document) + "\n";
}

}  // namespace skytune
