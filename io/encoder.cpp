#include "io/encoder.h"

#include <algorithm>

namespace skytune {
namespace {

/// A row does not fit the header that was written.
struct FactsOverturned : std::exception {};

/// Numbers, booleans, text or arrays of them, for the types that only Arrow's formats have.
Type plain_type(const Type& type) {
  const arrow::DataType& element = *element_type(type);
  if (is_number(element) || is_text(element) || element.id() == arrow::Type::BOOL) return type;
  if (element.id() == arrow::Type::HALF_FLOAT) return with_element_type(type, arrow::float32());
  const bool has_exact_text = arrow::is_temporal(element.id()) || arrow::is_decimal(element.id()) ||
                              element.id() == arrow::Type::NA ||
                              arrow::is_binary_like(element.id()) ||
                              arrow::is_large_binary_like(element.id());
  return has_exact_text ? with_element_type(type, arrow::large_utf8()) : nullptr;
}

class RowWriter {
 public:
  RowWriter(TableSource& source, const RowFormat& format, Sink& sink, const IoTuning& tuning)
      : source_(source), format_(format), sink_(sink), tuning_(tuning) {
    const Schema schema = source.schema();
    arrow::FieldVector fields;
    for (const Field& field : schema->fields()) {
      const Type plain = plain_type(field->type());
      const Type type = plain ? format.type_for(*field->WithType(plain)) : nullptr;
      if (!type) {
        throw Error("{}: {} cannot hold column '{}', of type {}; {}", sink.name(), format.title,
                    field->name(), field->type()->ToString(), how_to_leave_out(field->name()));
      }
      fields.push_back(field->WithType(type));
      needs_.push_back(format.needs(*fields.back()));
      if (needs_.back().any()) surveyed_.push_back(static_cast<int>(fields.size()) - 1);
    }
    blank_ = initial_facts(arrow::schema(fields, schema->metadata()));
  }

  /// Nothing, if the facts of the first batch will not do.
  std::optional<std::size_t> write_once(ResumablePass* pass) {
    if (!(format_.header_has_totals ? sink_.can_rewrite_start() : sink_.can_restart()))
      return std::nullopt;
    try {
      return write_on_guess(pass);
    } catch (const FactsOverturned&) {
      return std::nullopt;
    }
  }

  std::size_t write() {
    if (const std::optional<std::size_t> rows = write_once(nullptr)) return *rows;
    sink_.restart();
    const TableFacts facts = survey_all();
    const std::unique_ptr<Encoder> encoder = make_encoder(facts);
    return write_pass(*encoder, facts, header(*encoder, facts), nullptr).rows;
  }

 private:
  std::unique_ptr<Encoder> make_encoder(const TableFacts& facts) const {
    return at_place(sink_.name(), [&] { return format_.make_encoder(facts, tuning_); });
  }

  std::string header(const Encoder& encoder, const TableFacts& facts) const {
    return at_place(sink_.name(), [&] { return encoder.header(facts); });
  }

  /// Converts a batch of `columns` to the types to be written, and adds its facts.
  Table take_in(const Table& table, const Columns& columns, TableFacts& facts) const {
    std::vector<Column> cells = table->column_data();
    facts.rows += rows_of(table);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const auto index = static_cast<std::size_t>(columns[i]);
      try {
        cells[i] = cast(cells[i], facts.columns[index].type);
      } catch (const Error& error) {
        const std::string& name = table->schema()->fields()[i]->name();
        throw Error("{}: {} cannot hold column '{}' ({}); {}", sink_.name(), format_.title, name,
                    error.what(), how_to_leave_out(name));
      }
      const bool may_escape = format_.escape && is_text(*element_type(cells[i]->type));
      if (const Column escaped = may_escape ? format_.escape(cells[i]) : nullptr) {
        cells[i] = escaped;
        facts.columns[index].is_ascii = false;
      }
      if (needs_[index].any()) survey(*cells[i], needs_[index], index, facts);
    }
    return make_table(table->schema(), rows_of(table), std::move(cells));
  }

  /// Whether rows of which `found` is true can be written under a header made from `assumed`.
  bool holds(const TableFacts& assumed, const TableFacts& found) const {
    return (assumed.has_huge_arrays() || !found.has_huge_arrays()) &&
           std::ranges::all_of(surveyed_, [&](int column) {
             const auto i = static_cast<std::size_t>(column);
             const ColumnFacts& is = found.columns[i];
             const ColumnFacts& was = assumed.columns[i];
             const bool marker_clashes = is.has_null && is.marker_is_taken;
             const bool nulls_surprise = needs_[i].nulls && is.has_null && !was.has_null;
             return is.longest_text <= was.longest_text && (is.is_ascii || !was.is_ascii) &&
                    !marker_clashes && !nulls_surprise;
           });
  }

