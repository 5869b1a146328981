#include "mpi/mpi_team.h"

#include <mpi.h>

#include <climits>
#include <cstdlib>

#include "core/error.h"

namespace skytune {
namespace {

enum Tag : int { mail, question, reply };

int count_of(std::size_t count) {
  if (count > INT_MAX) throw Error("a message between ranks would be over 2 GiB");
  return static_cast<int>(count);
}

std::size_t size_of(MPI_Comm ranks) {
  int size = 0;
  MPI_Comm_size(ranks, &size);
  return static_cast<std::size_t>(size);
}

void send(std::size_t to, Tag tag, const Bytes& bytes) {
  MPI_Send(bytes.data(), count_of(bytes.size()), MPI_BYTE, count_of(to), tag, MPI_COMM_WORLD);
}

Bytes receive(std::size_t from, Tag tag) {
  MPI_Status status;
  MPI_Probe(count_of(from), tag, MPI_COMM_WORLD, &status);
  int size = 0;
  MPI_Get_count(&status, MPI_BYTE, &size);
  Bytes bytes(static_cast<std::size_t>(size));
  MPI_Recv(bytes.data(), size, MPI_BYTE, count_of(from), tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return bytes;
}

}  // namespace

MpiTeam::MpiTeam() {
  int granted = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &granted);
  if (granted < MPI_THREAD_SERIALIZED) throw Error("this MPI was built without threads");
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &machine);
  size_ = size_of(MPI_COMM_WORLD);
  member_ = static_cast<std::size_t>(rank);
  neighbours_ = size_of(machine);
  MPI_Comm_free(&machine);
}

MpiTeam::~MpiTeam() { MPI_Finalize(); }

void MpiTeam::abort(int status) {
  MPI_Abort(MPI_COMM_WORLD, status);
  std::_Exit(status);
}

Team::Mail MpiTeam::exchange(Mail outgoing) {
  std::vector<int> sent;
  std::vector<MPI_Request> requests;
  for (std::size_t to = 0; to < size_; ++to) {
    sent.push_back(to == member_ ? 0 : count_of(outgoing[to].size()));
    for (const Bytes& bytes :
         std::span(outgoing[to]).first(static_cast<std::size_t>(sent.back()))) {
      MPI_Isend(bytes.data(), count_of(bytes.size()), MPI_BYTE, count_of(to), mail, MPI_COMM_WORLD,
                &requests.emplace_back());
    }
  }
  std::vector<int> expected(size_);
  MPI_Alltoall(sent.data(), 1, MPI_INT, expected.data(), 1, MPI_INT, MPI_COMM_WORLD);
  Mail incoming(size_);
  incoming[member_] = std::move(outgoing[member_]);
  // Each starts with another, so that no rank is read by all at once.
  for (std::size_t step = 1; step < size_; ++step) {
    const std::size_t from = (member_ + step) % size_;
    for (int i = 0; i < expected[from]; ++i) incoming[from].push_back(receive(from, mail));
  }
  MPI_Waitall(count_of(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  return incoming;
}

void MpiTeam::combine(Combine how, std::span<std::uint64_t> values) {
  MPI_Op operation = MPI_SUM;
  if (how == Combine::bit_or) operation = MPI_BOR;
  if (how == Combine::max) operation = MPI_MAX;
  MPI_Allreduce(MPI_IN_PLACE, values.data(), count_of(values.size()), MPI_UINT64_T, operation,
                MPI_COMM_WORLD);
}

void MpiTeam::serve_leader(const std::function<Bytes(std::uint64_t)>& answer,
                           const std::function<void(const Ask&)>& lead) {
  // An empty question ends it.
  if (!leads()) {
    for (Bytes asked = receive(0, question); asked.size() != 0; asked = receive(0, question))
      send(0, reply, answer(asked.as<std::uint64_t>().front()));
    return;
  }
  lead([this](std::size_t member, const std::uint64_t number) {
    const std::scoped_lock lock(asking_);
    send(member, question, Bytes::of(std::span(&number, 1)));
    return receive(member, reply);
  });
  for (std::size_t member = 1; member < size_; ++member) send(member, question, Bytes(0));
}

}  // namespace skytune
