#pragma once

#include <mutex>

#include "core/team.h"

namespace skytune {

/// The ranks of MPI_COMM_WORLD. It starts MPI and ends it. A fault in MPI itself ends the job.
class MpiTeam : public Team {
 public:
  MpiTeam();
  MpiTeam(const MpiTeam&) = delete;
  MpiTeam& operator=(const MpiTeam&) = delete;
  ~MpiTeam() override;

  /// Ends every rank.
  [[noreturn]] static void abort(int status);

  std::size_t size() const override { return size_; }
  std::size_t member() const override { return member_; }
  std::size_t neighbours() const override { return neighbours_; }

  Mail exchange(Mail outgoing) override;
  void combine(Combine how, std::span<std::uint64_t> values) override;
  void serve_leader(const std::function<Bytes(std::uint64_t)>& answer,
                    const std::function<void(const Ask&)>& lead) override;

 private:
  std::size_t size_ = 1;
  std::size_t member_ = 0;
  std::size_t neighbours_ = 1;
  std::mutex asking_;
};

}  // namespace skytune
