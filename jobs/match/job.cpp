#include "jobs/match/job.h"

#include <cmath>

#include "core/difference.h"
#include "core/input_file.h"
#include "core/progress.h"
#include "core/stages.h"
#include "core/text.h"
#include "core/units.h"
#include "io/compare.h"
#include "jobs/match/join.h"
#include "jobs/positions/catalogue.h"
#include "kernels/match/knobs.h"

namespace skytune {
namespace {

namespace fs = std::filesystem;

const Choices<Find> find_modes{{"best", Find::best},
                               {"best1", Find::best1},
                               {"best2", Find::best2},
                               {"mutual", Find::mutual},
                               {"all", Find::all}};

Find parse_find(const std::string& text) { return choose("mode", text, find_modes); }

void check_join(const std::string& text) {
  if (lower_case(text) != "1and2")
    throw Error("'{}' is not available; the only join is 1and2", text);
}

MatchProblem parse_problem(const Arguments& arguments) {
  if (arguments.inputs.size() != 2) {
    throw Error("match takes two tables, and was given {}", arguments.inputs.size());
  }
  arguments.parse("join", check_join);
  return {.radius = arguments.parse("radius", parse_angle),
          .find = arguments.parse("find", parse_find)};
}

CatalogueRequest parse_request(const Arguments& arguments, std::size_t number) {
  const std::string suffix = std::to_string(number);
  CatalogueRequest request{.input = arguments.inputs[number - 1],
                           .ra = arguments.options.at("ra" + suffix),
                           .dec = arguments.options.at("dec" + suffix),
                           .option_suffix = suffix};
  if (!arguments.options.at("frame" + suffix).empty()) {
    request.frame = arguments.parse("frame" + suffix, Frame::named);
  }
  return request;
}

void report_invalid(const Catalogue& catalogue, std::size_t invalid_rows) {
  if (invalid_rows == 0) return;
  if (invalid_rows == catalogue.rows()) {
    throw Error(
        "{}, and none is valid: each is null or has a declination outside -90 to 90. "
        "Are the columns swapped, or in another unit?",
        catalogue.summary());
  }
  notice(fmt::format("{}: {} without a valid position, which cannot match", catalogue.name(),
                     counted(invalid_rows, "row")));
}

class MatchJob : public TableJob {
 public:
  std::string name() const override { return "match"; }
  std::string summary() const override {
    return "Crossmatch two catalogues by position on the sky";
  }
  std::string inputs_help() const override {
    return "The two tables; FILE#2 or FILE#NAME picks one of a file's tables";
  }
  std::string example() const override {
    return "skytune match gaia.fits 2mass.fits --radius 1arcsec -o matched.fits";
  }
  const KnobSpace& knobs() const override { return match_knobs(); }

  std::vector<Option> options() const override {
    std::vector<Option> list{
        {.name = "radius",
         .value_name = "ANGLE",
         .help = "Largest separation: 1arcsec, 200mas, 0.5deg; a bare number is arcseconds",
         .required = true,
         .check = parse_angle},
        {.name = "find",
         .value_name = "MODE",
         .help = "Which pairs to keep: " + join(names_of(find_modes), ", "),
         .default_value = "best",
         .check = parse_find},
        {.name = "join",
         .value_name = "JOIN",
         .help = "Which rows to write: 1and2, the matched pairs",
         .default_value = "1and2",
         .check = check_join}};
    for (const std::string number : {"1", "2"}) {
      list.push_back(
          {.name = "ra" + number,
           .value_name = "COLUMN[:UNIT]",
           .help = "Right ascension in table " + number + "; by default found by UCD or name"});
      list.push_back({.name = "dec" + number,
                      .value_name = "COLUMN[:UNIT]",
                      .help = "Declination in table " + number});
      list.push_back({.name = "frame" + number,
                      .value_name = "FRAME",
                      .help = "Overrides the frame of table " + number +
                              ": icrs, fk5, fk4, galactic, ecliptic",
                      .check = Frame::named});
    }
    return list;
  }

  void write(const Arguments& arguments, const KnobValues& knobs,
             const Destination& destination) const override {
    const MatchProblem problem = parse_problem(arguments);
    const MatchTuning tuning = match_knobs().tuning(knobs);
    const std::array requests{parse_request(arguments, 1), parse_request(arguments, 2)};
    for (const fs::path& file : arguments.input_files()) const InputFile opens(file);
    TableOutput output(destination);

    std::optional<Stage> stage(std::in_place, "read");
    Catalogue first(requests[0], tuning);
    Catalogue second(requests[1], tuning);
    const std::string summaries = first.summary() + "\n" + second.summary();
    if (first.frame() != second.frame()) {
      first.convert_to_icrs(tuning);
      second.convert_to_icrs(tuning);
    }
    stage.reset();

    Matches matches = crossmatch(first.positions(), second.positions(), problem, tuning);
    report_invalid(first, matches.invalid_rows1);
    report_invalid(second, matches.invalid_rows2);

    stage.emplace("write");
    const TableView joined =
        join_matches(first.table(), second.table(), std::move(matches), problem.find, tuning);
    output.write(joined, tuning);
    output.commit();
    notice(fmt::format("{}\n{} within {:g} arcsec (--find {})", summaries,
                       counted(joined.rows, "pair"), problem.radius * 3600,
                       name_of(problem.find, find_modes)));
  }

  std::optional<std::string> difference(const fs::path& expected,
                                        const fs::path& actual) const override {
    if (!byte_difference(expected, actual)) return std::nullopt;
    return file_table_difference(expected, actual,
                                 {.relative = separation_tolerance, .column = separation_column});
  }

  std::string problem_class(const Arguments& arguments) const override {
    // From about an arcminute, measuring pairs outweighs finding them.
    const bool wide = parse_problem(arguments).radius >= 1.0 / 60;
    return Workload::problem_class(arguments) + (wide ? ", wide radius" : "");
  }

  std::string describe(const fs::path& answer) const override {
    const Table table = read_table(answer, {.runtime = Runtime::serial});
    return counted(static_cast<std::uint64_t>(table->num_rows()), "pair");
  }
};

}  // namespace

const TableJob& match_job() {
  static const MatchJob job;
  return job;
}

}  // namespace skytune
