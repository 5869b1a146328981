#pragma once

// Parquet and Arrow IPC, which Arrow's own libraries read and write.

#include <memory>

#include "io/input.h"
#include "io/sink.h"
#include "io/source.h"

namespace skytune {

std::unique_ptr<TableSource> open_parquet(const SharedFile& file);
/// The file format (Feather 2) or the stream format.
std::unique_ptr<TableSource> open_ipc(SharedFile file);

class ResumablePass;

/// What write_parquet() holds in memory.
std::size_t parquet_writer_bytes(std::size_t columns);
/// Each returns the number of rows. With a `pass`, which lies under `source`, it can be resumed.
std::size_t write_parquet(TableSource& source, Sink& sink, const IoTuning& tuning,
                          ResumablePass* pass);
std::size_t write_ipc(TableSource& source, Sink& sink, const IoTuning& tuning, bool as_stream);

}  // namespace skytune
