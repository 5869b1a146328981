#pragma once

#include <exception>
#include <memory>
#include <string>
#include <string_view>

struct XML_ParserStruct;

namespace skytune::votable {

/// A start tag's attributes.
class Attributes {
 public:
  explicit Attributes(const char** pairs) : pairs_(pairs) {}
  /// Empty if absent.
  std::string operator[](std::string_view name) const;

 private:
  const char** pairs_;
};

/// "vot:TABLE" gives "TABLE".
inline std::string_view local_name(std::string_view name) {
  return name.substr(name.rfind(':') + 1);
}

/// expat, made to refuse entities. It has no means to fetch anything.
class XmlParser {
 public:
  /// With no `encoding`, the document's own.
  explicit XmlParser(const std::string& encoding = "");
  XmlParser(const XmlParser&) = delete;
  XmlParser& operator=(const XmlParser&) = delete;
  virtual ~XmlParser();

  /// Returns false once a handler has called stop(). XML that is not well formed is an Error.
  bool feed(std::string_view bytes, bool is_last);

 protected:
  virtual void start(std::string_view name, const Attributes& attributes) = 0;
  virtual void end(std::string_view name) = 0;
  virtual void characters(std::string_view text) = 0;

  void stop();
  /// In a handler: the offset of the byte after what it was called for.
  std::size_t offset_after() const;
  std::size_t line() const;
  const std::string& declared_encoding() const { return declared_encoding_; }

 private:
  template <class Action>
  static void guarded(void* self, const Action& action);

  XML_ParserStruct* parser_;
  std::exception_ptr failure_;
  bool is_stopped_ = false;
  std::string declared_encoding_ = "UTF-8";
};

}  // namespace skytune::votable
