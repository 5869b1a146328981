#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/text.h"
#include "io/fits/cfitsio.h"

namespace skytune::fits {

/// The cards of the current HDU, read once: cfitsio's own look-up scans the header each time.
class Keywords {
 public:
  explicit Keywords(fitsfile* file) : file_(file) {
    int status = 0;
    int count = 0;
    fits_get_hdrspace(file, &count, nullptr, &status);
    for (int number = 1; number <= count; ++number) {
      std::array<char, FLEN_CARD> card{};
      fits_read_record(file, number, card.data(), &status);
      cards_.emplace_back(card.data());
      card_numbers_.emplace(name_on(cards_.back()), number);
    }
    check(status, "read the header");
  }

  /// Without their trailing spaces.
  const std::vector<std::string>& cards() const { return cards_; }
  static std::string name_on(std::string_view card) { return std::string(trim(card.substr(0, 8))); }
  bool has(const std::string& name) const { return card_numbers_.contains(name); }

  /// Empty where the keyword is absent or has no value.
  std::string text(const std::string& name) const {
    char* value = nullptr;
    read(name,
         [&](int* status) { fits_read_key_longstr(file_, name.c_str(), &value, nullptr, status); });
    return std::string(trim(adopt(value)));
  }

  template <class T>
  std::optional<T> number(const std::string& name) const {
    T value = 0;
    const int type = std::is_integral_v<T> ? TLONGLONG : TDOUBLE;
    const bool found = read(name, [&](int* status) {
      fits_read_key(file_, type, name.c_str(), &value, nullptr, status);
    });
    return found ? std::optional(value) : std::nullopt;
  }

  std::size_t count(const std::string& name) const {
    const LONGLONG value = number<LONGLONG>(name).value_or(0);
    if (value < 0) throw Error("{} is negative", name);
    return static_cast<std::size_t>(value);
  }

 private:
  template <class Read>
  bool read(const std::string& name, const Read& read_value) const {
    const auto found = card_numbers_.find(name);
    if (found == card_numbers_.end()) return false;
    int status = 0;
    fits_movabs_key(file_, found->second, &status);
    read_value(&status);
    if (status == VALUE_UNDEFINED) return false;
    check(status, "read keyword " + name);
    return true;
  }

  fitsfile* file_;
  std::vector<std::string> cards_;
  std::map<std::string, int, std::less<>> card_numbers_;
};

}  // namespace skytune::fits
