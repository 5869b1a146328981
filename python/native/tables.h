#pragma once

// The jobs of the command line, on tables that cross as Arrow C streams.

#include <arrow/c/abi.h>

#include <memory>

#include "python/native/call.h"

namespace skytune::python {

/// A job's inputs: the names of files, and of the tables in `lent`.
struct Inputs {
  std::vector<std::string> names;
  std::map<std::string, ArrowArrayStream*> lent;
};

using Loans = std::vector<std::unique_ptr<LentInput>>;

/// Consumes the streams. This thread's jobs find their tables for as long as the loans live.
Loans lend(const Inputs& inputs);

const Workload& workload_named(std::string_view name);

/// Runs a job whose answer is a table, and exports that to `answer`.
void run_job(Call& call, const std::string& name, const Inputs& inputs, const Options& options,
             ArrowArrayStream* answer);

/// The job `convert`, to a file.
void write_table(Call& call, const Inputs& inputs, const Options& options, const std::string& path,
                 bool overwrite);

/// Exports the table as the jobs see it: whole, and in their types.
void load_table(const Inputs& inputs, ArrowArrayStream* answer);

}  // namespace skytune::python
