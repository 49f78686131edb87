#include "import/events/property_list.h"

#include <fmt/format.h>
#include <plist/plist.h>

#include <cstdlib>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

namespace m1pmu {
namespace {

// Checks the depth and the expanded size of a binary property list before libplist reads it.
// libplist recurses without a bound, and copies a shared object at each use, so a small file could
// exhaust the stack or the memory. The layout is that of Apple's CFBinaryPList.c.
class BinaryPlistShape {
 public:
  explicit BinaryPlistShape(std::string_view bytes) : bytes_(bytes) {}

  bool is_within_limits() {
    constexpr std::size_t kTrailerBytes = 32;
    if (bytes_.size() < kTrailerBytes) return true;
    const std::size_t trailer = bytes_.size() - kTrailerBytes;
    offset_bytes_ = number(trailer + 6, 1);
    reference_bytes_ = number(trailer + 7, 1);
    offsets_ = number(trailer + 24, 8);
    return visit(number(trailer + 16, 8), 0);
  }

 private:
  enum Type { kData = 0x4, kAscii, kUtf16, kArray = 0xa, kSet = 0xc, kDictionary };
  static constexpr std::uint64_t kNodeBytes = 128;
  static constexpr std::uint64_t kLengthFollows = 0xf;

  // Reads a big-endian number. Past the end of the file it gives 0, and libplist will report that
  // damage.
  std::uint64_t number(std::uint64_t at, std::uint64_t size) const {
    if (at > bytes_.size() || size > bytes_.size() - at) return 0;
    std::uint64_t value = 0;
    for (const char c : bytes_.substr(at, size)) value = value << 8 | static_cast<std::uint8_t>(c);
    return value;
  }

  bool spend(std::uint64_t bytes) {
    if (bytes > budget_) return false;
    budget_ -= bytes;
    return true;
  }

  bool visit(std::uint64_t object, int depth) {
    if (depth > limits::kNesting || !spend(kNodeBytes)) return false;
    std::uint64_t at = number(offsets_ + object * offset_bytes_, offset_bytes_);
    const std::uint64_t marker = number(at++, 1);
    const std::uint64_t type = marker >> 4;
    const bool container = type == kArray || type == kSet || type == kDictionary;
    if (!container && type != kData && type != kAscii && type != kUtf16) return true;
    std::uint64_t length = marker & 0xf;
    if (length == kLengthFollows) {
      const std::uint64_t size = std::uint64_t{1} << (number(at++, 1) & 0xf);
      length = number(at, size);
      at += size;
    }
    if (!spend(length)) return false;
    const std::uint64_t references = !container ? 0 : type == kDictionary ? 2 * length : length;
    for (std::uint64_t i = 0; i < references; ++i) {
      if (!visit(number(at + i * reference_bytes_, reference_bytes_), depth + 1)) return false;
    }
    return true;
  }

  std::string_view bytes_;
  std::uint64_t offset_bytes_ = 0;
  std::uint64_t reference_bytes_ = 0;
  std::uint64_t offsets_ = 0;
  std::uint64_t budget_ = limits::kImportedFileBytes;
};

bool xml_plist_is_within_limits(std::string_view text) {
  int depth = 0;
  for (std::size_t at = 0; (at = text.find('<', at)) != std::string_view::npos;) {
    const std::string_view rest = text.substr(at);
    const std::string_view closer = rest.starts_with("<!--")        ? "-->"
                                    : rest.starts_with("<![CDATA[") ? "]]>"
                                                                    : ">";
    const std::string_view tag = rest.substr(0, rest.find(closer));
    if ((tag.starts_with("<dict") || tag.starts_with("<array")) && !tag.ends_with('/')) ++depth;
    if ((tag.starts_with("</dict") || tag.starts_with("</array")) && depth > 0) --depth;
    if (depth > limits::kNesting) return false;
    at += tag.size();
  }
  return true;
}

struct FreeWithLibc {
  void operator()(void* memory) const { std::free(memory); }
};

}  // namespace

bool is_binary_property_list(std::string_view bytes) { return bytes.starts_with("bplist"); }

Property Property::parse(std::string_view bytes, const std::string& file) {
  const bool binary = is_binary_property_list(bytes);
  if (!(binary ? BinaryPlistShape(bytes).is_within_limits() : xml_plist_is_within_limits(bytes))) {
    throw Error(ErrorKind::Recording,
                fmt::format("the property list is damaged: it nests deeper than {} levels, or "
                            "expands to more than {}",
                            limits::kNesting, format_bytes(limits::kImportedFileBytes)),
                file);
  }
  plist_t root = nullptr;
  (binary ? plist_from_bin : plist_from_xml)(bytes.data(), static_cast<std::uint32_t>(bytes.size()),
                                             &root);
  if (root == nullptr) {
    throw Error(ErrorKind::Recording,
                "the property list is damaged or cut short, so no key in it can be read. Copy it "
                "again from macOS's /usr/share/kpep",
                file);
  }
  Property property;
  property.root_ = std::shared_ptr<void>(root, plist_free);
  property.node_ = root;
  property.file_ = file;
  return property;
}

void Property::refuse(const std::string& problem) const {
  const std::string place = key_.empty() ? "the property list" : "key " + printable(key_);
  throw Error(ErrorKind::Recording, place + ": " + problem, file_);
}

Property Property::child(void* node, const std::string& name) const {
  Property property = *this;
  property.node_ = node;
  property.name_ = name;
  property.key_ = key_.empty() ? name : key_ + "." + name;
  return property;
}

std::optional<Property> Property::find(const std::string& name) const {
  if (plist_get_node_type(node_) != PLIST_DICT) refuse("expected a dictionary");
  plist_t node = plist_dict_get_item(node_, name.c_str());
  return node == nullptr ? std::nullopt : std::optional(child(node, name));
}

Property Property::at(const std::string& name) const {
  if (std::optional<Property> found = find(name)) return *std::move(found);
  child(nullptr, name).refuse("missing. A kpep file has its events in system.cpu.events");
}

std::vector<Property> Property::children() const {
  if (plist_get_node_type(node_) != PLIST_DICT) refuse("expected a dictionary");
  plist_dict_iter iterator = nullptr;
  plist_dict_new_iter(node_, &iterator);
  const std::unique_ptr<void, FreeWithLibc> owned_iterator(iterator);
  std::vector<Property> found;
  for (;;) {
    char* name = nullptr;
    plist_t node = nullptr;
    plist_dict_next_item(node_, iterator, &name, &node);
    const std::unique_ptr<char, FreeWithLibc> owned_name(name);
    if (node == nullptr || name == nullptr) return found;
    found.push_back(child(node, name));
  }
}

std::uint64_t Property::integer() const {
  if (plist_get_node_type(node_) != PLIST_UINT) refuse("expected an integer");
  std::uint64_t value = 0;
  plist_get_uint_val(node_, &value);
  return value;
}

std::string Property::text() const {
  if (plist_get_node_type(node_) != PLIST_STRING) refuse("expected a string");
  const char* text = plist_get_string_ptr(node_, nullptr);
  return text == nullptr ? "" : text;
}

}  // namespace m1pmu
