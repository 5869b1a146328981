#include "jobs/stats/grouping.h"

#include <ankerl/unordered_dense.h>

#include <deque>
#include <limits>
#include <mutex>

#include "core/memory_cap.h"
#include "jobs/reduce/results.h"

namespace skytune {
namespace {

using reduce::Key;

/// Takes the least value of T to key 0, so that keys rise as values do.
template <class T>
constexpr Key key_offset = 0 - static_cast<Key>(std::numeric_limits<T>::lowest());

template <class Visit>
void with_integer_type(const arrow::DataType& type, const Visit& visit) {
  with_number_type(type, [&]<class T>(T zero) {
    if constexpr (std::is_integral_v<T>) visit(zero);
  });
}

}  // namespace

/// Numbers texts as they are first seen, or in a team by their hashes, on which all members agree.
/// Workers share it, and each remembers what it has asked.
class Grouping::Dictionary {
 public:
  explicit Dictionary(const LongRun& run)
      : is_hashed_(run.team().size() > 1), known_(run.execution()) {}

  Key key_of(std::string_view text, std::size_t worker) {
    Numbers& known = known_[worker];
    if (const auto found = known.find(text); found != known.end()) return found->second;
    const auto [kept, key] = enter(text);
    charge_.add(entry_bytes);
    known.emplace(kept, key);
    return key;
  }

  std::pair<std::string_view, Key> enter(std::string_view text) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = all_.find(text); found != all_.end()) return *found;
    charge_.add(2 * entry_bytes + text.size());
    const Key key = is_hashed_ ? all_.hash_function()(text) : texts_.size();
    if (is_hashed_ && !places_.emplace(key, texts_.size()).second)
      throw Error("the keys {:?} and {:?} have one hash; run this job as one process", text,
                  this->text(key));
    return *all_.emplace(texts_.emplace_back(text), key).first;
  }

  std::string_view text(Key key) const { return texts_[is_hashed_ ? places_.at(key) : key]; }
  /// In the order in which they were entered.
  const std::deque<std::string>& texts() const { return texts_; }

 private:
  using Numbers = ankerl::unordered_dense::map<std::string_view, Key>;
  static constexpr std::size_t entry_bytes = 64;

  bool is_hashed_;
  MemoryCharge charge_;
  PerWorker<Numbers> known_;
  std::mutex mutex_;  // Guards the three below.
  std::deque<std::string> texts_;
  Numbers all_;
  ankerl::unordered_dense::map<Key, std::size_t> places_;
};

Grouping::Grouping(Field field, LongRun& run)
    : field_(std::move(field)), run_(run), dictionary_(std::make_unique<Dictionary>(run)) {
  const arrow::DataType& type = *field_->type();
  if (!is_text(type) && !arrow::is_integer(type.id()) && type.id() != arrow::Type::BOOL) {
    throw Error("column '{}' holds {}, and --by needs integers, booleans or text", field_->name(),
                type.ToString());
  }
  if (run.has_checkpoint() || run.team().size() > 1)
    shelf_.emplace(run.cache(), arrow::schema({arrow::field("text", arrow::large_utf8())}));
}

Grouping::~Grouping() = default;

Key Grouping::last_key() const {
  const int bits = field_->type()->bit_width();
  return bits > 0 && bits <= 16 ? (Key{1} << bits) - 1 : UINT64_MAX;
}

void Grouping::find_keys(const Strip& strip, Key* keys) {
  const arrow::ArrayData& column = *strip.raw;
  if (is_text(*column.type)) {
    const TextCells cells(column);
    for (std::size_t i = 0; i < strip.size; ++i)
      keys[i] = dictionary_->key_of(cells[strip.begin + i], strip.worker);
  } else if (column.type->id() == arrow::Type::BOOL) {
    const Bits bits = Bits::booleans(column);
    for (std::size_t i = 0; i < strip.size; ++i) keys[i] = bits[strip.begin + i] ? 1 : 0;
  } else {
    with_integer_type(*column.type, [&]<class T>(T) {
      std::ranges::transform(std::span(column.GetValues<T>(1) + strip.begin, strip.size), keys,
                             [](T value) { return static_cast<Key>(value) + key_offset<T>; });
    });
  }
}

void Grouping::shelve_new_texts() {
  const std::deque<std::string>& texts = dictionary_->texts();
  while (shelved_ < texts.size()) {
    std::size_t end = shelved_;
    std::size_t bytes = 0;
    while (end < texts.size() && bytes < 1'000'000) bytes += texts[end++].size();
    TextBuilder column(end - shelved_, bytes);
    for (std::size_t i = shelved_; i < end; ++i) column.add(texts[i]);
    shelf_->put(shelved_, 0, make_table(shelf_->schema(), end - shelved_, {column.finish()}));
    shelved_ = end;
  }
}

void Grouping::enter_shelved_texts() {
  for (const Shelf::Entry& entry : shelf_->entries()) {
    const Table batch = shelf_->get(entry);
    const TextCells cells(*batch->column_data(0));
    for (std::size_t row = 0; row < entry.rows; ++row) dictionary_->enter(cells[row]);
  }
  shelved_ = dictionary_->texts().size();
}

void Grouping::keep_in(const std::filesystem::path& journal, std::size_t bytes) {
  shelf_->keep_in(journal, bytes);
  enter_shelved_texts();
}

std::size_t Grouping::make_durable() {
  shelve_new_texts();
  return shelf_->make_durable();
}

void Grouping::finish() {
  if (run_.team().size() == 1) return;
  if (!run_.team().leads()) shelve_new_texts();
  shelf_->redistribute(run_.team(), run_.work_bytes(),
                       [](const Shelf::Label&) { return Shelf::Members{.end = 1}; });
  enter_shelved_texts();
}

std::string_view Grouping::text(Key key) const { return dictionary_->text(key); }

Column Grouping::cells(std::span<const Key> keys, bool ends_with_null) const {
  const std::size_t rows = keys.size() + (ends_with_null ? 1 : 0);
  const auto key_at = [&](std::size_t row) { return row < keys.size() ? keys[row] : 0; };
  const Type& type = field_->type();
  if (is_text(*type)) {
    std::size_t bytes = 0;
    for (const Key key : keys) bytes += text(key).size();
    TextBuilder texts(rows, bytes);
    for (const Key key : keys) texts.add(text(key));
    if (ends_with_null) texts.add("");
    return texts.finish();
  }
  Column column;
  if (type->id() == arrow::Type::BOOL) {
    column = make_column(type, rows,
                         {make_bitmap(rows, [&](std::size_t row) { return key_at(row) != 0; })});
  } else {
    with_integer_type(*type, [&]<class T>(T) {
      column = column_of<T>(rows, [&](std::size_t row) { return key_at(row) - key_offset<T>; });
    });
  }
  if (ends_with_null) mark_nulls(*column, [&](std::size_t row) { return row == keys.size(); });
  return column;
}

}  // namespace skytune
