#pragma once

// What the fuzzer, and the tests that replay its findings, do with arbitrary bytes.

#include <sys/mman.h>

#include <stdexcept>
#include <string>
#include <string_view>

#include "io/compare.h"
#include "io/formats.h"

namespace skytune::test {

/// Returns whether the bytes are a table. Anything but an Error is a fault: a table that is not
/// valid, one that depends on the knobs, or a crash in reading or writing it.
inline bool exercise(std::string_view bytes) {
  const Descriptor file(memfd_create("table", 0));
  if (write(file.get(), bytes.data(), bytes.size()) != std::ssize(bytes))
    throw std::logic_error("cannot make a file in memory");
  const auto read = [&](const IoTuning& tuning) -> Table {
    try {
      const auto source = open_tables({fmt::format("/dev/fd/{}", file.get())});
      return read_whole(*source, all_columns(*source), tuning);
    } catch (const Error&) {
      return nullptr;
    }
  };
  const IoTuning usual{{.runtime = Runtime::serial}};
  IoTuning plain{{.runtime = Runtime::serial, .block_rows = 3}};
  plain.byte_swap = ByteSwap::scalar;
  plain.base64 = Base64::bytewise;
  const Table table = read(usual);
  if (!table) return false;
  if (const arrow::Status status = table->Validate(); !status.ok())
    throw std::logic_error(status.message());
  const Table again = read(plain);
  if (!again) throw std::logic_error("it is a table only with some knobs");
  if (const auto difference = table_difference(*table, *again)) throw std::logic_error(*difference);

  const std::vector<std::string> formats{"fits", "votable", "votable-tabledata", "ecsv", "csv"};
  try {
    TableOutput({.path = "/dev/null", .format = formats[bytes.size() % formats.size()]})
        .write(TableView::of(table), usual);
  } catch (const Error&) {
    // The format cannot hold this table.
    return true;
  }
  return true;
}

}  // namespace skytune::test
