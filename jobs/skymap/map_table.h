#pragma once

#include <memory>
#include <vector>

#include "jobs/reduce/coordsys.h"
#include "jobs/reduce/reducer.h"
#include "jobs/reduce/strips.h"
#include "jobs/skymap/request.h"

namespace skytune {

/// The columns of a map: what each needs of the reduction, and how they are written.
class MapTable {
 public:
  /// An unknown column, or one without numbers, is an Error. With `is_implicit` there is no column
  /// of pixel numbers: the row number is the pixel's.
  MapTable(const MapRequest& request, const StripSource& input, const Coordsys& coordsys,
           bool is_implicit);

  const std::vector<LaneSource>& sources() const { return sources_; }
  const std::vector<reduce::Needs>& needs() const { return needs_; }
  /// The least that a row takes in FITS.
  std::size_t row_bytes() const;

  /// The map of a finished reduction of `rows` rows, reduced as it is read. Both must outlive it.
  std::unique_ptr<TableSource> stream(const ReducedGroups& reduction, std::size_t rows) const;

 private:
  class Stream;
  struct Output {
    MapValue value;
    /// Which of `sources_`, and which of its quantiles.
    std::size_t source = 0;
    std::size_t quantile = 0;
    Field field;
  };

  void add(const MapValue& value, const StripSource& input);
  Schema schema_for(std::size_t rows) const;

  MapRequest request_;
  bool is_implicit_;
  Metadata keywords_;
  std::vector<LaneSource> sources_;
  std::vector<reduce::Needs> needs_;
  std::vector<Output> outputs_;
};

}  // namespace skytune
