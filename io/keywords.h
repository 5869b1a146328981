#pragma once

// What a table says of itself: FITS keywords, VOTable PARAMs and astropy's meta.

#include <string>
#include <vector>

#include "io/table.h"

namespace skytune {

struct Keyword {
  std::string name;
  /// Unless it is text: a number, or "T" or "F".
  std::string value;
  bool is_text = true;
};

/// A value that is said not to be text, and yet is no number or logical, is kept as text.
void add_keyword(Metadata& table, const Keyword& keyword);
std::vector<Keyword> keywords_of(const arrow::Schema& schema);

/// Between a VOTable COOSYS's system, such as "eq_FK5", and our meta::frame.
std::string frame_of_coosys(const std::string& system);
std::string coosys_of_frame(const std::string& frame);

/// The frame of a table that declares these and does not say which columns each is for. If they
/// differ it is "FK4 or FK5" or the like, which no job takes for a frame that it knows.
Metadata frame_of_table(const std::vector<Metadata>& frames);

/// The year in "J2000", "B1950.0" or "2015.5", as "2000.0". Empty if there is none.
std::string year_of(const std::string& text);

}  // namespace skytune