  std::size_t write_on_guess(ResumablePass* pass) {
    TableFacts guess = blank_;
    if (!surveyed_.empty()) {
      if (const Table first = first_batch(source_, tuning_))
        take_in(first, all_columns(source_), guess);
    }
    if (!holds(guess, guess)) throw FactsOverturned();
    const std::unique_ptr<Encoder> encoder = make_encoder(guess);
    if (pass != nullptr && !encoder->can_resume()) throw FactsOverturned();
    const std::string written = header(*encoder, guess);
    const TableFacts found = write_pass(*encoder, guess, written, pass);
    const std::string right = header(*encoder, found);
    if (right == written) return found.rows;
    if (right.size() != written.size() || !sink_.can_rewrite_start()) throw FactsOverturned();
    sink_.rewrite_start(right);
    return found.rows;
  }

  TableFacts survey_all() {
    TableFacts facts = blank_;
    if (!surveyed_.empty() || (format_.header_has_totals && !source_.rows())) {
      PerWorker<TableFacts> parts(tuning_, blank_);
      scan(source_, surveyed_, tuning_,
           [&](const Batch& batch) { take_in(batch.table, surveyed_, parts[batch.worker]); });
      for (std::size_t i = 0; i < parts.size(); ++i) merge(parts[i], facts);
    }
    facts.rows = source_.rows().value_or(facts.rows);
    for (const int column : surveyed_) {
      ColumnFacts& own = facts.columns[static_cast<std::size_t>(column)];
      if (own.has_null && own.marker_is_taken) find_free_marker(source_, column, tuning_, own);
    }
    return facts;
  }

  /// Returns the facts of what it wrote.
  TableFacts write_pass(Encoder& encoder, const TableFacts& assumed, const std::string& start,
                        ResumablePass* pass) {
    TableFacts none = assumed;
    none.rows = 0;
    for (ColumnFacts& column : none.columns) column.array_elements = 0;
    TableFacts found = none;
    const auto begin = [&] {
      sink_.write(start);
      if (const auto rows = source_.rows()) sink_.expect(start.size() + encoder.bytes_of(*rows));
    };

    PerWorker<EncodingRoom> rooms(tuning_);
    const Columns columns = all_columns(source_);
    const auto write_batch = [&] {
      PerWorker<TableFacts> parts(tuning_, none);
      scan(source_, columns, tuning_, [&](const Batch& batch) {
        const Table table = take_in(batch.table, columns, parts[batch.worker]);
        if (!holds(assumed, parts[batch.worker])) throw FactsOverturned();
        sink_.write(batch, [&] { return encoder.encode(table, batch, rooms[batch.worker]); });
      });
      for (std::size_t i = 0; i < parts.size(); ++i) merge(parts[i], found);
      if (!holds(assumed, found)) throw FactsOverturned();
    };
    if (pass != nullptr) {
      pass->run(tuning_, resumption(encoder, start, found, begin), write_batch);
    } else {
      begin();
      write_batch();
    }
    encoder.finish(sink_);
    return found;
  }

  /// The state is the sink's mark, the rows, the facts that may grow without overturning a header,
  /// and the encoder's own.
  Resumption resumption(Encoder& encoder, const std::string& start, TableFacts& found,
                        const std::function<void()>& begin) {
    const auto restore = [&, begin](const Resumption::State& state) {
      if (state.empty()) {
        sink_.resume({});
        begin();
        return;
      }
      std::size_t next = 0;
      const auto take = [&] { return state.at(next++); };
      sink_.resume({take(), take(), take()});
      found.rows = take();
      for (ColumnFacts& column : found.columns) {
        column.has_null = take() != 0;
        column.marker_is_taken = take() != 0;
        column.longest_array = take();
        column.array_elements = take();
      }
      encoder.restore(std::span(state).subspan(next));
    };
    const auto save = [&] {
      const Sink::Mark mark = sink_.save();
      Resumption::State state{mark[0], mark[1], mark[2], found.rows};
      for (const ColumnFacts& column : found.columns) {
        state.insert(state.end(),
                     {std::uint64_t{column.has_null}, std::uint64_t{column.marker_is_taken},
                      column.longest_array, column.array_elements});
      }
      std::ranges::copy(encoder.state(), std::back_inserter(state));
      return state;
    };
    return {.layout = start, .restore = restore, .save = save};
  }

  TableSource& source_;
  const RowFormat& format_;
  Sink& sink_;
  const IoTuning& tuning_;
  std::vector<Needs> needs_;
  Columns surveyed_;
  TableFacts blank_;
};

}  // namespace

std::string how_to_leave_out(const std::string& column) {
  return fmt::format("write Parquet, or leave it out with skytune convert --exclude '{}'", column);
}

std::optional<std::size_t> write_rows_resumably(TableSource& source, ResumablePass& pass,
                                                const RowFormat& format, Sink& sink,
                                                const IoTuning& tuning) {
  return RowWriter(source, format, sink, tuning).write_once(&pass);
}

std::size_t write_rows(TableSource& source, const RowFormat& format, Sink& sink,
                       const IoTuning& tuning) {
  try {
    return RowWriter(source, format, sink, tuning).write();
  } catch (const FactsOverturned&) {
    throw Error("{}: changed while it was being read", source.name(0));
  }
}

}  // namespace skytune
