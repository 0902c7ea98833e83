# frozen_string_literal: true

using Core::Originals

# Runs the agent's code in a frame, with the meaning that it would have on that line.
class Evaluation
  FILE = '(debugmcp) evaluation'
  IMPLICIT = /\A(it|_[1-9])\z/
  # To `eval`, these are unknown or stand for its own text.
  PLACE_BOUND = /\b(it|_[1-9]|__FILE__|__LINE__|__dir__)\b/
  NAME_NODES = %i[VCALL FILE LINE STR LIT].freeze
  # Code that forwards anonymous arguments parses only inside a method that has them.
  SIGNATURES = [RUBY_VERSION >= '3.2' ? '*, **, &' : '&', '...'].freeze
  # A match in the agent's code would replace the program's `$~` and `$1`.
  KEEP_MATCH = '->(match) { -> { $~ = match } }.call($~)'
  DROPPED = 'is not kept here. Ruby keeps it only in a block whose own code uses it, and shows `it` from Ruby 4 on'

  # The values of `it` and `_1` that are not among the locals. A binding loses them once `eval` gives it a new variable.
  def self.implicit_parameters(scope)
    return {} unless scope.respond_to?(:implicit_parameters)

    scope.instance_variable_get(:@implicit) ||
      scope.instance_variable_set(:@implicit, scope.implicit_parameters.to_h { [_1, scope.implicit_parameter_get(_1)] })
  end

  # A rescue or ensure clause has a binding of its own, which lacks those of its block.
  def self.inherit(clause, outer) = clause&.instance_variable_set(:@implicit, implicit_parameters(outer))

  def initialize(code)
    @code = code
    @uses = PLACE_BOUND.match?(code) ? find_uses : []
  end

  # For the frame that a TracePoint is in.
  def run_at(scope)
    lacks = @uses.any? { |name, _| IMPLICIT.match?(name) } && scope.respond_to?(:implicit_parameters) &&
            Evaluation.implicit_parameters(scope).empty?
    Evaluation.inherit(scope, Frame.capture.first&.binding) if lacks
    run(scope)
  end

  def run(scope)
    implicit = Evaluation.implicit_parameters(scope)
    restore = scope.eval(KEEP_MATCH, FILE) unless @code.match?(/\$~\s*=[^=~]/)
    scope, code = @uses.empty? ? [scope, @code] : bind(scope, implicit)
    # Outside a lambda, a `return` would return from the program's own method.
    scope.eval(code.match?(/\breturn\b/) ? "-> { #{code}\n}.call" : code, FILE)
  rescue NameError => e
    raise unless @uses.any? { |name, _| name == e.name && IMPLICIT.match?(name) }

    raise NameError, "`#{e.name}` #{DROPPED}"
  ensure
    restore&.call
  end

  private

  # Each use becomes a variable of another name, so that a block in the code still has an `it` of its own.
  def bind(scope, implicit)
    copy = scope.dup
    code = @code.b
    @uses.reverse_each do |name, offset|
      next unless (found = implicit.key?(name) ? [implicit[name]] : look_up(scope, name))

      copy.local_variable_set(stand_in = "_debugmcp_#{name}", found.first)
      code[offset, name.size] = stand_in
    end
    [copy, code.force_encoding(@code.encoding)]
  end

  # The name's value in an array, or nil. Before Ruby 4, `_1` is a local that `eval` cannot name.
  def look_up(scope, name)
    path, line = scope.source_location
    case name
    when :__FILE__ then [path]
    when :__LINE__ then [line]
    when :__dir__ then [File.dirname(File.exist?(path) ? File.realpath(path) : path)]
    else [scope.local_variable_get(name)] if name != :it && scope.local_variables.include?(name)
    end
  end

  # Each is a name and its byte offset.
  def find_uses
    tree = parse or return []
    starts = @code.lines.each_with_object([0]) { |line, all| all << (all.last + line.bytesize) }
    names_under(tree).filter_map do |node|
      offset = starts[node.first_lineno - 2] + node.first_column
      text = @code.byteslice(offset, node.last_column - node.first_column)
      [text.to_sym, offset] if text && text.b[PLACE_BOUND] == text && node.children.first != text
    end.uniq.sort_by(&:last)
  end

  def parse
    verbose = $VERBOSE
    $VERBOSE = nil
    SIGNATURES.each do |signature|
      return RubyVM::AbstractSyntaxTree.parse("def _(#{signature})\n#{@code}\nend")
    rescue SyntaxError
      next
    end
    nil
  ensure
    $VERBOSE = verbose
  end

  def names_under(node)
    return [node] if NAME_NODES.include?(node.type) && node.first_lineno > 1

    node.children.grep(RubyVM::AbstractSyntaxTree::Node).flat_map { |child| names_under(child) }
  end
end
