#include "io/cache/shelf.h"

#include <arrow/io/memory.h>
#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/util/compression.h>

#include <algorithm>

namespace skytune {
namespace {

std::shared_ptr<arrow::Buffer> as_arrow(const Bytes& bytes) {
  struct Owner : arrow::MutableBuffer {
    explicit Owner(const Bytes& owned)
        : MutableBuffer(reinterpret_cast<std::uint8_t*>(owned.data()),
                        static_cast<std::int64_t>(owned.size())),
          kept(owned) {}
    Bytes kept;
  };
  return std::make_shared<Owner>(bytes);
}

Bytes to_message(const Table& batch, Compression compression) {
  arrow::ipc::IpcWriteOptions options;
  options.use_threads = false;
  if (compression != Compression::none) {
    options.codec = unwrap(arrow::util::Codec::Create(compression == Compression::lz4
                                                          ? arrow::Compression::LZ4_FRAME
                                                          : arrow::Compression::ZSTD));
  }
  arrow::ipc::IpcPayload payload;
  require(arrow::ipc::GetRecordBatchPayload(*batch, options, &payload));
  Bytes message(static_cast<std::size_t>(arrow::ipc::GetPayloadSize(payload, options)));
  arrow::io::FixedSizeBufferWriter writer(as_arrow(message));
  std::int32_t header_bytes = 0;
  require(arrow::ipc::WriteIpcPayload(payload, options, &writer, &header_bytes));
  return message;
}

/// Unless the message is compressed, the batch points into it.
Table from_message(const Bytes& message, const Schema& schema) {
  arrow::ipc::IpcReadOptions options;
  options.use_threads = false;
  const arrow::ipc::DictionaryMemo no_dictionaries;
  arrow::io::BufferReader reader(as_arrow(message));
  return unwrap(arrow::ipc::ReadRecordBatch(schema, &no_dictionaries, options, &reader));
}

std::function<Bytes(const Bytes&)> packer(const Schema& schema, Compression compression) {
  if (compression == Compression::none) return {};
  return
      [=](const Bytes& message) { return to_message(from_message(message, schema), compression); };
}

}  // namespace

Shelf::Shelf(ChunkCache& cache, Schema schema)
    : schema_(std::move(schema)),
      chunks_(cache, packer(schema_, cache.tuning().spill_compression)) {}

void Shelf::keep_in(const std::filesystem::path& journal, std::size_t bytes) {
  journal_.emplace(journal, bytes);
  for (std::size_t offset = 0; offset < bytes; offset += entries_.back().bytes) {
    Label label;
    journal_->read(offset, {reinterpret_cast<char*>(&label), sizeof label});
    offset += sizeof label;
    if (label.bytes == 0 || label.bytes > bytes - offset)
      throw Error("{}: is damaged; remove its folder to start again", journal.string());
    entries_.push_back({label, offset});
  }
  is_sorted_ = false;
}

std::size_t Shelf::make_durable() {
  journal_->sync();
  return journal_->size();
}

void Shelf::add(const Label& label, const Bytes& message) {
  std::size_t place = journal_ ? 0 : chunks_.put(message);
  const std::scoped_lock lock(mutex_);
  if (journal_) {
    journal_->append({reinterpret_cast<const char*>(&label), sizeof label});
    place = journal_->append(message.view());
  }
  entries_.push_back({label, place});
  is_sorted_ = false;
}

void Shelf::put(std::uint64_t first, std::uint64_t last, const Table& batch) {
  const Bytes message = to_message(batch, Compression::none);
  add({.first = first, .last = last, .rows = rows_of(batch), .bytes = message.size()}, message);
}

Bytes Shelf::message_of(const Entry& entry) {
  if (!journal_) return chunks_.get(entry.place);
  Bytes message(entry.bytes);
  journal_->read(entry.place, {message.data(), message.size()});
  return message;
}

Table Shelf::get(const Entry& entry) { return from_message(message_of(entry), schema_); }

const std::vector<Shelf::Entry>& Shelf::entries() {
  if (!std::exchange(is_sorted_, true))
    std::ranges::sort(entries_, {},
                      [](const Entry& entry) { return std::pair(entry.first, entry.last); });
  return entries_;
}

std::span<const Shelf::Entry> Shelf::entries_at(std::uint64_t first) const {
  return std::ranges::equal_range(entries_, first, {}, &Entry::first);
}

void Shelf::redistribute(Team& team, std::size_t work_bytes,
                         const std::function<Members(const Label&)>& holders) {
  // In the order in which they were put, which is that of the spill files.
  const std::vector<Entry> own = std::exchange(entries_, {});
  // All may send to one at once. Smaller rounds stay in the processor's cache.
  const std::size_t round_bytes = std::min<std::size_t>(work_bytes / 4 / team.size(), 4 << 20);
  for (auto next = own.begin(); team.any(next != own.end());) {
    // Each batch is followed by its label.
    Team::Mail outgoing(team.size());
    std::vector<std::size_t> bytes_for(team.size());
    for (bool is_full = false; next != own.end() && !is_full; ++next) {
      const Members members = holders(*next);
      const bool stays = members.first <= team.member() && team.member() < members.end;
      for (std::size_t member = members.first; member < members.end; ++member) {
        if (member == team.member()) continue;
        outgoing[member].push_back(message_of(*next));
        outgoing[member].push_back(Bytes::of(std::span(static_cast<const Label*>(&*next), 1)));
        is_full |= (bytes_for[member] += next->bytes) > round_bytes;
      }
      if (stays) entries_.push_back(*next);
      if (!stays && !journal_) chunks_.drop(next->place);
    }
    for (const std::vector<Bytes>& from : team.exchange(std::move(outgoing))) {
      for (std::size_t i = 0; i < from.size(); i += 2)
        add(from[i + 1].as<Label>().front(), from[i]);
    }
  }
  is_sorted_ = false;
  entries();
}

void Shelf::serve_leader(Team& team, const std::function<void(const Fetch&)>& lead) {
  entries();
  const auto own = [this](std::uint64_t first) { return message_of(entries_at(first).front()); };
  team.serve_leader(own, [&](const Team::Ask& ask) {
    lead([&](std::size_t member, std::uint64_t first) {
      return from_message(member == 0 ? own(first) : ask(member, first), schema_);
    });
  });
}

}  // namespace skytune
