#pragma once

#include <memory>
#include <string>
#include <vector>

#include "io/cache/shelf.h"
#include "jobs/reduce/strips.h"

namespace skytune {

/// Turns the cells of a column of integers, booleans or text into keys, and back.
class Grouping : public Journalled {
 public:
  /// Any other type is an Error.
  Grouping(Field field, LongRun& run);
  Grouping(const Grouping&) = delete;
  Grouping& operator=(const Grouping&) = delete;
  ~Grouping() override;

  const Field& field() const { return field_; }
  reduce::Key last_key() const;
  /// A key for each row of the strip's raw column. That of a null cell means nothing.
  void find_keys(const Strip& strip, reduce::Key* keys);

  void keep_in(const std::filesystem::path& journal, std::size_t bytes) override;
  std::size_t make_durable() override;
  /// The whole team tells the leader of the texts that it has seen.
  void finish();

  // The rest need finish().
  /// Whether keys rise as their cells do. If not, the cells are text, and text() gives their order.
  bool keeps_order() const { return !is_text(*field_->type()); }
  std::string_view text(reduce::Key key) const;
  /// The cells that the keys stand for, and then a null if `ends_with_null`.
  Column cells(std::span<const reduce::Key> keys, bool ends_with_null) const;

 private:
  class Dictionary;
  void shelve_new_texts();
  void enter_shelved_texts();

  Field field_;
  LongRun& run_;
  /// Made when texts must leave the process.
  std::optional<Shelf> shelf_;
  std::size_t shelved_ = 0;
  std::unique_ptr<Dictionary> dictionary_;
};

}  // namespace skytune
