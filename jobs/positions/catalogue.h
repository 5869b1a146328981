#pragma once

#include <optional>
#include <string>

#include "core/parallel.h"
#include "io/table.h"
#include "jobs/positions/degrees.h"
#include "jobs/positions/frame.h"
#include "kernels/sky/positions.h"

namespace skytune {

/// An input table, and what the user said of its positions. What is empty is found from the table.
struct CatalogueRequest {
  std::string input;
  std::string ra;
  std::string dec;
  std::optional<Frame> frame;
  /// "1" where the options are --ra1, --dec1 and --frame1.
  std::string option_suffix;
};

/// A table and the position of each of its rows.
class Catalogue {
 public:
  Catalogue(CatalogueRequest request, const Execution& execution);

  const std::string& name() const { return request_.input; }
  const Table& table() const { return table_; }
  std::size_t rows() const { return ra_.values.size(); }
  Positions positions() const { return {.ra = ra_.values, .dec = dec_.values}; }
  const Frame& frame() const { return frame_; }
  /// "gaia.fits: 4,876 rows, positions from ra and dec (icrs)"
  std::string summary() const;

  /// Changes positions(), and not the table. A frame that we cannot convert is an Error.
  void convert_to_icrs(const Execution& execution);

 private:
  CatalogueRequest request_;
  Table table_;
  Frame frame_;
  std::string columns_label_;
  Degrees ra_;
  Degrees dec_;
};

}  // namespace skytune
