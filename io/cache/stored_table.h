#pragma once

// Batches on shelves, read as tables. These sources know their rows, and can be sliced.

#include <memory>

#include "io/cache/shelf.h"
#include "io/checkpoint/resumable_pass.h"

namespace skytune {

/// The batches end to end. The shelf must outlive it.
std::unique_ptr<TableSource> table_on(Shelf& shelf, std::span<const Shelf::Entry> entries);

/// Reads `source` once, and keeps the columns of `bands`, which alone can then be read. A band is
/// read without the others. With `pass`, which lies under `source`, they are kept in its
/// checkpoint. The whole team must call it.
std::unique_ptr<TableSource> stored_copy(TableSource& source, const std::vector<Columns>& bands,
                                         ChunkCache& cache, ResumablePass* pass,
                                         const IoTuning& tuning);

}  // namespace skytune
