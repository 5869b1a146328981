#include "io/votable/xml.h"

#include <expat.h>

#include "core/error.h"

namespace skytune::votable {

std::string Attributes::operator[](std::string_view name) const {
  for (const char** pair = pairs_; *pair != nullptr; pair += 2) {
    if (name == pair[0]) return pair[1];
  }
  return "";
}

/// An exception must not pass through expat.
template <class Action>
void XmlParser::guarded(void* self, const Action& action) {
  auto& parser = *static_cast<XmlParser*>(self);
  if (parser.is_stopped_) return;
  try {
    action(parser);
  } catch (...) {
    parser.failure_ = std::current_exception();
    parser.stop();
  }
}

XmlParser::XmlParser(const std::string& encoding)
    : parser_(XML_ParserCreate(encoding.empty() ? nullptr : encoding.c_str())) {
  if (parser_ == nullptr) throw std::bad_alloc();
  XML_SetUserData(parser_, this);
  XML_SetElementHandler(
      parser_,
      [](void* self, const char* name, const char** pairs) {
        guarded(self, [&](XmlParser& parser) { parser.start(name, Attributes(pairs)); });
      },
      [](void* self, const char* name) {
        guarded(self, [&](XmlParser& parser) { parser.end(name); });
      });
  XML_SetCharacterDataHandler(parser_, [](void* self, const char* text, int size) {
    guarded(self,
            [&](XmlParser& parser) { parser.characters({text, static_cast<std::size_t>(size)}); });
  });
  XML_SetXmlDeclHandler(parser_, [](void* self, const char*, const char* declared, int) {
    guarded(self, [&](XmlParser& parser) {
      if (declared != nullptr) parser.declared_encoding_ = declared;
    });
  });
  XML_SetEntityDeclHandler(parser_, [](void* self, const char* name, int, const char*, int,
                                       const char*, const char*, const char*, const char*) {
    guarded(self, [&](XmlParser&) {
      throw Error("declares the entity '{}'; entities are never expanded or fetched", name);
    });
  });
  XML_SetSkippedEntityHandler(parser_, [](void* self, const char* name, int) {
    guarded(self, [&](XmlParser&) {
      throw Error("uses the entity '{}'; entities are never expanded or fetched", name);
    });
  });
}

XmlParser::~XmlParser() { XML_ParserFree(parser_); }

bool XmlParser::feed(std::string_view bytes, bool is_last) {
  const XML_Status status =
      XML_Parse(parser_, bytes.data(), static_cast<int>(bytes.size()), is_last ? 1 : 0);
  if (failure_) std::rethrow_exception(failure_);
  if (is_stopped_) return false;
  if (status == XML_STATUS_OK) return true;
  const XML_Error cause = XML_GetErrorCode(parser_);
  if (cause == XML_ERROR_NO_ELEMENTS || cause == XML_ERROR_UNCLOSED_TOKEN ||
      cause == XML_ERROR_PARTIAL_CHAR || cause == XML_ERROR_UNCLOSED_CDATA_SECTION)
    throw Error("truncated: the XML ends before its last closing tag");
  throw Error("bad XML: {}", XML_ErrorString(cause));
}

void XmlParser::stop() {
  is_stopped_ = true;
  XML_StopParser(parser_, XML_FALSE);
}

std::size_t XmlParser::offset_after() const {
  return static_cast<std::size_t>(XML_GetCurrentByteIndex(parser_) +
                                  XML_GetCurrentByteCount(parser_));
}

std::size_t XmlParser::line() const { return XML_GetCurrentLineNumber(parser_); }

}  // namespace skytune::votable
