#include "io/concatenate.h"

#include "io/adapters.h"

namespace skytune {
namespace {

Table decoded(const Piece& piece) {
  Rows rows{.table = piece.decode()};
  for (const Transform& change : piece.transforms) change(rows);
  return rows.table;
}

class Concatenation : public TableSource {
 public:
  explicit Concatenation(FileSet files) : files_(std::move(files)), first_(files_.open(0)) {}

  std::string name(std::size_t file) const override { return files_.names[file]; }
  std::string format() const override {
    return fmt::format("{}, {}", first_->format(), counted(files(), "file"));
  }
  Schema schema() const override { return first_->schema(); }
  bool declares_types() const override { return first_->declares_types(); }

  std::size_t held_bytes(std::size_t columns) const override { return first_->held_bytes(columns); }
  std::size_t files() const override { return files_.names.size(); }

  Cursor start(const Columns& columns, const IoTuning& tuning) override {
    return start_at(0, columns, tuning);
  }

  Cursor start_at(std::size_t file, const Columns& columns, const IoTuning& tuning) override {
    const auto pass =
        std::make_shared<const Pass>(columns, tuning, schema(), select_fields(schema(), columns));
    return [this, pass, file,
            opened = Opened()](Workspace& workspace) mutable -> std::optional<Piece> {
      for (; file < files(); ++file, opened.cursor = nullptr) {
        const auto piece_of = [&, own = file](std::function<Table()> decode, double progress) {
          return Piece{
              .decode = std::move(decode),
              .file = own,
              .progress = (static_cast<double>(own) + progress) / static_cast<double>(files())};
        };
        if (!opened.cursor && file > 0 && files_.is_small && files_.is_small(file))
          return piece_of([this, pass, &workspace,
                           own = file++] { return read_whole_file(own, *pass, workspace); },
                          1);
        try {
          if (!opened.cursor) opened = start_file(file, *pass);
          if (const std::optional<Piece> piece = opened.cursor(workspace)) {
            // The piece keeps its source alive.
            return piece_of(
                [source = opened.source, pass, piece] { return pass->renamed(decoded(*piece)); },
                piece->progress);
          }
        } catch (const RowError&) {
          // As a piece, the failure gets its file's name and row.
          file = files();
          return piece_of(
              [failure = std::current_exception()]() -> Table { std::rethrow_exception(failure); },
              1);
        }
      }
      return std::nullopt;
    };
  }

  void settle(const Columns& columns, const IoTuning& tuning) override {
    for (std::size_t file = 0; file < files(); ++file) {
      const std::shared_ptr<TableSource> source = open(file);
      source->settle(counterparts(*source, columns), tuning);
    }
  }

 private:
  struct Pass {
    Columns columns;
    IoTuning tuning;
    Schema whole;
    Schema wanted;

    Table renamed(const Table& table) const {
      return make_table(wanted, rows_of(table), table->column_data());
    }
  };
  struct Opened {
    std::shared_ptr<TableSource> source;
    Cursor cursor;
  };

  Opened start_file(std::size_t file, const Pass& pass) {
    const std::shared_ptr<TableSource> source = open(file);
    const bool is_alike = source->schema()->Equals(*pass.whole, true);
    const Columns own = is_alike ? pass.columns : counterparts(*source, pass.columns);
    if (!is_alike) check_types(*source, own, *pass.wanted);
    return {.source = source, .cursor = source->start(own, pass.tuning)};
  }

  Table read_whole_file(std::size_t file, const Pass& pass, Workspace& workspace) {
    const Opened opened = start_file(file, pass);
    std::vector<Table> parts;
    std::size_t rows = 0;
    try {
      while (const std::optional<Piece> piece = opened.cursor(workspace))
        rows += rows_of(parts.emplace_back(pass.renamed(decoded(*piece))));
    } catch (RowError& error) {
      error.row += rows;
      throw;
    }
    if (parts.size() == 1) return parts.front();
    if (pass.columns.empty()) return make_table(pass.wanted, rows, {});
    return unwrap(parts.empty() ? arrow::RecordBatch::MakeEmpty(pass.wanted)
                                : arrow::ConcatenateRecordBatches(parts));
  }

  std::shared_ptr<TableSource> open(std::size_t file) {
    return file == 0 ? first_ : files_.open(file);
  }

  Columns counterparts(const TableSource& source, Columns columns) const {
    if (&source == first_.get()) return columns;
    const Schema wanted = schema();
    const Schema found = source.schema();
    const bool takes_all = std::cmp_equal(columns.size(), wanted->num_fields());
    for (const Field& field : found->fields()) {
      if (takes_all && !column_named(*wanted, field->name()))
        throw Error("{}: has a column '{}', which {} lacks", source.name(0), field->name(),
                    name(0));
    }
    for (int& column : columns) {
      const std::string& column_name = wanted->field(column)->name();
      const std::optional<int> index = column_named(*found, column_name);
      if (!index)
        throw Error("{}: has no column '{}', which {} has", source.name(0), column_name, name(0));
      column = *index;
    }
    return columns;
  }

  void check_types(const TableSource& source, const Columns& own,
                   const arrow::Schema& wanted) const {
    const Schema found = select_fields(source.schema(), own);
    for (int i = 0; i < wanted.num_fields(); ++i) {
      const arrow::Field& expected = *wanted.field(i);
      const arrow::Field& actual = *found->field(i);
      const auto refuse = [&](const std::string& is, const std::string& was) {
        throw Error("{}: column '{}' is {}, but in {} it is {}", source.name(0), actual.name(), is,
                    name(0), was);
      };
      if (!actual.type()->Equals(expected.type()))
        refuse(actual.type()->ToString(), expected.type()->ToString());
      for (const char* key : {meta::unit, meta::frame}) {
        const auto declared = [&](const arrow::Field& field, const arrow::Schema& table) {
          const std::string value = metadata_of(field, key);
          return value.empty() && key == meta::frame ? metadata_of(table)[key] : value;
        };
        const std::string is = declared(actual, *found);
        const std::string was = declared(expected, wanted);
        if (is != was && !is.empty() && !was.empty()) refuse("in " + is, "in " + was);
      }
    }
  }

  FileSet files_;
  std::shared_ptr<TableSource> first_;
};

}  // namespace

std::unique_ptr<TableSource> concatenate(FileSet files) {
  return files.names.size() == 1 ? files.open(0)
                                 : std::make_unique<Concatenation>(std::move(files));
}

}  // namespace skytune
