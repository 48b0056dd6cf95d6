// The source as a stream of tokens, and how parsing gives up.
#pragma once
#include <setjmp.h>
#include <stdint.h>
#include <string.h>

#include <string_view>

using Text = std::string_view;

// Nothing is guessed: whatever the interpreter does not know exactly is left to the compiler.
static jmp_buf end_of_reading;
[[noreturn]] static void refuse() { longjmp(end_of_reading, 1); }
static void require(bool holds) {
  if (!holds) refuse();
}

static Text token;  // the next one; empty at the end
static uint32_t line, sites_in_line;

// A site stands for a code address. Sites rise through the source, and evidence.py decodes their line.
constexpr int kSiteBits = 12;
static uint32_t new_site() {
  require(++sites_in_line < 1u << kSiteBits && line < 1u << (32 - kSiteBits));
  return line << kSiteBits | sites_in_line;
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_in_word(char c) { return is_digit(c) || c == '_' || ((c | 32) >= 'a' && (c | 32) <= 'z'); }
static bool starts_with(Text text, Text start) { return text.substr(0, start.size()) == start; }

static const char* past_blanks(const char* at) {
  for (const char* skipped_to = at;; ++at) {
    if (at >= skipped_to) {
      if (at[0] == '/' && at[1] == '*') {
        require(skipped_to = strstr(at + 2, "*/"));
        skipped_to += 2;
      } else if (at[0] == '#' && !strncmp(at, "#pragma unroll", 14)) {
        skipped_to = at + strcspn(at, "\n");
      } else if (*at != ' ' && *at != '\n') {
        return at;
      }
    }
    if (*at == '\n') ++line, sites_in_line = 0;
  }
}

// Returns the token that it moves past. A qualified name is one token.
static Text advance() {
  Text taken = token;
  const char *start = past_blanks(token.data() + token.size()), *end = start;
  if (is_digit(*start)) {
    char exponent = (start[1] | 32) == 'x' ? 'p' : 'e';
    while (is_in_word(*end) || *end == '.' || ((*end == '+' || *end == '-') && (end[-1] | 32) == exponent)) ++end;
  } else if (is_in_word(*start)) {
    while (is_in_word(*end) || (end[0] == ':' && end[1] == ':' && ++end)) ++end;
  } else if (*start) {
    bool is_doubled = start[1] == *start && strchr("+-<>&|/", *start);
    bool is_pair = (start[1] == '=' && strchr("<>=!+-*/%&|^", *start)) || (*start == '-' && start[1] == '>');
    end += 1 + (is_doubled || is_pair);
  }
  token = Text(start, end - start);
  return taken;
}

static bool accept(Text wanted) { return token == wanted && (advance(), true); }
static void expect(Text wanted) { require(accept(wanted)); }

static Text read_name() {
  require(!token.empty() && is_in_word(token[0]) && !is_digit(token[0]));
  return advance();
}

static uint32_t read_count() {
  require(!token.empty() && token.size() < 10 && token.find_first_not_of("0123456789") == Text::npos);
  require(token[0] != '0');
  uint32_t count = 0;
  for (char digit : advance()) count = 10 * count + (digit - '0');
  return count;
}
