#include "jobs/convert/sky_columns.h"

#include "core/progress.h"
#include "io/adapters.h"
#include "io/cells.h"
#include "jobs/positions/locator.h"
#include "kernels/healpix/pixelizer.h"

namespace skytune {
namespace {

/// A frame that positions can be added in, and the names that VizieR gives its columns.
struct AddedFrame {
  const char* frame;
  const char* longitude;
  const char* latitude;
};

std::vector<AddedFrame> parse_frames(const std::string& list) {
  std::vector<AddedFrame> frames;
  for (const std::string& name : split_list(list)) {
    frames.push_back(choose<AddedFrame>("frame", name,
                                        {{"galactic", {"galactic", "GLON", "GLAT"}},
                                         {"ecliptic", {"ecliptic", "ELON", "ELAT"}},
                                         {"icrs", {"icrs", "RA_ICRS", "DE_ICRS"}}}));
  }
  return frames;
}

std::vector<int> parse_orders(const std::string& list) {
  std::vector<int> orders;
  for (const std::string& order : split_list(list)) orders.push_back(parse_order(order));
  return orders;
}

class SkyColumns : public SourceAdapter {
 public:
  SkyColumns(std::unique_ptr<TableSource> source, const Arguments& arguments)
      : SourceAdapter(std::move(source)),
        own_count_(SourceAdapter::schema()->num_fields()),
        locator_(at_place(
            SourceAdapter::name(0),
            [&] { return Locator(*SourceAdapter::schema(), position_request(arguments)); })),
        orders_(arguments.parse("add-healpix", parse_orders)),
        drops_invalid_(arguments.is_set("drop-invalid")) {
    notice(fmt::format("{}: {}", SourceAdapter::name(0), locator_.summary()));
    for (const AddedFrame& added : arguments.parse("add-coords", parse_frames)) add_frame(added);
    for (const int order : orders_) {
      added_.push_back(
          make_field(fmt::format("healpix_{}", order), arrow::int64(),
                     {{meta::ucd, "pos.healpix"},
                      {meta::description, fmt::format("HEALPix pixel at order {}, NESTED, in {}",
                                                      order, locator_.frame.label())}}));
    }
  }

  Schema schema() const override {
    const Schema own = SourceAdapter::schema();
    arrow::FieldVector fields = own->fields();
    fields.insert(fields.end(), added_.begin(), added_.end());
    return make_schema(fields, metadata_of(*own));
  }
  std::optional<std::size_t> rows() const override {
    return drops_invalid_ ? std::nullopt : SourceAdapter::rows();
  }
  void settle(const Columns& columns, const IoTuning& tuning) override {
    SourceAdapter::settle(scanned_for(columns), tuning);
  }

  Cursor start(const Columns& columns, const IoTuning& tuning) override {
    const Columns scanned = scanned_for(columns);
    return transformed(SourceAdapter::start(scanned, tuning),
                       [this, columns, scanned, wanted = select_fields(schema(), columns)](
                           Rows& rows) { extend(rows, columns, scanned, wanted); });
  }

 private:
  void add_frame(const AddedFrame& added) {
    const Frame frame = Frame::named(added.frame);
    const std::optional<Rotation> to_icrs = locator_.frame.rotation_to_icrs();
    if (!to_icrs) {
      throw Error(
          "{}: positions are in {}, which cannot be converted; if that frame is wrong, give "
          "--frame",
          SourceAdapter::name(0), locator_.frame.label());
    }
    rotations_.push_back(to_icrs->then(frame.rotation_to_icrs()->inverse()));
    for (const auto& [name, axis, ucd] :
         {std::tuple(added.longitude, Axis::longitude, "pos.eq.ra"),
          std::tuple(added.latitude, Axis::latitude, "pos.eq.dec")}) {
      added_.push_back(frame.declare_on(
          *make_field(name, arrow::float64(), {{meta::unit, "deg"}, {meta::ucd, ucd}}), axis));
    }
  }

  Columns scanned_for(Columns columns) const {
    std::erase_if(columns, [&](int column) { return column >= own_count_; });
    locator_.add_columns(columns);
    return columns;
  }

  /// Every added column. A row without a valid position has nulls.
  std::vector<Column> added_for(const CleanPositions& clean) const {
    const std::size_t count = clean.positions.size();
    std::vector<SharedBytes> cells(added_.size());
    for (SharedBytes& each : cells) each = allocate_bytes(8 * count);
    auto next = cells.begin();
    for (const Rotation& rotation : rotations_) {
      rotation.apply(clean.positions, writable<double>(next[0]), writable<double>(next[1]));
      next += 2;
    }
    for (const int order : orders_)
      healpix::pixelize_simd(clean.positions, order, writable<healpix::Cell>(*next++));
    std::vector<Column> columns;
    for (const Field& field : added_) {
      columns.push_back(make_column(field->type(), count, {cells[columns.size()]}));
      if (clean.invalid_rows > 0)
        mark_nulls(*columns.back(), [&](std::size_t row) { return clean.wanted[row] == 0; });
    }
    return columns;
  }

  void extend(Rows& rows, const Columns& columns, const Columns& scanned,
              const Schema& wanted) const {
    const Table table = rows.table;
    const Degrees ra = locator_.read(Axis::longitude, *table, scanned);
    const Degrees dec = locator_.read(Axis::latitude, *table, scanned);
    const CleanPositions clean({.ra = ra.values, .dec = dec.values}, one_thread);
    const std::vector<Column> added = added_for(clean);
    std::vector<Column> cells;
    for (const int column : columns) {
      cells.push_back(column < own_count_ ? table->column_data(place_in(scanned, column))
                                          : added[static_cast<std::size_t>(column - own_count_)]);
    }
    rows.table = make_table(wanted, rows_of(table), std::move(cells));
    if (!drops_invalid_ || clean.invalid_rows == 0) return;
    std::vector<std::uint32_t> valid;
    for (std::uint32_t row = 0; row < rows_of(table); ++row) {
      if (clean.wanted[row] != 0) valid.push_back(row);
    }
    keep_only(rows, std::move(valid));
  }

  int own_count_;
  Locator locator_;
  std::vector<int> orders_;
  bool drops_invalid_;
  std::vector<Rotation> rotations_;
  /// Two for each rotation, then one for each order.
  arrow::FieldVector added_;
};

}  // namespace

std::vector<Option> sky_column_options() {
  return {{.name = "add-coords",
           .value_name = "FRAME",
           .help = "Adds the positions in galactic, ecliptic or icrs coordinates",
           .repeats = true,
           .check = parse_frames},
          {.name = "add-healpix",
           .value_name = "ORDER",
           .help = "Adds each row's NESTED HEALPix pixel",
           .repeats = true,
           .check = parse_orders},
          {.name = "drop-invalid", .help = "Leaves out rows without a valid position"}};
}

std::unique_ptr<TableSource> with_sky_columns(std::unique_ptr<TableSource> source,
                                              const Arguments& arguments) {
  if (arguments.options.at("add-coords").empty() && arguments.options.at("add-healpix").empty() &&
      !arguments.is_set("drop-invalid"))
    return source;
  return std::make_unique<SkyColumns>(std::move(source), arguments);
}

}  // namespace skytune
