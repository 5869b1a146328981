#include "jobs/zones/parts.h"

#include "core/stages.h"
#include "io/cache/shelf.h"

namespace skytune {
namespace {

class Parts : public TableSource {
 public:
  using Read = std::function<Table(std::size_t part, const Columns&)>;

  Parts(Schema schema, std::size_t count, Read read)
      : schema_(std::move(schema)), count_(count), read_(std::move(read)) {}

  std::string name(std::size_t /*file*/) const override { return ""; }
  std::string format() const override { return "table in parts"; }
  Schema schema() const override { return schema_; }

  Cursor start(const Columns& columns, const IoTuning& /*tuning*/) override {
    return cursor_over_rows(count_, 1, [this, columns](std::size_t part, std::size_t, Workspace&) {
      return read_(part, columns);
    });
  }

 private:
  Schema schema_;
  std::size_t count_;
  Read read_;
};

}  // namespace

RowRanges output_ranges(const Catalogue& catalogue, LongRun& run) {
  const double weight = catalogue.row_bytes(catalogue.wanted()) + 32;
  return {catalogue.shares(),
          run.block_bytes(weight * static_cast<double>(catalogue.shares().back())),
          run.most_partition_rows(), weight};
}

void TableInParts::add(const RowRanges& ranges) {
  for (std::size_t range = 0; range < ranges.count(); ++range) {
    makers.push_back(ranges.member_for(range));
    layout += fmt::format("{} ", ranges.end(range));
  }
}

void write_parts(const TableInParts& table, TableOutput* output, LongRun& run) {
  const Stage stage("write");
  const std::unique_ptr<TableSource> none = stream_of(table.none);
  Shelf ready(run.cache(), none->schema());
  if (!run.team().leads()) {
    parallel_for(run.execution().with_blocks_of(1), table.makers.size(), [&](const Block& block) {
      if (table.makers[block.index] == run.team().member())
        ready.put(block.index, 0, gather_whole(table.make(block.index), all_columns(*none)));
    });
  }
  ready.serve_leader(run.team(), [&](const Shelf::Fetch& fetch) {
    const auto read = [&](std::size_t part, const Columns& columns) {
      return table.makers[part] == 0
                 ? gather_whole(table.make(part), columns)
                 : unwrap(fetch(table.makers[part], part)->SelectColumns(columns));
    };
    run.write(*output, std::make_unique<Parts>(none->schema(), table.makers.size(), read),
              table.layout);
  });
}

}  // namespace skytune
