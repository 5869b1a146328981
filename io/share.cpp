#include "io/share.h"

#include <cmath>

#include "core/team.h"
#include "io/adapters.h"

namespace skytune {
namespace {

/// Whole files, if there is one for each member. Otherwise pieces, by how far into the table they
/// end: those before its own are cut, but not decoded.
class Share : public SourceAdapter {
 public:
  Share(std::unique_ptr<TableSource> source, const Team& team)
      : SourceAdapter(std::move(source)), member_(team.member()), members_(team.size()) {}

  std::optional<std::size_t> rows() const override { return std::nullopt; }
  std::string name(std::size_t file) const override {
    return SourceAdapter::name(file) +
           (is_cut_ && file == cut_file_
                ? fmt::format(" (rows counted from the share of rank {})", member_)
                : "");
  }

  Cursor start(const Columns& columns, const IoTuning& tuning) override {
    const std::size_t files = inner().files();
    const bool by_file = files >= members_;
    Cursor all = inner().start_at(by_file ? files * member_ / members_ : 0, columns, tuning);
    return [=, this, owner = std::size_t{0}](Workspace& workspace) mutable -> std::optional<Piece> {
      while (std::optional<Piece> piece = all(workspace)) {
        if (by_file) return piece->file < files * (member_ + 1) / members_ ? piece : std::nullopt;
        const double reached = std::ceil(piece->progress * static_cast<double>(members_));
        owner = std::clamp<std::size_t>(static_cast<std::size_t>(reached), owner + 1, members_) - 1;
        if (owner >= member_) return owner == member_ ? piece : std::nullopt;
        is_cut_ = true;
        cut_file_ = piece->file;
      }
      return std::nullopt;
    };
  }

 private:
  std::size_t member_;
  std::size_t members_;
  /// Whether pieces were skipped, and the file of the last.
  bool is_cut_ = false;
  std::size_t cut_file_ = 0;
};

}  // namespace

std::unique_ptr<TableSource> own_share(std::unique_ptr<TableSource> source) {
  const Team& team = Team::current();
  if (team.size() == 1) return source;
  const std::size_t rows = source->rows().value_or(0);
  if (auto slice = source->slice(rows * team.member() / team.size(),
                                 rows * (team.member() + 1) / team.size()))
    return slice;
  return std::make_unique<Share>(std::move(source), team);
}

void with_agreed_types(TableSource& source, const Columns& columns, const IoTuning& tuning,
                       const std::function<void()>& job) {
  bool is_outgrown = false;
  try {
    job();
  } catch (const TypesOutgrown&) {
    is_outgrown = true;
  }
  if (!Team::current().any(is_outgrown)) return;
  source.settle(columns, tuning);
  job();
}

}  // namespace skytune
