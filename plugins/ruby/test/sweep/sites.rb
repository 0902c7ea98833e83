# frozen_string_literal: true

# Prints, for the files that the arguments name, each line's sub-expressions that have no side effect.
require 'json'
require 'prism'

LEAVES = /_(read|reference_read)_node\z|\A(self|nil|true|false|integer|float|string|symbol|regular_expression)_node\z|
          \Asource_(file|line)_node\z|\A(constant_path|defined)_node\z/x
JOINS = %i[
  and_node or_node parentheses_node statements_node arguments_node array_node hash_node keyword_hash_node assoc_node
  range_node splat_node assoc_splat_node interpolated_string_node interpolated_symbol_node embedded_statements_node
  interpolated_regular_expression_node if_node else_node
].freeze
FRAGMENTS = %i[
  statements_node arguments_node keyword_hash_node assoc_node splat_node assoc_splat_node embedded_statements_node
  else_node
].freeze
SCOPES = %i[block_node lambda_node def_node class_node module_node singleton_class_node].freeze
PURE = %i[
  + - * / % == != < > <= >= <=> === =~ !~ ! & | [] -@ size length first last class to_s to_i to_sym inspect keys values
  name dup downcase upcase strip join min max __method__ __dir__
].freeze

def pure?(node)
  return true if LEAVES.match?(node.type)

  known = node.type == :call_node ? PURE.include?(node.name) || node.name.end_with?('?') : JOINS.include?(node.type)
  known && node.compact_child_nodes.all? { pure?(it) }
end

# Not a piece of a literal or of a statement, such as the text between two interpolations, or an `elsif`.
def whole?(node)
  return false if FRAGMENTS.include?(node.type) || node.slice.start_with?('elsif', '<<')
  return false if node.type == :array_node && !node.opening

  !%i[string_node symbol_node].include?(node.type) || (node.opening && !node.slice.end_with?(':'))
end

def expressions_in(node, line)
  return [] if SCOPES.include?(node.type) || node.location.start_line > line

  own = node.location.start_line == line && node.location.end_line == line && pure?(node) && whole?(node)
  inner = node.type == :defined_node ? [] : node.compact_child_nodes.flat_map { expressions_in(it, line) }
  own ? [node.slice, *inner] : inner
end

def statements_in(node)
  own = node.type == :statements_node ? node.body.reject { it.type == :def_node } : []
  own + node.compact_child_nodes.flat_map { statements_in(it) }
end

sites = ARGV.flat_map do |feature|
  file = $LOAD_PATH.resolve_feature_path(feature).last
  statements_in(Prism.parse_file(file).value).uniq { it.location.start_line }.map do |statement|
    line = statement.location.start_line
    { file:, line:, expressions: expressions_in(statement, line) }
  end
end
puts JSON.generate(sites)
