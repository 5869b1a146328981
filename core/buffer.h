#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

namespace skytune {

/// Memory for release_memory(), aligned to 64 bytes. Large blocks ask for huge pages, which makes
/// their first touch several times cheaper. It counts under any MemoryCap.
void* allocate_untouched(std::size_t bytes);
void release_memory(void* memory, std::size_t bytes);

/// While one of these exists, the pages of large blocks that are released are moved into the next
/// that are allocated. The kernel then need not find and clear new ones, which can cost more than
/// the work done in them.
class PageReuse {
 public:
  PageReuse();
  PageReuse(const PageReuse&) = delete;
  PageReuse& operator=(const PageReuse&) = delete;
  ~PageReuse();
};

/// A fixed array whose elements start uninitialised, so that the threads that fill it are the
/// first to touch its pages.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  explicit Buffer(std::size_t size)
      : elements_(static_cast<T*>(allocate_untouched(size * sizeof(T))), Free{size * sizeof(T)}),
        size_(size) {}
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
    std::size_t bytes;
    void operator()(T* memory) const { release_memory(static_cast<void*>(memory), bytes); }
  };
  std::unique_ptr<T, Free> elements_;
  std::size_t size_ = 0;
};

}  // namespace skytune
