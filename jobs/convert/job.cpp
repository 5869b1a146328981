#include "jobs/convert/job.h"

#include <algorithm>

#include "core/difference.h"
#include "core/knob_table.h"
#include "core/progress.h"
#include "core/stages.h"
#include "core/text.h"
#include "io/adapters.h"
#include "io/compare.h"
#include "jobs/convert/sky_columns.h"
#include "jobs/filter/where.h"
#include "jobs/long_run.h"

namespace skytune {
namespace {

namespace fs = std::filesystem;

using Tuning = WithLongTuning<IoTuning>;

const KnobTable<Tuning>& convert_knobs() {
  static const KnobTable<Tuning> table([](KnobTable<Tuning>& knobs) {
    knobs.choice("fits_access", &IoTuning::fits_access, "How a FITS file's rows are fetched",
                 {{"cfitsio", FitsAccess::cfitsio},
                  {"pread", FitsAccess::pread},
                  {"mmap", FitsAccess::mmap}});
    knobs.choice("byte_swap", &IoTuning::byte_swap,
                 "How big-endian rows are swapped and transposed",
                 {{"scalar", ByteSwap::scalar}, {"simd", ByteSwap::simd}});
    knobs.choice("base64", &IoTuning::base64, "How a VOTable's base64 is decoded and encoded",
                 {{"bytewise", Base64::bytewise}, {"simd", Base64::simd}});
    knobs.choice(
        "writing", &IoTuning::writing, "How rows reach the output",
        {{"row", Writing::row}, {"buffered", Writing::buffered}, {"parallel", Writing::parallel}});
    knobs
        .integer("buffer_bytes", &IoTuning::buffer_bytes, "Bytes in each buffered write",
                 {1, std::size_t{1} << 27}, {4096, 65536, 1048576})
        .active_when("writing is buffered",
                     [](const Tuning& tuning) { return tuning.writing == Writing::buffered; });
    knobs.choice("layout", &IoTuning::layout, "How a batch is held between reading and writing",
                 {{"boxed-rows", TableLayout::boxed_rows}, {"columns", TableLayout::columns}});
    knobs.choice("pipeline", &IoTuning::pipeline,
                 "How threads share reading, transforming and writing",
                 {{"sequential", Pipeline::sequential},
                  {"staged", Pipeline::staged},
                  {"fused", Pipeline::fused}});
    const auto staged = [&](const std::string& name, std::size_t IoTuning::* member,
                            const std::string& help, std::size_t least,
                            const std::vector<std::size_t>& worth_sweeping) {
      knobs.integer(name, member, help, {least, 4096}, worth_sweeping)
          .active_when("pipeline is staged",
                       [](const Tuning& tuning) { return tuning.pipeline == Pipeline::staged; });
    };
    staged("channel_capacity", &IoTuning::channel_capacity,
           "Batches that may wait between two stages", 0, {0, 2, 8});
    staged("read_workers", &IoTuning::read_workers, "Threads that read", 1,
           doubling_thread_counts());
    staged("transform_workers", &IoTuning::transform_workers, "Threads that transform", 1,
           doubling_thread_counts());
    staged("write_workers", &IoTuning::write_workers, "Threads that write, up to `threads`", 1,
           doubling_thread_counts());
    knobs.execution();
    declare_checkpoint_knob(knobs);
  });
  return table;
}

Columns choose_columns(const TableSource& source, const Arguments& arguments) {
  const auto named_by = [&](const std::string& option) {
    return at_place(source.name(0),
                    [&] { return find_columns(*source.schema(), arguments.options.at(option)); });
  };
  Columns columns =
      arguments.options.at("columns").empty() ? all_columns(source) : named_by("columns");
  if (!arguments.options.at("exclude").empty()) {
    for (const int column : named_by("exclude")) std::erase(columns, column);
  }
  if (columns.empty()) throw Error("exclude: no column is left");
  return columns;
}

Choices<std::string> parse_renames(const std::string& list) {
  Choices<std::string> names;
  for (const std::string& item : split_list(list)) {
    const std::vector<std::string> sides = split(item, '=');
    if (sides.size() != 2 || sides[0].empty() || sides[1].empty())
      throw Error("'{}' is not OLD=NEW", item);
    names.emplace_back(sides[0], sides[1]);
  }
  return names;
}

class ConvertJob : public TableJob {
 public:
  std::string name() const override { return "convert"; }
  std::string summary() const override {
    return "Write tables in another format, or some of their rows and columns";
  }
  std::string inputs_help() const override { return many_inputs_help; }
  std::string example() const override {
    return "skytune convert gaia.vot.gz --columns source_id,ra,dec -o gaia.parquet";
  }
  const KnobSpace& knobs() const override { return convert_knobs(); }

  std::vector<Option> options() const override {
    std::vector<Option> list{
        {.name = "columns", .value_name = "A,B", .help = "The columns to write, in this order"},
        {.name = "exclude", .value_name = "A,B", .help = "Columns to leave out"},
        {.name = "rename",
         .value_name = "OLD=NEW",
         .help = "Renames a column, after all else",
         .repeats = true,
         .check = parse_renames},
        format_option()};
    std::ranges::move(sky_column_options(), std::back_inserter(list));
    std::ranges::move(where_options(), std::back_inserter(list));
    list.push_back(skip_bad_option());
    std::ranges::move(long_run_options(), std::back_inserter(list));
    return list;
  }

  void write(const Arguments& arguments, const KnobValues& knobs,
             const Destination& destination) const override {
    Tuning tuning = convert_knobs().tuning(knobs);
    LongRun run(name(), arguments, destination, tuning, tuning);
    if (run.is_finished()) return;
    TableOutput output(run.destination());
    std::optional<Stage> stage(std::in_place, "open");
    std::unique_ptr<TableSource> source = open_tables(arguments.inputs, bad_files_in(arguments));
    ResumablePass* const pass = run.track(source, "output");
    source = filtered(with_sky_columns(std::move(source), arguments), arguments);
    const Columns columns = choose_columns(*source, arguments);
    source = select_columns(std::move(source), columns);
    source = at_place("rename", [&] {
      return rename_columns(std::move(source), parse_renames(arguments.options.at("rename")));
    });
    if (tuning.layout == TableLayout::boxed_rows) source = through_boxed_rows(std::move(source));

    run.allow_for_formats(source->held_bytes(columns.size()) +
                          held_bytes(destination, columns.size()));

    // Outside a Stage, a scan reports its own three.
    stage.reset();
    progress::label("convert");
    output.write(*source, tuning, pass);
    output.commit();
  }

  std::optional<std::string> difference(const fs::path& expected,
                                        const fs::path& actual) const override {
    if (!byte_difference(expected, actual)) return std::nullopt;
    return file_table_difference(expected, actual, {});
  }

  std::string describe(const fs::path& answer) const override {
    return counted(count_rows(*open_tables({answer}), {{.runtime = Runtime::serial}}), "row");
  }
};

}  // namespace

const TableJob& convert_job() {
  static const ConvertJob job;
  return job;
}

}  // namespace skytune
