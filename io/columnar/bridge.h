#pragma once

// Between Arrow's files and ours.

#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>

#include "io/input.h"
#include "io/sink.h"
#include "io/source.h"

namespace skytune::columnar {

std::shared_ptr<arrow::io::RandomAccessFile> as_arrow_file(const InputFile& file);
/// It tells its place as if `*origin` bytes, which may change, came before it.
std::shared_ptr<arrow::io::OutputStream> as_arrow_stream(Sink& sink,
                                                         const std::size_t* origin = nullptr);

/// Arrow's usual pool is quicker, but wastes a third more on the many buffers of a wide table.
inline arrow::MemoryPool* pool_for(const arrow::Schema& schema) {
  return schema.num_fields() > 32 ? arrow::system_memory_pool() : arrow::default_memory_pool();
}

using Batches = std::shared_ptr<arrow::RecordBatchReader>;
/// Reads all the batches now, into a temporary file, and returns a reader of that. A failure to
/// write it is a RowError.
Batches set_aside(arrow::RecordBatchReader& batches);

/// Makes Arrow's own pool obey `threads`, and tells whether there is a point in using it.
bool use_arrow_threads(const IoTuning& tuning);

/// With our types for text and arrays, no dictionaries, and the metadata that astropy or a
/// VOParquet header adds. `name` is for notices.
Schema schema_to_read(const arrow::Schema& stored, const std::string& name);
/// With the types for text and arrays that other readers expect, and astropy's metadata.
Schema schema_to_write(const arrow::Schema& schema);

/// `columns` of `stored`, in the types of `wanted`.
Table converted(const Table& stored, const Columns& columns, const Schema& wanted);
/// A batch for a file of `schema`. Text that is not UTF-8 is a RowError.
Table batch_to_write(const Table& table, const Schema& schema);

/// Arrow's readers give columns in the file's order. `stored` is that selection, and `places` is
/// where in it each of the columns asked for is.
struct Projection {
  explicit Projection(const Columns& columns);
  Columns stored;
  Columns places;
};

/// Calls `action`, and turns the exceptions of Arrow and Parquet into Errors.
template <class Action>
decltype(auto) reading(const Action& action) {
  try {
    return action();
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const RowError&) {
    throw;
  } catch (const std::exception& error) {
    const std::string_view cause = error.what();
    throw RowError(0, "", "truncated or damaged: {}", cause.substr(0, cause.find('\n')));
  }
}

}  // namespace skytune::columnar
