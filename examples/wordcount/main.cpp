#include "cli/command.h"
#include "core/input_file.h"
#include "core/knob_table.h"
#include "core/output_file.h"
#include "core/stages.h"
#include "core/units.h"
#include "count.h"

namespace wordcount {
namespace {

const skytune::KnobTable<Tuning> knob_table([](skytune::KnobTable<Tuning>& knobs) {
  knobs.choice(
      "reduce", &Tuning::reduce, "How the workers' tables become one",
      {{"single", Reduce::single}, {"tree", Reduce::tree}, {"partitioned", Reduce::partitioned}});
  knobs.execution();
});

std::string read_all(const std::vector<std::filesystem::path>& files) {
  const skytune::Stage stage("read");
  std::string text;
  for (const auto& file : files) text.append(skytune::InputFile(file).text()).push_back('\n');
  return text;
}

class Count : public skytune::Workload {
 public:
  std::string name() const override { return "count"; }
  std::string summary() const override { return "Count the words in text files"; }
  const skytune::KnobSpace& knobs() const override { return knob_table; }

  std::vector<skytune::Option> options() const override {
    return {{.name = "least",
             .value_name = "N",
             .help = "Leave out words seen fewer times than this",
             .default_value = "1",
             .check = skytune::parse_count}};
  }

  void run(const skytune::Arguments& arguments, const skytune::KnobValues& knobs,
           const std::filesystem::path& answer) const override {
    const Problem problem{.least_count = arguments.parse("least", skytune::parse_count)};
    skytune::replace_file(
        answer, count_words(read_all(arguments.input_files()), problem, knob_table.tuning(knobs)));
  }
};

}  // namespace
}  // namespace wordcount

int main(int count, char** arguments) {
  const wordcount::Count workload;
  const skytune::Program program{.name = "wordcount",
                                 .version = "1.0",
                                 .summary = "A map-reduce word count that tunes itself.",
                                 .workloads = {&workload}};
  return skytune::run_program(count, arguments, program, {skytune::workload_command(workload)});
}
