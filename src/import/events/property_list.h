#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace m1pmu {

// One node of a property list. Its functions throw Recording, naming the file and the key.
class Property {
 public:
  // Binary, or XML in UTF-8.
  static Property parse(std::string_view bytes, const std::string& file);

  // These three expect a dictionary.
  std::optional<Property> find(const std::string& name) const;
  Property at(const std::string& name) const;
  std::vector<Property> children() const;

  std::uint64_t integer() const;
  std::string text() const;

  const std::string& name() const { return name_; }
  // Its whole path, such as "system.cpu.events".
  const std::string& key() const { return key_; }
  [[noreturn]] void refuse(const std::string& problem) const;

 private:
  Property child(void* node, const std::string& name) const;

  std::shared_ptr<void> root_;
  void* node_ = nullptr;
  std::string file_;
  std::string key_;
  std::string name_;
};

bool is_binary_property_list(std::string_view bytes);

}  // namespace m1pmu
