#include "harness/config/condition.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "core/text.h"

namespace skytune {
namespace {

/// Exactly one of the three functions is set.
struct Term {
  Condition truth;
  std::function<double(const KnobValues&)> number;
  std::function<std::string(const KnobValues&)> word;
  /// The words that it can be, and its text, for messages.
  std::vector<std::string> words;
  std::string name;
};

class Parser {
 public:
  Parser(std::string_view text, const KnobDomains& knobs) : rest_(trim(text)), knobs_(knobs) {}

  Condition whole() {
    const Term term = either();
    if (rest_.starts_with('=')) throw Error("write == to compare");
    if (!rest_.empty()) throw Error("cannot understand '{}'", rest_);
    return truth(term);
  }

 private:
  static bool in_name(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
  }

  bool take(std::string_view token) {
    if (!rest_.starts_with(token)) return false;
    if (in_name(token.back()) && rest_.size() > token.size() && in_name(rest_[token.size()]))
      return false;
    rest_ = trim(rest_.substr(token.size()));
    return true;
  }

  static Condition truth(const Term& term) {
    if (!term.truth) throw Error("expected a comparison, such as threads <= 4");
    return term.truth;
  }

  static std::function<double(const KnobValues&)> number(const Term& term) {
    if (!term.number)
      throw Error("{} is not a number", term.name.empty() ? "a comparison" : term.name);
    return term.number;
  }

  Term either() {
    Term left = both();
    while (take("or") || take("||")) {
      left = {.truth = [a = truth(left), b = truth(both())](const KnobValues& k) {
        return a(k) || b(k);
      }};
    }
    return left;
  }

  Term both() {
    Term left = negation();
    while (take("and") || take("&&")) {
      left = {.truth = [a = truth(left), b = truth(negation())](const KnobValues& k) {
        return a(k) && b(k);
      }};
    }
    return left;
  }

  Term negation() {
    if (take("not") || take("!")) return {.truth = std::not_fn(truth(negation()))};
    return comparison();
  }

  static Term equal(const Term& left, const Term& right) {
    if (!left.word || !right.word || (left.number && right.number)) {
      return {.truth = [a = number(left), b = number(right)](const KnobValues& k) {
        return a(k) == b(k);
      }};
    }
    if (std::ranges::find_first_of(left.words, right.words) == left.words.end()) {
      const bool right_is_literal = right.words.size() == 1;
      throw unknown_name("value", (right_is_literal ? right : left).words.front(),
                         (right_is_literal ? left : right).words);
    }
    return {.truth = [a = left.word, b = right.word](const KnobValues& k) { return a(k) == b(k); }};
  }

  Term comparison() {
    Term left = arithmetic(0);
    if (take("==")) return equal(left, arithmetic(0));
    if (take("!=")) return {.truth = std::not_fn(equal(left, arithmetic(0)).truth)};
    const Choices<std::function<bool(double, double)>> orders{{"<=", std::less_equal{}},
                                                              {">=", std::greater_equal{}},
                                                              {"<", std::less{}},
                                                              {">", std::greater{}}};
    for (const auto& [sign, order] : orders) {
      if (!take(sign)) continue;
      return {.truth = [a = number(left), b = number(arithmetic(0)),
                        holds = order](const KnobValues& k) { return holds(a(k), b(k)); }};
    }
    return left;
  }

  /// Level 0 is sums, and level 1 products.
  Term arithmetic(std::size_t level) {
    static const std::vector<Choices<std::function<double(double, double)>>> levels{
        {{"+", std::plus{}}, {"-", std::minus{}}},
        {{"*", std::multiplies{}}, {"/", std::divides{}}, {"%", [](double a, double b) {
                                                             return std::fmod(a, b);
                                                           }}}};
    if (level == levels.size()) return atom();
    Term left = arithmetic(level + 1);
    while (true) {
      const auto found =
          std::ranges::find_if(levels[level], [&](const auto& sign) { return take(sign.first); });
      if (found == levels[level].end()) return left;
      left = {.number = [a = number(left), b = number(arithmetic(level + 1)),
                         apply = found->second](const KnobValues& k) { return apply(a(k), b(k)); }};
    }
  }

  static Term literal(const std::string& text) {
    return {
        .word = [=](const KnobValues&) { return text; }, .words = {text}, .name = "'" + text + "'"};
  }

  Term knob(const std::string& name) const {
    if (name == "true" || name == "false") return literal(name);
    const auto found = knobs_.find(name);
    if (found == knobs_.end()) {
      std::vector<std::string> names;
      for (const auto& [known, values] : knobs_) {
        if (std::ranges::find(values, name) != values.end())
          throw Error("put the value {0} in quotes: '{0}'", name);
        names.push_back(known);
      }
      throw unknown_name("knob", name, names);
    }
    Term term{.word = [=](const KnobValues& k) { return k.at(name); },
              .words = found->second,
              .name = name};
    if (std::ranges::all_of(term.words,
                            [](const std::string& word) { return to_number(word).has_value(); })) {
      term.number = [=](const KnobValues& k) { return to_number(k.at(name)).value_or(0); };
    }
    return term;
  }

  Term atom() {
    if (rest_.empty()) throw Error("it ends too soon");
    if (take("(")) {
      Term inner = either();
      if (!take(")")) throw Error("a bracket is not closed");
      return inner;
    }
    const char first = rest_.front();
    if (first == '\'' || first == '"') {
      const std::size_t close = rest_.find(first, 1);
      if (close == std::string_view::npos) throw Error("a quote is not closed");
      const std::string text(rest_.substr(1, close - 1));
      rest_ = trim(rest_.substr(close + 1));
      return literal(text);
    }
    if (in_name(first) && std::isdigit(static_cast<unsigned char>(first)) == 0) {
      const std::string name(rest_.begin(), std::ranges::find_if_not(rest_, in_name));
      take(name);
      return knob(name);
    }
    double value = 0;
    const auto [stop, failure] =
        std::from_chars(std::to_address(rest_.begin()), std::to_address(rest_.end()), value);
    if (failure != std::errc{}) throw Error("cannot understand '{}'", rest_);
    Term term = literal({std::to_address(rest_.begin()), stop});
    term.number = [=](const KnobValues&) { return value; };
    rest_ = trim({stop, std::to_address(rest_.end())});
    return term;
  }

  std::string_view rest_;
  const KnobDomains& knobs_;
};

}  // namespace

Condition parse_condition(std::string_view text, const KnobDomains& knobs) {
  // This also bounds the depth of the recursion.
  constexpr std::size_t longest = 1000;
  if (text.size() > longest) throw Error("a condition may have at most {} characters", longest);
  return Parser(text, knobs).whole();
}

}  // namespace skytune
