#include "io/cache/stored_table.h"

#include "io/share.h"

namespace skytune {
namespace {

/// Some columns of a table. Every band of it has batches of the same rows.
struct Band {
  std::shared_ptr<Shelf> shelf;
  std::span<const Shelf::Entry> entries;
  Columns columns;
};

/// The same numbers, moved to where read_whole() wants them, so that their batch can be let go.
Column moved_to(char* home, const Column& numbers) {
  const int width = numbers->type->byte_width();
  std::copy_n(numbers->GetValues<char>(1, numbers->offset * width), numbers->length * width, home);
  if (numbers->GetNullCount() != 0) return numbers;
  return arrow::ArrayData::Make(numbers->type, numbers->length,
                                {nullptr, arrow::Buffer::Wrap(home, numbers->length * width)}, 0);
}

class StoredTable : public TableSource {
 public:
  struct Contents {
    Schema schema;
    std::vector<Band> bands;
    /// The first row of each batch, and then the count of rows.
    std::vector<std::size_t> starts{0};
  };

  static std::unique_ptr<TableSource> of(Schema schema, std::vector<Band> bands) {
    const auto contents = std::make_shared<Contents>(std::move(schema), std::move(bands));
    for (const Shelf::Entry& entry : contents->bands.front().entries)
      contents->starts.push_back(contents->starts.back() + entry.rows);
    return std::make_unique<StoredTable>(contents, 0, contents->starts.back());
  }

  StoredTable(std::shared_ptr<const Contents> contents, std::size_t begin, std::size_t end)
      : contents_(std::move(contents)), begin_(begin), end_(end) {}

  std::string name(std::size_t /*file*/) const override { return ""; }
  std::string format() const override { return "stored table"; }
  Schema schema() const override { return contents_->schema; }
  std::optional<std::size_t> rows() const override { return end_ - begin_; }

  std::unique_ptr<TableSource> slice(std::size_t begin, std::size_t end) const override {
    return std::make_unique<StoredTable>(contents_, begin_ + begin, begin_ + end);
  }

  Cursor start(const Columns& columns, const IoTuning& /*tuning*/) override {
    const auto pass = std::make_shared<const Pass>(columns, select_fields(schema(), columns));
    return [this, pass, row = begin_](Workspace& workspace) mutable -> std::optional<Piece> {
      if (row == end_) return std::nullopt;
      const auto next = std::ranges::upper_bound(contents_->starts, row);
      const auto batch = static_cast<std::size_t>(next - contents_->starts.begin()) - 1;
      const std::size_t first = std::exchange(row, std::min(*next, end_));
      return Piece{
          .decode = [this, pass, batch, first, end = row,
                     &workspace] { return read(*pass, batch, first, end, workspace.homes); },
          .progress = static_cast<double>(row - begin_) / static_cast<double>(end_ - begin_)};
    };
  }

 private:
  struct Pass {
    Columns columns;
    Schema wanted;
  };

  Table read(const Pass& pass, std::size_t batch, std::size_t begin, std::size_t end,
             std::span<char* const> homes) const {
    std::vector<Column> cells(pass.columns.size());
    for (const Band& band : contents_->bands) {
      Table stored;
      for (std::size_t i = 0; i < cells.size(); ++i) {
        const int place = place_in(band.columns, pass.columns[i]);
        if (std::cmp_equal(place, band.columns.size())) continue;
        if (!stored) stored = band.shelf->get(band.entries[batch]);
        cells[i] = stored->column_data(place)->Slice(
            static_cast<std::int64_t>(begin - contents_->starts[batch]),
            static_cast<std::int64_t>(end - begin));
        if (homes.empty() || homes[i] == nullptr) continue;
        const auto width = static_cast<std::size_t>(cells[i]->type->byte_width());
        cells[i] = moved_to(homes[i] + (begin - begin_) * width, cells[i]);
      }
    }
    return make_table(pass.wanted, end - begin, std::move(cells));
  }

  std::shared_ptr<const Contents> contents_;
  std::size_t begin_;
  std::size_t end_;
};

/// Scans `columns`, which are those of the bands end to end, onto their shelves.
void shelve(TableSource& source, const Columns& columns, const std::vector<Band>& bands,
            const IoTuning& tuning) {
  const std::size_t earlier = bands.front().shelf->size();
  scan(source, columns, tuning, [&](const Batch& batch) {
    auto next = batch.table->column_data().begin();
    for (const Band& band : bands) {
      const auto first = std::exchange(next, next + std::ssize(band.columns));
      band.shelf->put(earlier + batch.index, 0,
                      make_table(band.shelf->schema(), rows_of(batch.table), {first, next}));
    }
  });
}

}  // namespace

std::unique_ptr<TableSource> table_on(Shelf& shelf, std::span<const Shelf::Entry> entries) {
  Band band{.shelf = {std::shared_ptr<Shelf>(), &shelf}, .entries = entries};
  for (int column = 0; column < shelf.schema()->num_fields(); ++column)
    band.columns.push_back(column);
  return StoredTable::of(shelf.schema(), {band});
}

std::unique_ptr<TableSource> stored_copy(TableSource& source, const std::vector<Columns>& bands,
                                         ChunkCache& cache, ResumablePass* pass,
                                         const IoTuning& tuning) {
  Columns columns;
  for (const Columns& band : bands) columns.insert(columns.end(), band.begin(), band.end());
  std::vector<Band> kept;
  with_agreed_types(source, columns, tuning, [&] {
    kept.clear();
    std::vector<Journalled*> shelves;
    for (const Columns& band : bands) {
      if (band.empty()) continue;
      kept.push_back({.shelf = std::make_shared<Shelf>(cache, select_fields(source.schema(), band)),
                      .columns = band});
      shelves.push_back(kept.back().shelf.get());
    }
    scan_resumably(pass, tuning, shelves, {}, [&] { shelve(source, columns, kept, tuning); });
  });
  for (Band& band : kept) band.entries = band.shelf->entries();
  return StoredTable::of(source.schema(), std::move(kept));
}

}  // namespace skytune
