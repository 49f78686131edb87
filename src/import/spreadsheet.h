#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace m1pmu {

// Reads a table row by row, as spreadsheets save it and people type it. Cells are separated by
// tabs, commas, semicolons or bars, and may be in quotes. Empty rows and "#" comments are skipped.
// Its functions throw Recording, naming the file and the line.
class Spreadsheet {
 public:
  // `text` comes from decode_text(), and must outlive the reader.
  Spreadsheet(std::string_view text, std::string file);

  // Call one of these four first. This one looks for the row of titles, which has `key` in it, and
  // skips the headings above it. If there is none, it returns false and reads nothing.
  bool find_titles(std::string_view key);
  // The same for the first row that `fits` accepts. `by_spaces` tells it that only spaces separate
  // the row's words.
  using TitleTest = std::function<bool(const std::vector<std::string>& titles, bool by_spaces)>;
  bool find_titles(const TitleTest& fits);
  // The same for titles in the comment just above the first row, where NumPy writes them.
  bool find_titles_in_comment(const TitleTest& fits);
  // For a table that starts with its first row of data.
  void assume_titles(std::vector<std::string> titles);
  // The first cell of the next row, whatever the separator turns out to be.
  std::string_view peek_word() const;

  // In lower case.
  const std::vector<std::string>& titles() const { return titles_; }
  char separator() const { return separator_; }

  bool next_row();
  // Empty if the row has no such cell.
  std::string_view cell(std::size_t column) const;
  std::string_view cell(std::string_view title) const;
  int line() const { return line_; }
  // The first comment so far that has as many cells as a row, and so may be meant as one.
  std::optional<int> row_like_comment() const { return row_like_comment_; }
  [[noreturn]] void refuse(const std::string& problem) const;

 private:
  void note_comment(std::string_view line);
  void skip_to_row();
  void skip(std::size_t bytes);

  std::string_view rest_;
  std::string file_;
  char separator_ = '\t';
  int line_ = 1;
  int next_line_ = 1;
  std::string_view last_comment_;  // all the text after its '#'
  int last_comment_line_ = 1;
  std::optional<int> row_like_comment_;
  std::vector<std::string> titles_;
  std::vector<std::string> cells_;
};

}  // namespace m1pmu
