#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

namespace skytune {

/// Bytes that their copies share, aligned to 8.
class Bytes {
 public:
  Bytes() = default;
  /// Uninitialised.
  explicit Bytes(std::size_t size)
      : start_(static_cast<char*>(::operator new(size)),
               [](char* start) { ::operator delete(start); }),
        size_(size) {}

  template <class T>
  static Bytes of(std::span<const T> values) {
    Bytes bytes(values.size_bytes());
    std::ranges::copy(values, reinterpret_cast<T*>(bytes.data()));
    return bytes;
  }
  template <class T>
  std::span<const T> as() const {
    return {reinterpret_cast<const T*>(data()), size_ / sizeof(T)};
  }

  explicit operator bool() const { return start_ != nullptr; }
  char* data() const { return start_.get(); }
  std::size_t size() const { return size_; }
  std::string_view view() const { return {data(), size_}; }

 private:
  std::shared_ptr<char> start_;
  std::size_t size_ = 0;
};

}  // namespace skytune
