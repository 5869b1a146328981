#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

namespace skytune {

/// Memory for std::free, aligned to 64 bytes. Large blocks ask for huge pages, which makes their
/// first touch several times cheaper.
void* allocate_untouched(std::size_t bytes);

/// A fixed array whose elements start uninitialised, so that the threads that fill it are the
/// first to touch its pages.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  explicit Buffer(std::size_t size)
      : elements_(static_cast<T*>(allocate_untouched(size * sizeof(T)))), size_(size) {}
  Buffer(Buffer&& other) noexcept
      : elements_(std::move(other.elements_)), size_(std::exchange(other.size_, 0)) {}
  Buffer& operator=(Buffer&& other) noexcept {
    elements_ = std::move(other.elements_);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }

  /// For scratch space: makes room for `size` elements, and may discard the present ones.
  void make_room(std::size_t size) {
    if (size > size_ || !elements_) *this = Buffer(size + size / 8);
  }

  std::size_t size() const { return size_; }
  T* data() { return elements_.get(); }
  const T* data() const { return elements_.get(); }
  T* begin() { return data(); }
  const T* begin() const { return data(); }
  T* end() { return data() + size_; }
  const T* end() const { return data() + size_; }
  T& operator[](std::size_t i) { return data()[i]; }
  const T& operator[](std::size_t i) const { return data()[i]; }

 private:
  struct Free {
    void operator()(T* memory) const { std::free(static_cast<void*>(memory)); }
  };
  std::unique_ptr<T, Free> elements_;
  std::size_t size_ = 0;
};

}  // namespace skytune
