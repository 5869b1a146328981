#include "python/native/tables.h"

#include <arrow/c/bridge.h>

#include "io/lent_table.h"
#include "jobs/convert/job.h"
#include "jobs/group/job.h"
#include "jobs/match/job.h"
#include "jobs/plot/job.h"
#include "jobs/skymap/job.h"
#include "jobs/stats/job.h"

namespace skytune::python {
namespace {

const TableJob& job_named(std::string_view name) {
  Choices<const TableJob*> jobs;
  for (const TableJob* job :
       {&match_job(), &group_job(), &skymap_job(), &stats_job(), &convert_job()})
    jobs.emplace_back(job->name(), job);
  return *choose("job", name, jobs);
}

void run(Call& call, const TableJob& job, const Inputs& inputs, const Options& options,
         const Destination& destination) {
  const Loans loans = lend(inputs);
  const Arguments arguments = arguments_for(job, inputs.names, options);
  job.write(arguments, call.knobs_for(job, arguments), destination);
}

void export_table(const Table& table, ArrowArrayStream* stream) {
  require(arrow::ExportRecordBatchReader(unwrap(arrow::RecordBatchReader::Make({table})), stream));
}

}  // namespace

Loans lend(const Inputs& inputs) {
  Loans loans;
  for (const auto& [name, stream] : inputs.lent)
    loans.push_back(
        std::make_unique<LentTable>(name, *unwrap(arrow::ImportRecordBatchReader(stream))));
  return loans;
}

const Workload& workload_named(std::string_view name) {
  return name == plot_job().name() ? plot_job() : job_named(name);
}

void run_job(Call& call, const std::string& name, const Inputs& inputs, const Options& options,
             ArrowArrayStream* answer) {
  if (options.contains("checkpoint"))
    throw Error("--checkpoint is for an answer that goes to a file, as that of write() does");
  run(call, job_named(name), inputs, options, {.receive = [&](const Table& table) {
        export_table(table, answer);
        call.mark_answered();
      }});
}

void write_table(Call& call, const Inputs& inputs, const Options& options, const std::string& path,
                 bool overwrite) {
  const auto format = options.find("format");
  run(call, convert_job(), inputs, options,
      {.path = path,
       .format = format == options.end() ? "" : format->second,
       .overwrite = overwrite});
}

void load_table(const Inputs& inputs, ArrowArrayStream* answer) {
  const Loans loans = lend(inputs);
  export_table(read_table(inputs.names.at(0), {}), answer);
}

}  // namespace skytune::python
